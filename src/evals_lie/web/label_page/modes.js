// The failure modes: a tick for this trace, a count that leads to its rows, a new name.
import { byId, el } from "./shared/dom.js";

// In the order in which they were met, so that a mode keeps its key while counts change.
let names = [];
export const modeAt = (digit) => names[digit - 1];

export function drawModes(counts, ticked, { toggle, open, rename }) {
  const rows = new Map(counts);
  const present = new Set([...rows.keys(), ...ticked]);
  names = [...new Set([...names, ...present])].filter((name) => present.has(name));
  const items = names.map((name, at) => {
    const box = el("input", { type: "checkbox" });
    box.checked = ticked.includes(name);
    box.onchange = () => toggle(name);
    const number = rows.get(name) ?? 0;
    const count = el("button", { title: `Show the rows of ${name}` }, `${number} row${number === 1 ? "" : "s"}`);
    count.onclick = () => open(name);
    const edit = el("button", { title: `Rename or merge ${name}` }, "Rename");
    edit.onclick = () => {
      const to = prompt("New name. Another mode's name merges the two.", name)?.trim();
      if (to && to !== name) rename(name, to);
    };
    const key = at < 9 ? el("kbd", {}, String(at + 1)) : "";
    return el("li", {}, el("label", { class: "tick" }, key, box, name), count, edit);
  });
  const none = el("li", { class: "why" }, "None yet. Name one when your notes start to repeat.");
  byId("modes").replaceChildren(...(items.length ? items : [none]));
}
