// The failure modes: a tick for this trace, a count that leads to its rows, a new name.
import { byId, el, redraw } from "./shared/dom.js";

const DIGITS = 9;
const tidy = (name) => name.replaceAll(";", ",").trim().replace(/\s+/g, " ");
export const sameMode = (a, b) => tidy(a).toLowerCase() === tidy(b).toLowerCase();

// The modes on offer. One whose last row this tab has just unticked stays, to be ticked again.
let [names, unticked] = [[], []];
let file, drawn;
const known = (name) => names.find((other) => sameMode(other, name));
export const spelling = (name) => known(name) ?? tidy(name);
export const keepOnOffer = (name) => unticked.push(name);
export const forgetUnused = () => (unticked = []);

// A mode's place gives its digit. The browser keeps the places, for all tabs and visits.
const places = () => JSON.parse(localStorage.getItem(`modes of ${file}`)) ?? [];
const keepPlaces = (all) => localStorage.setItem(`modes of ${file}`, JSON.stringify(all));
export const modeAt = (digit) => known(places()[digit - 1] ?? "");

// Whoever renamed it, a mode keeps its digit. After a merge, the other mode has its own.
function passDigitOn([old, to]) {
  if (places().some((name) => sameMode(name, to))) return;
  keepPlaces(places().map((name) => (sameMode(name, old) ? to : name)));
}

function placeNewModes() {
  const all = places();
  for (const name of names.filter((name) => !all.some((placed) => sameMode(placed, name)))) {
    // A mode that is gone gives up its digit only when there is no other.
    const free = all.length < DIGITS ? -1 : all.findIndex((placed) => !known(placed));
    all[free < 0 ? all.length : free] = name;
  }
  keepPlaces(all);
  return all;
}

const rowCount = (number) => `${number} row${number === 1 ? "" : "s"}`;

function askForName(name, rename) {
  const to = tidy(prompt("New name. Another mode's name merges the two.", name) ?? "");
  if (!to || to === name) return;
  const other = !sameMode(to, name) && known(to);
  if (!other) rename(name, to);
  else if (confirm(`Merge “${name}” into “${other}”? This cannot be undone.`)) rename(name, other);
}

export function drawModes(progress, ticked, { tick, open, rename }) {
  file = progress.file;
  const rows = new Map(progress.modes);
  const counted = [...rows.keys()];
  const taken = [...counted, ...progress.renamed.map(([old]) => old)];
  names = [...counted, ...unticked.filter((name) => !taken.some((other) => sameMode(other, name)))];
  progress.renamed.forEach(passDigitOn);
  const shown = placeNewModes()
    .map((placed, at) => ({ name: known(placed), digit: at + 1 }))
    .filter(({ name }) => name)
    .map((mode) => ({ ...mode, count: rows.get(mode.name) ?? 0, on: ticked.some((name) => sameMode(name, mode.name)) }));
  // A click on a button that is replaced under the pointer would be lost.
  if (drawn === JSON.stringify(shown)) return;
  drawn = JSON.stringify(shown);

  const items = shown.map(({ name, digit, count, on }) => {
    const box = el("input", { type: "checkbox" });
    box.checked = on;
    box.onchange = () => {
      drawn = undefined; // If the save fails, the tick must go again.
      tick(name, box.checked);
    };
    const show = el("button", { title: `Show the rows of ${name}` }, rowCount(count));
    show.onclick = () => open(name);
    const edit = el("button", { title: `Rename or merge ${name}` }, "Rename");
    edit.onclick = () => askForName(name, rename);
    const key = digit <= DIGITS ? el("kbd", {}, String(digit)) : "";
    return el("li", {}, el("label", { class: "tick" }, key, box, name), show, edit);
  });
  const none = el("li", { class: "why" }, "None yet. Name one when your notes start to repeat.");
  redraw(byId("modes"), ...(items.length ? items : [none]));
}
