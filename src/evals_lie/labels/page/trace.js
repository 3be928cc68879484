// One trace, as steps. What is long and seldom needed is folded.
import { byId, el, setTone } from "./shared/dom.js";
import { stepsOf } from "./steps.js";

const card = (kind, title, text) =>
  el("div", { class: `card ${kind}` }, el("h3", {}, title), el("p", { dir: "auto" }, text));

const BLANK = "No reply. This row's answer is blank, and that is what a judge would grade.";

function laidOut(text) {
  try {
    // Only where it changes nothing but the layout: a long id would lose digits.
    if (!/\d{16}/.test(text)) return JSON.stringify(JSON.parse(text), null, 2);
  } catch {}
  return text;
}

const folded = (kind, summary, ...body) => el("details", { class: kind }, el("summary", {}, ...summary), ...body);

function callWithResult({ call, result }, isAnswer) {
  const returned = result === undefined ? "No result is recorded." : result || "It returned nothing.";
  const summary = [`${isAnswer ? "The answer is a call:" : "Calls"} ${call.slice(0, 200)}`, el("span", {}, `→ ${returned.slice(0, 200)}`)];
  const body = [el("p", {}, call), el("h3", {}, "Result"), el("p", {}, laidOut(returned))];
  return folded(isAnswer ? "call graded" : "call", summary, ...body);
}

function words({ role, text, calls, isAnswer }) {
  if (isAnswer && !text) return calls.length ? [] : [card("assistant graded blank", "Assistant: the answer", BLANK)];
  if (isAnswer) return [card("assistant graded", "Assistant: the answer", text)];
  const title = role === "tool" ? "Tool result" : role[0].toUpperCase() + role.slice(1);
  if (["user", "assistant", "conversation"].includes(role)) return text ? [card(role, title, text)] : [];
  return [folded("instructions", [`${title}: ${text.slice(0, 200)}`], el("p", {}, laidOut(text)))];
}

export function drawTrace(trace) {
  const { context, reference, judge } = trace;
  const parts = stepsOf(trace).flatMap((step) => [
    ...words(step),
    ...step.calls.map((call) => callWithResult(call, step.isAnswer && !step.text)),
  ]);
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
