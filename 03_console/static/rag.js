import { jsonLines, latestOnly } from "./shared/api.js";
import { reveal, showBanner, waiting } from "./banner.js";
import { byId, el } from "./shared/dom.js";
import { drawFindings, selectedEvidence, verdict } from "./findings.js";
import { keep, recall } from "./shared/kept.js";
import {
  drawKey, fillKey, forgetKeys, keyAsked, keyEdited, loadKey, questionEdited, readKey, setAside, setAsideIfTyped, swapKeys,
} from "./key.js";
import { drawRecorded } from "./recorded.js";
import { refreshSource, server } from "./source.js";

const form = byId("rag");
const fields = form.elements;
const banner = byId("rag-banner");
const nextSignal = latestOnly();
const READY = { title: "Which stage failed?", detail: "Press Ask, or Ctrl+Enter." };
const OWN = "(your own)";
const ticks = () => [...byId("documents").querySelectorAll("input")];
// `typed` is the question under OWN, with its key.
let { current, typed, ...before } = recall("rag") ?? {};

export function startRag({ questions, documents, k, search }) {
  fields.pick.append(...[...questions.map(({ id }) => id), OWN].map((id) => el("option", {}, id)));
  for (const name of documents) {
    byId("documents").append(el("label", { class: "tick" }, el("input", { type: "checkbox", value: name }), name));
  }
  const pick = () => {
    const picked = questions[fields.pick.selectedIndex];
    if (questions.some(({ text }) => text === fields.question.value)) setAsideIfTyped();
    fields.question.value = picked?.text ?? typed?.question ?? "";
    if (picked) loadKey({ ...picked, unanswerable: !picked.evidence.length }, true);
    else loadKey(typed);
    show(undefined);
  };
  const reset = () => {
    fields.pick.selectedIndex = 0;
    fill({ question: "", k, search, store: "sqlite", without: [] });
    forgetKeys();
    pick();
  };
  byId("rag-reset").onclick = reset;
  form.oninput = ({ target }) => (target === fields.pick ? pick() : edited(target));
  for (const knob of [fields.k, fields.store, fields.search, byId("documents")]) {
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
  byId("restore-key").onclick = () => {
    swapKeys();
    fields.reference.focus();
    edited(fields.reference);
  };
  document.addEventListener("selectionchange", () => {
    byId("use-selection").disabled = !selectedEvidence();
  });
  document.addEventListener("sourcechange", draw);
  setInterval(() => isWaiting() && draw(), 500);

  if (!before.form) return reset();
  fields.pick.value = before.pick;
  fill(before.form);
  fillKey(before.form);
  show(current);
}

function edited(field) {
  if (field === fields.question) {
    if (fields.pick.value !== OWN && typed) setAside(typed);
    fields.pick.value = OWN;
    questionEdited();
  }
  keyEdited(field.name);
  if (fields.pick.value === OWN) typed = { question: fields.question.value, ...readKey() };
  draw();
}

function readForm() {
  return {
    question: fields.question.value,
    ...readKey(),
    store: fields.store.value,
    search: fields.search.value,
    k: Number(fields.k.value),
    without: ticks().filter((box) => !box.checked).map((box) => box.value),
  };
}

function fill(values) {
  for (const name of ["question", "store", "search", "k"]) fields[name].value = values[name];
  for (const box of ticks()) box.checked = !values.without.includes(box.value);
}

async function ask() {
  const result = { body: readForm(), chosen: server.chosen, started: Date.now() };
  keyAsked();
  const signal = show(result);
  await refreshSource(); // The server may have been restarted a moment ago.
  result.chosen = server.chosen;
  let reason = "The run was cut short. See the console's terminal.";
  try {
    for await (const step of jsonLines("/api/rag/steps", result.body, signal)) {
      if (signal.aborted) return;
      result.found = step;
      drawFindings(step);
      draw();
    }
  } catch (error) {
    reason = error.message;
  }
  if (signal.aborted || !isWaiting()) return;
  result.found = { ...result.found, waiting_for: null, blame: "UNKNOWN", reason };
  show(result);
}

function isWaiting() {
  return current && (!current.found || current.found.waiting_for);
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
  keep("rag", { current: isWaiting() ? undefined : current, typed, form: body, pick: fields.pick.value });
  drawKey();
  drawRecorded(body);
  fields.k.disabled = fields.search.disabled = byId("documents").disabled = body.store === "openrag";
  if (!current) return showBanner(banner, READY);
  const { found, started, chosen } = current;
  const stale = JSON.stringify(body) !== JSON.stringify(current.body) || chosen !== server.chosen;
  const whom = found?.waiting_for ?? "the console";
  const words = isWaiting() ? waiting("Asking…", started, whom, found?.awaited_model) : verdict(found, current.body.unanswerable);
  showBanner(banner, words, found, stale);
}
