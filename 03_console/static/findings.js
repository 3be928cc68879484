// One RAG result: its verdict in words, its stage, its answer and its sources.
import { declined } from "./banner.js";
import { byId, el, setTone } from "./shared/dom.js";

const TONES = { PASS: "good", RETRIEVAL: "bad", GENERATION: "bad", LUCKY: "unsure", UNKNOWN: "unsure" };

export function verdict(found, unanswerable) {
  const { blame, advice, loss, reason, missing = [] } = found;
  if (found.declined) return declined(found.declined);
  if (!blame) {
    const detail = "Type the expected answer, select its evidence in a source, and ask again.";
    return { title: "NO BLAME YET", detail };
  }
  const lost = `“${missing[0]}” is ${loss ?? `not among the sources: ${advice}`}.`;
  const detail = {
    UNKNOWN: reason,
    PASS: unanswerable ? "It declined, as it should." : "It retrieved the evidence, and answered correctly.",
    GENERATION: `${unanswerable ? "It should have declined" : "It had the evidence, and got it wrong"}: ${advice}.`,
    RETRIEVAL: lost,
    LUCKY: `The answer was right, says the judge, but by luck. ${lost}`,
  }[blame];
  return { tone: TONES[blame], title: blame, detail };
}

export function drawFindings({ answer, sources, blame, guilty, reason }) {
  byId("answer").textContent = answer ?? "";
  byId("judged").textContent = blame && blame !== "UNKNOWN" ? `Judge: “${reason}”` : "";
  for (const stage of byId("pipeline").children) {
    const lit = stage.dataset.stage === guilty;
    setTone(stage, lit && TONES[blame]);
    stage.lastChild.textContent = lit ? "failed here" : "";
  }
  for (const cell of byId("blame-table").querySelectorAll("td")) {
    const here = cell.dataset.blame === blame;
    setTone(cell, here && TONES[blame]);
    cell.ariaCurrent = here ? "true" : null;
  }
  byId("sources").replaceChildren(...sourceItems(sources));
  const pane = byId("sources").parentElement;
  pane.scrollTop = (pane.querySelector("mark")?.closest("li").offsetTop ?? 0) - 40;
}

// The text selected within one source, less any headings before it.
export function selectedEvidence() {
  const selection = getSelection();
  const within = (node) => node?.parentElement?.closest("#sources li");
  const source = within(selection.anchorNode);
  if (!source || source !== within(selection.focusNode)) return "";
  return String(selection).split("›").at(-1).replace(/\s+/g, " ").trim();
}

const asTrail = (markdown) => markdown.replace(/^#+ (.*)\n+/gm, "$1 › ");

function sourceItems(sources) {
  if (sources === undefined) return [];
  if (!sources?.length) {
    return [el("li", { class: "why" }, sources ? "Nothing was retrieved." : "The system showed no retrieved text.")];
  }
  return sources.map(({ document, pieces }) => {
    const text = pieces.map(([piece, isEvidence]) => (isEvidence ? el("mark", {}, piece) : asTrail(piece)));
    return el("li", {}, el("b", {}, document), ...text);
  });
}
