// The RAG tab's answer key. It belongs to its question, and one that was typed is never lost.
import { byId } from "./shared/dom.js";
import { keep, recall } from "./shared/kept.js";

const fields = byId("rag").elements;
const NO_KEY = { reference: "", evidence: [""], unanswerable: false };
const PARTS = Object.keys(NO_KEY);
const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
const state = recall("key") ?? {
  question: "", // As it stood before the present edit.
  stock: [], // The parts of the key that came from the dataset.
  asked: [], // Each question that was asked, with its key.
  aside: [], // The keys that had to make room, newest last.
};

export function readKey() {
  const { reference, evidence, unanswerable } = fields;
  return { reference: reference.value, evidence: evidence.value.split("\n"), unanswerable: unanswerable.checked };
}

export function fillKey({ reference, evidence, unanswerable }) {
  fields.reference.value = reference;
  fields.evidence.value = evidence.join("\n");
  fields.unanswerable.checked = unanswerable;
}

const askedAs = (question) => state.asked.find((entry) => entry.question === question.trim());
const isTyped = () => PARTS.some((part) => !state.stock.includes(part) && !same(readKey()[part], NO_KEY[part]));

export function setAside({ reference, evidence, unanswerable }) {
  const key = { reference, evidence, unanswerable };
  if (!same(key, NO_KEY)) state.aside = [...state.aside.filter((old) => !same(old, key)), key];
}

export function setAsideIfTyped() {
  if (isTyped()) setAside(readKey());
}

// A question has been put in the form, with its key.
export function loadKey(key = NO_KEY, isStock = false) {
  fillKey(key);
  Object.assign(state, { question: fields.question.value, stock: isStock ? PARTS : [] });
}

export function keyEdited(part) {
  state.stock = state.stock.filter((name) => name !== part);
}

export function keyAsked() {
  if (!askedAs(state.question)) state.asked.push({ question: state.question.trim() });
  Object.assign(askedAs(state.question), { key: readKey(), stock: state.stock });
}

// One word can change the right answer, so any edit of an asked question takes its key away.
export function questionEdited() {
  const question = fields.question.value;
  if (question.trim() === state.question.trim()) return;
  if (askedAs(state.question)) {
    keyAsked();
    setAsideIfTyped();
    fillKey(NO_KEY);
  }
  fillKey({ ...readKey(), ...Object.fromEntries(state.stock.map((part) => [part, NO_KEY[part]])) });
  Object.assign(state, { question, stock: [] });
  const known = askedAs(question);
  if (!known) return;
  setAsideIfTyped();
  fillKey(known.key);
  state.stock = known.stock;
  state.aside = state.aside.filter((old) => !same(old, known.key));
}

export function swapKeys() {
  const key = state.aside.pop();
  setAside(readKey());
  fillKey(key);
  state.stock = [];
}

export function forgetKeys() {
  Object.assign(state, { asked: [], aside: [] });
}

export function drawKey() {
  keep("key", state);
  fields.reference.disabled = fields.evidence.disabled = fields.unanswerable.checked;
  const [button, key] = [byId("restore-key"), state.aside.at(-1)];
  button.hidden = !key;
  if (!key) return;
  const about = key.unanswerable ? "cannot be answered" : key.reference || key.evidence.join(", ");
  button.textContent = `Bring back the key “${about}”`;
}
