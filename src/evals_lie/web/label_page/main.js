import { json } from "./shared/api.js";
import { byId, setTone } from "./shared/dom.js";
import { keep, recall } from "./shared/kept.js";
import "./shared/theme.js";
import { drawModes, modeAt } from "./modes.js";
import { drawMessage, drawTrace } from "./trace.js";

const ENDS = {
  blind: "Choose Random, blind for another sample, or run the calibrate command that the terminal shows.",
  disagreements: "Only labelled rows with a verdict are shown here, and never those of the test split.",
  mode: "Choose Random, blind to go on labelling.",
};
const note = byId("note");
// `draft` is the note and the modes of the open trace, which a reload must not lose.
let state = recall("labelling");
let progress, trace;

// One action at a time, in order, so that quick keys never mark the wrong trace.
let last = Promise.resolve();
let failures = 0;
function act(action) {
  const failuresBefore = failures;
  last = last.then(async () => {
    if (failures !== failuresBefore) return; // It was meant for the trace after a failed save.
    try {
      await action();
      byId("problem").hidden = true;
    } catch (error) {
      failures += 1;
      byId("saved").textContent = "";
      Object.assign(byId("problem"), { hidden: false, textContent: error.message });
      byId("problem").scrollIntoView({ block: "nearest" });
    }
    if (state) draw();
  });
}

async function openView(view, mode = "") {
  await saveDraft();
  const { rows } = await json(`/api/rows?${new URLSearchParams({ view, mode })}`);
  state = { file: progress.file, view, mode, rows, at: 0, undo: state?.undo ?? [] };
  await goTo(0);
}

async function goTo(at, draft) {
  const number = state.rows[at];
  trace = number && (await json(`/api/rows/${number}?view=${state.view}`));
  Object.assign(state, { at, draft: trace && (draft ?? { note: trace.mark.note, modes: trace.mark.modes }) });
  note.value = state.draft?.note ?? "";
  if (trace) drawTrace(trace);
  else if (state.view === "blind" && !state.rows.length)
    drawMessage("Every row has a label.", "To read them again, choose a failure mode's rows, or Disagreements.");
  else drawMessage(state.rows.length ? "That was the last one." : "There are no such rows.", ENDS[state.view]);
}

async function post({ number, fingerprint }, was, mark) {
  const reply = await json(`/api/rows/${number}`, { fingerprint, was, ...mark }).catch((error) => {
    throw new Error(`Not saved. ${error.message}`);
  });
  progress = reply.progress;
  if (trace?.number === number) trace.mark = reply.mark;
  if (reply.saved) return reply.mark;
  const theirs = [{ true: "pass", false: "fail" }[reply.mark.label], reply.mark.note].filter(Boolean).join(": ");
  throw new Error(`Not saved. This row was marked elsewhere (${theirs}). Press the key again to replace that.`);
}

async function save(label) {
  const { number, fingerprint, id, mark: was } = trace;
  const blind = was.blind && !(state.view === "disagreements" && label !== was.label);
  const mark = { label, ...state.draft, blind };
  if (JSON.stringify(mark) === JSON.stringify(was)) return;
  const now = await post(trace, was, mark);
  state.undo.push({ number, fingerprint, was, now });
  byId("saved").textContent = `Saved ${id}`;
}

const saveDraft = async () => trace && save(trace.mark.label);

async function leave(label, step) {
  if (trace) await save(label ?? trace.mark.label);
  await goTo(Math.max(0, Math.min(state.rows.length, state.at + step)));
}

async function undo() {
  const change = state.undo.at(-1);
  if (!change) return;
  const draft = trace?.number === change.number ? undefined : state.draft;
  if (draft && trace && draft.note !== trace.mark.note) await post(trace, trace.mark, { ...trace.mark, ...draft });
  await post(change, change.now, change.was);
  state.undo.pop();
  byId("saved").textContent = "Undone";
  if (!state.rows.includes(change.number)) state.rows.splice(state.at, 0, change.number);
  await goTo(state.rows.indexOf(change.number), { note: change.now.note, modes: change.now.modes });
}

function toggle(name) {
  if (!trace || !name) return;
  const { modes } = state.draft;
  state.draft.modes = modes.includes(name) ? modes.filter((mode) => mode !== name) : [...modes, name];
}

async function rename(old, to) {
  await saveDraft();
  progress = await json("/api/modes", { old, new: to });
  Object.assign(state, { undo: [], mode: state.mode === old ? to : state.mode });
  await goTo(state.at);
}

function draw() {
  keep("labelling", state);
  const { passed, failed, total } = progress;
  byId("count").textContent = `${passed} pass · ${failed} fail · ${total.toLocaleString("en")} rows`;
  const view = { blind: "Random sample", disagreements: "Disagreements, not blind", mode: `“${state.mode}”` }[state.view];
  byId("where").textContent = trace ? `${view}: ${state.at + 1} of ${state.rows.length} · id ${trace.id}` : view;
  for (const id of ["blind", "disagreements"]) byId(id).ariaCurrent = state.view === id ? "true" : null;
  byId("marking").disabled = !trace;
  byId("back").disabled = !state.at;
  byId("undo").disabled = !state.undo.length;
  for (const [id, label, tone] of [["pass", true, "good"], ["fail", false, "bad"]]) {
    byId(id).ariaPressed = trace?.mark.label === label;
    setTone(byId(id), trace?.mark.label === label && tone);
  }
  drawModes(progress.modes, state.draft?.modes ?? [], {
    toggle: (name) => act(() => toggle(name)),
    open: (name) => act(() => openView("mode", name)),
    rename: (old, to) => act(() => rename(old, to)),
  });
}

const ACTIONS = {
  pass: () => trace && leave(true, 1),
  fail: () => trace && leave(false, 1),
  skip: () => leave(undefined, 1),
  back: () => leave(undefined, -1),
  undo,
  blind: () => openView("blind"),
  disagreements: () => openView("disagreements"),
};
const KEYS = { p: "pass", f: "fail", s: "skip", b: "back", u: "undo" };
for (const [id, action] of Object.entries(ACTIONS)) byId(id).onclick = () => act(action);

note.oninput = () => {
  state.draft.note = note.value;
  keep("labelling", state);
};
byId("new-mode").onchange = ({ target }) => {
  const name = target.value.trim();
  target.value = "";
  act(() => state.draft?.modes.includes(name) || toggle(name));
};
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const key = event.key.toLowerCase();
  if (event.target.matches("textarea, #new-mode")) {
    if (key !== "escape" && (key !== "enter" || event.shiftKey)) return;
    byId("reading").focus();
  } else if (key === "n" || key === "m") act(() => byId(key === "n" ? "note" : "new-mode").focus());
  else if (key in KEYS) event.repeat || act(ACTIONS[KEYS[key]]);
  else if (/^[1-9]$/.test(key)) act(() => toggle(modeAt(key)));
  else return;
  event.preventDefault();
});

act(async () => {
  progress = await json("/api/progress");
  if (state?.file !== progress.file) state = undefined;
  await (state ? goTo(state.at, state.draft) : openView("blind"));
  byId("reading").focus();
});
