// One trace, as turns. What is long and seldom needed is folded.
import { byId, el, setTone } from "./shared/dom.js";

const card = (kind, title, text) =>
  el("div", { class: `card ${kind}` }, el("h3", {}, title), el("p", { dir: "auto" }, text));

function folded(title, text) {
  let body = text;
  try {
    // Only where it changes nothing but the layout: a long id would lose digits.
    const value = JSON.parse(text);
    if (!/\d{16}/.test(text)) body = JSON.stringify(value, null, 2);
  } catch {}
  return el("details", {}, el("summary", {}, `${title}: ${text.slice(0, 200)}`), el("p", {}, body));
}

function turn({ role, text, calls }, graded) {
  const parts = [];
  if (graded) parts.push(card("assistant graded", "Assistant: the answer", text || "(empty)"));
  else if (role === "user") parts.push(card(role, "User", text));
  else if (role === "assistant") parts.push(...(text ? [card(role, "Assistant", text)] : []));
  else parts.push(folded(role === "tool" ? "Tool result" : role[0].toUpperCase() + role.slice(1), text));
  return [...parts, ...calls.map((call) => folded("Tool call", call))];
}

export function drawTrace({ turns, graded, context, reference, judge }) {
  const parts = turns.flatMap((one, at) => turn(one, at === graded));
  if (context?.length === 0) parts.push(card("", "Context", "Nothing was retrieved."));
  parts.push(...(context ?? []).map((text, at) => card("", `Context ${at + 1}`, text)));
  if (reference) parts.push(card("", "Reference", reference));
  if (judge) {
    const ruling = card("", `The judge said ${judge.passed ? "pass" : "fail"}`, judge.reason || "It gave no reason.");
    setTone(ruling, "unsure");
    parts.unshift(ruling);
  }
  // A system prompt that was opened to judge by stays open for the next trace.
  const first = byId("trace").firstChild;
  if (first?.open && first.textContent === parts[0].textContent) parts[0].open = true;
  byId("trace").replaceChildren(...parts);
  byId("reading").scrollTop = 0;
}

export const drawMessage = (title, text) => byId("trace").replaceChildren(card("", title, text));
