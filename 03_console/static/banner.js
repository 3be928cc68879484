// The verdict, which must never look current once its inputs have changed.
import { el, setTone } from "./shared/dom.js";
import { originOf, server } from "./source.js";

export function showBanner(node, { tone, title, detail, rule }, origin = {}, stale = false) {
  setTone(node, stale ? undefined : tone);
  node.parentElement.toggleAttribute("data-stale", stale);
  const small = [stale && "Changed since this result: run again", originOf(origin)];
  const parts = [el("strong", {}, title), el("span", {}, detail)];
  parts.push(el("small", {}, small.filter(Boolean).join(" · ")));
  if (rule) parts.push(el("p", {}, rule));
  // A screen reader would read it out again on every key.
  if (node.textContent !== parts.map((part) => part.textContent).join("")) {
    node.replaceChildren(...parts);
  }
}

export function waiting(title, since, whom, model) {
  const seconds = Math.round((Date.now() - since) / 1000);
  const cause = server.waiting[model];
  if (cause) return { title, detail: `${model} is held up: ${cause}` };
  return { title, detail: `waiting for ${whom}: ${seconds} s${model ? ` (${model})` : ""}` };
}

export function declined(problem) {
  const real = server.choices.find((name) => name === "live" || name === "local");
  const way = real ? `Set Source to ${real}` : "Restart the console with --local MODEL";
  const detail = `It ${problem.replace(/(?<![.!?]"?)$/, ".")} ${way}, to ask a real model.`;
  return { tone: "unsure", title: "THE STAND-IN DECLINES", detail };
}

// In a narrow window the results lie below the inputs.
export function reveal(node) {
  if (matchMedia("(max-width: 1000px)").matches) node.scrollIntoView({ block: "start" });
}
