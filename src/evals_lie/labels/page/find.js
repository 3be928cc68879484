// The search field, the filters, the list of what they found, and a row's address.
import { byId, el, redraw } from "./shared/dom.js";

const FIELDS = ["text", "label", "verdict", "mode", "check", "slice"];
const PREFIXES = { verdict: "Verdict: ", mode: "Mode: ", check: "Failed: ", slice: "" };
const drawn = {};

// Redrawn only when it differs, or an open menu would close under the pointer.
function isNew(name, value) {
  const [before, now] = [drawn[name], JSON.stringify(value)];
  drawn[name] = now;
  return before !== now;
}

export const askedFor = () =>
  Object.fromEntries(FIELDS.map((id) => [id, byId(id).value.trim()]).filter(([, value]) => value));

export function showQuery(query) {
  for (const id of FIELDS) byId(id).value = query[id] ?? "";
}

export function offer(choices) {
  for (const [id, values] of Object.entries(choices)) {
    if (!isNew(id, values)) continue;
    const menu = byId(id);
    const chosen = menu.value;
    menu.replaceChildren(menu.options[0], ...values.map((value) => el("option", { value }, PREFIXES[id] + value)));
    menu.value = values.includes(chosen) ? chosen : "";
    menu.hidden = !values.length;
  }
}

export function drawListed({ listed = [], rows, at }, goTo) {
  const list = byId("listed");
  list.hidden = listed.length < 2;
  if (!isNew("listed", [listed, at])) return;
  const items = listed.map(([id, question, answer], place) => {
    const parts = [el("b", {}, id), el("bdi", {}, question), el("bdi", {}, answer)];
    const button = el("button", place === at ? { "aria-current": "true" } : {}, ...parts);
    button.onclick = () => goTo(place);
    return el("li", {}, button);
  });
  const more = (rows.length - listed.length).toLocaleString("en");
  if (rows.length > listed.length) items.push(el("li", { class: "why" }, `And ${more} more. Add a word or a filter.`));
  redraw(list, ...items);
  items[at]?.scrollIntoView({ block: "nearest" });
}

export const addressOf = (id) => `#${new URLSearchParams({ id })}`;
export const idInAddress = () => new URLSearchParams(location.hash.slice(1)).get("id");
