import { json, latestOnly } from "./shared/api.js";
import { reveal, showBanner, waiting } from "./banner.js";
import { byId, el } from "./shared/dom.js";
import { drawFindings, selectedEvidence, verdict } from "./findings.js";
import { keep, recall } from "./shared/kept.js";
import { refreshSource, server } from "./source.js";

const form = byId("rag");
const fields = form.elements;
const banner = byId("rag-banner");
const nextSignal = latestOnly();
const READY = { title: "Which stage failed?", detail: "Press Ask, or Ctrl+Enter." };
const OWN = "(your own)";
const NO_KEY = { reference: "", evidence: [], unanswerable: false };
const ticks = () => [...byId("documents").querySelectorAll("input")];
// `keyIsSpent`: the key in the form belongs to a question that was picked or asked.
let { current, typed, keyIsSpent, ...before } = recall("rag") ?? {};

export function startRag({ questions, documents, k }) {
  fields.pick.append(...[...questions.map(({ id }) => id), OWN].map((id) => el("option", {}, id)));
  for (const name of documents) {
    byId("documents").append(el("label", { class: "tick" }, el("input", { type: "checkbox", value: name }), name));
  }
  const pick = () => {
    const picked = questions[fields.pick.selectedIndex];
    const own = typed ?? { question: "", ...NO_KEY };
    fill(picked ? { ...picked, question: picked.text, unanswerable: !picked.evidence.length } : own);
    keyIsSpent = true;
    show(undefined);
  };
  const reset = () => {
    fields.pick.selectedIndex = 0;
    fill({ k, store: "sqlite", without: [] });
    pick();
  };
  byId("rag-reset").onclick = reset;
  form.oninput = ({ target }) => (target === fields.pick ? pick() : edited(target));
  for (const knob of [fields.k, fields.store, byId("documents")]) {
    knob.onchange = () => current && form.checkValidity() && ask();
  }
  form.onsubmit = async (event) => {
    event.preventDefault();
    reveal(banner);
    await ask();
    reveal(banner);
  };
  byId("use-selection").onclick = () => {
    fields.evidence.value = selectedEvidence();
    fields.unanswerable.checked = false;
    edited(fields.evidence);
  };
  document.addEventListener("selectionchange", () => {
    byId("use-selection").disabled = !selectedEvidence();
  });
  document.addEventListener("sourcechange", draw);
  setInterval(() => current && !current.found && draw(), 500);

  if (!before.form) return reset();
  fields.pick.value = before.pick;
  fill(before.form);
  show(current);
}

function edited(field) {
  // Another question must not be judged by the last one's key.
  if (field === fields.question && keyIsSpent) {
    fill(NO_KEY);
    keyIsSpent = false;
  }
  if (field === fields.question) fields.pick.value = OWN;
  if (fields.pick.value === OWN) {
    const { store, k, without, ...questionAndKey } = readForm();
    typed = questionAndKey;
  }
  draw();
}

function readForm() {
  return {
    question: fields.question.value,
    reference: fields.reference.value,
    evidence: fields.evidence.value.split("\n"),
    unanswerable: fields.unanswerable.checked,
    store: fields.store.value,
    k: Number(fields.k.value),
    without: ticks().filter((box) => !box.checked).map((box) => box.value),
  };
}

function fill({ evidence, unanswerable, without, id, text, ...plain }) {
  for (const [name, value] of Object.entries(plain)) fields[name].value = value;
  if (evidence) fields.evidence.value = evidence.join("\n");
  if (evidence) fields.unanswerable.checked = unanswerable;
  if (without) for (const box of ticks()) box.checked = !without.includes(box.value);
}

async function ask() {
  const result = { body: readForm(), chosen: server.chosen, started: Date.now() };
  const signal = show(result);
  keyIsSpent = true;
  await refreshSource(); // The server may have been restarted a moment ago.
  result.chosen = server.chosen;
  const failed = (error) => ({ blame: "UNKNOWN", reason: error.message });
  result.found = await json("/api/rag", result.body, signal).catch(failed);
  if (!signal.aborted) show(result);
}

// Abandons any call in flight, and returns the signal for the next.
function show(result) {
  current = result;
  drawFindings(result?.found ?? {});
  draw();
  return nextSignal();
}

function draw() {
  const body = readForm();
  keep("rag", { current: current?.found && current, typed, keyIsSpent, form: body, pick: fields.pick.value });
  fields.reference.disabled = fields.evidence.disabled = body.unanswerable;
  fields.k.disabled = byId("documents").disabled = body.store === "openrag";
  if (!current) return showBanner(banner, READY);
  const { found, started, chosen } = current;
  const stale = JSON.stringify(body) !== JSON.stringify(current.body) || chosen !== server.chosen;
  const words = found ? verdict(found, current.body.unanswerable) : waiting("Asking…", started);
  showBanner(banner, words, found, stale);
}
