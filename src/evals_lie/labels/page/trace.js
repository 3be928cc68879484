// One trace, as steps. What is long and seldom needed is folded.
import { byId, el, setTone } from "./shared/dom.js";
import { stepsOf } from "./steps.js";

function card(kind, title, text, html) {
  const parts = [el("p", { dir: "auto", class: html ? "source" : "" }, text)];
  // The server makes this from Markdown, with HTML, links and images left as text.
  if (html) parts.push(Object.assign(el("div", { dir: "auto", class: "markdown" }), { innerHTML: html }));
  return el("div", { class: `card ${kind}` }, el("h3", {}, title), ...parts);
}

const BLANK = "No reply. This row's answer is blank, and that is what a judge would grade.";

function laidOut(text) {
  try {
    // Only where it changes nothing but the layout: a long id would lose digits.
    if (!/\d{16}/.test(text)) return JSON.stringify(JSON.parse(text), null, 2);
  } catch {}
  return text;
}

const folded = (kind, summary, ...body) => el("details", { class: kind }, el("summary", {}, ...summary), ...body);

function callWithResult({ call, result, number }, isAnswer) {
  const returned = result === undefined ? "No result is recorded." : result || "It returned nothing.";
  const name = number > 0 ? `Call ${number}` : "Earlier call";
  const summary = [`${name}${isAnswer ? ", the answer" : ""}: ${call.slice(0, 600)}`, el("span", {}, `→ ${returned.slice(0, 200)}`)];
  const body = [el("p", {}, call), el("h3", {}, "Result"), el("p", {}, laidOut(returned))];
  return folded(isAnswer ? "call graded" : "call", summary, ...body);
}

function words({ role, text, html, calls, isAnswer }) {
  if (isAnswer && !text) return calls.length ? [] : [card("assistant graded blank", "Assistant: the answer", BLANK)];
  if (isAnswer) return [card("assistant graded", "Assistant: the answer", text, html)];
  const title = role === "tool" ? "Tool result" : role[0].toUpperCase() + role.slice(1);
  if (["user", "assistant", "conversation"].includes(role)) return text ? [card(role, title, text, html)] : [];
  return [folded("instructions", [`${title}: ${text.slice(0, 200)}`], el("p", {}, laidOut(text)))];
}

// What the answer is judged by.
function evidence({ context, reference, expected_calls: expected }) {
  const cards = reference ? [card("", "Reference", reference)] : [];
  if (expected) cards.push(card("expected", "Expected calls", expected.join("\n") || "None."));
  if (context?.length === 0) cards.push(card("", "Context", "Nothing was retrieved."));
  return [...cards, ...(context ?? []).map((text, at) => card("", `Context ${at + 1}`, text))];
}

export function drawTrace(trace) {
  const { judge } = trace;
  const chat = stepsOf(trace).flatMap((step) => [
    ...words(step),
    ...step.calls.map((call) => callWithResult(call, step.isAnswer && !step.text)),
  ]);
  if (judge) {
    const said = { true: "said pass", false: "said fail", null: "gave no verdict" }[judge.passed];
    chat.unshift(card("", `The judge ${said}`, judge.reason || "It gave no reason."));
    setTone(chat[0], "unsure");
  }
  // A system prompt that was opened to judge by stays open for the next trace.
  const first = byId("trace").querySelector(".chat")?.firstChild;
  if (first?.open && first.textContent === chat[0].textContent) chat[0].open = true;
  const beside = evidence(trace);
  byId("trace").replaceChildren(el("div", { class: "chat" }, ...chat), beside.length ? el("div", { class: "beside" }, ...beside) : "");
  byId("reading").scrollTop = 0;
}

export const drawMessage = (title, text) => byId("trace").replaceChildren(card("", title, text));
