// Every change is saved as it is made. It goes as a mark before and after, and the
// server applies only the difference, so that a tab cannot erase another's work.
import { json } from "./shared/api.js";
import { byId, setTone } from "./shared/dom.js";
import { keep, recall } from "./shared/kept.js";
import "./shared/theme.js";
import { drawModes, forgetUnused, modeAt, passDigitOn, sameMode, spelling } from "./modes.js";
import { act, begun, pending } from "./queue.js";
import { drawMessage, drawTrace } from "./trace.js";

const POLL_MS = 2000;
const ENDS = {
  blind: "Choose Random, blind for another sample, or run the calibrate command that the terminal shows.",
  disagreements: "Only labelled rows with a verdict are shown here, and never those of the test split.",
  mode: "Choose Random, blind to go on labelling.",
};
const UNTOUCHED = { label: null, note: "", modes: [], blind: true };
const note = byId("note");
const newMode = byId("new-mode");
// `state.note` is the open trace's note, as it was read (`was`) and as it is typed (`now`).
let state = recall("labelling");
// `labelSeen` is the label that the trace had when it was opened, or when we were told of it.
let progress, trace, labelSeen;
const filesOf = ({ file, rows_in }) => `${rows_in} ${file}`;
const runOf = ({ made_with }) => JSON.stringify(made_with);
const noteIsUnsaved = () => Boolean(trace) && state.note.was !== state.note.now;

async function openView(view, mode = "") {
  await saveTyped();
  const { rows } = await json(`/api/rows?${new URLSearchParams({ view, mode })}`);
  const first = await traceOf(rows[0], view);
  state = { file: filesOf(progress), run: runOf(progress), view, mode, rows, undo: state?.undo ?? [] };
  open(first, 0);
}

const traceOf = (number, view) => number && json(`/api/rows/${number}?view=${view}`);
const goTo = async (at) => open(await traceOf(state.rows[at], state.view), at);

function open(next, at) {
  [trace, labelSeen] = [next, next?.mark.label];
  const seen = next && { number: next.number, fingerprint: next.fingerprint };
  Object.assign(state, { at, seen, visiting: false, note: { was: "", now: "" } });
  forgetUnused();
  if (trace) drawTrace(trace);
  else if (state.view === "blind" && !state.rows.length)
    drawMessage("Every row has a label.", "To read them again, choose a failure mode's rows, or Disagreements.");
  else drawMessage(state.rows.length ? "That was the last one." : "There are no such rows.", ENDS[state.view]);
}

const request = ({ number, fingerprint }, was, now) => [
  `/api/rows/${number}`,
  { fingerprint, was: { ...UNTOUCHED, ...was }, ...UNTOUCHED, ...now },
];

// Returns false if the row was given another label elsewhere, which then stays.
async function post(row, was, now) {
  const reply = await json(...request(row, was, now)).catch((error) => {
    throw new Error(`Not saved. ${error.message}`);
  });
  progress = reply.progress;
  if (trace?.number === row.number && trace.fingerprint === row.fingerprint) trace.mark = reply.mark;
  return reply.saved || reply.mark.label === now.label;
}

// One step of undo takes back all that was done to a trace in one visit.
function saved(was, now) {
  const { number, fingerprint, id } = trace;
  if (!state.visiting || state.undo.at(-1)?.number !== number) state.undo.push({ number, fingerprint, id, changes: [] });
  state.undo.at(-1).changes.push({ was, now });
  state.visiting = true;
  byId("saved").textContent = `Saved ${id}`;
}

async function saveNote() {
  if (!noteIsUnsaved()) return;
  const { was, now } = state.note;
  await post(trace, { note: was }, { note: now });
  state.note.was = now.trim();
  if (state.note.now === now) state.note.now = now.trim();
  saved({ note: was }, { note: now.trim() });
}

async function saveLabel(label) {
  const was = { label: labelSeen, blind: trace.mark.blind };
  if (label === labelSeen && label === trace.mark.label) return;
  const now = { label, blind: was.blind && state.view !== "disagreements" };
  const isNew = label !== trace.mark.label;
  const accepted = label !== labelSeen && (await post(trace, was, now));
  labelSeen = trace.mark.label;
  if (accepted) return isNew && saved(was, now);
  const theirs = { true: "pass", false: "fail", null: "no label" }[labelSeen];
  throw new Error(`Not saved. This row was marked elsewhere (${theirs}). Press the key again to replace that.`);
}

// With no `ticked`, it toggles.
async function tick(name, ticked) {
  if (!trace || !name) return;
  const had = trace.mark.modes.filter((mode) => sameMode(mode, name));
  if (ticked === had.length > 0) return;
  const [was, now] = [{ modes: had }, { modes: had.length ? [] : [spelling(name)] }];
  await post(trace, was, now);
  saved(was, now);
}

async function saveMode() {
  await tick(newMode.value.trim(), true);
  newMode.value = "";
  keep("new mode", "");
}

const saveTyped = () => saveNote().then(saveMode);

async function leave(label, step) {
  await saveTyped();
  if (label !== undefined) await saveLabel(label);
  await goTo(Math.max(0, Math.min(state.rows.length, state.at + step)));
}

async function undo() {
  await saveTyped();
  const visit = state.undo.at(-1);
  if (!visit) return;
  let whole = true;
  while (visit.changes.length) {
    const { was, now } = visit.changes.at(-1);
    if (!(await post(visit, now, was))) whole = false;
    visit.changes.pop();
  }
  state.undo.pop();
  byId("saved").textContent = whole ? "Undone" : "Undone, but a label from elsewhere stays";
  if (!state.rows.includes(visit.number)) state.rows.splice(state.at, 0, visit.number);
  await goTo(state.rows.indexOf(visit.number));
}

async function rename(old, to) {
  await saveTyped();
  progress = await json("/api/modes", { old, new: to });
  passDigitOn(old, to);
  Object.assign(state, { undo: [], mode: state.mode === old ? to : state.mode });
  await goTo(state.at);
}

// Shows what other tabs and other people have saved.
async function catchUp() {
  if (pending || document.hidden || !progress) return;
  const begunBefore = begun;
  try {
    const counts = await json("/api/progress");
    const latest = trace && (await traceOf(trace.number, "blind"));
    if (begun !== begunBefore || filesOf(counts) !== state.file) return;
    progress = counts;
    if (latest && latest.fingerprint === trace.fingerprint) trace.mark = latest.mark;
    draw();
  } catch {} // The next save will say what is wrong.
}

function aboutTheSplit({ split, group }) {
  if (split === "test") return "This run is of the test split, so its disagreements stay hidden.";
  if (split) return "This run holds dev rows only.";
  if (group) return `Dev rows only, split by ${group}.`;
  return "Dev rows only. If you give calibrate a --group, give label the same, or test rows may show.";
}

function draw() {
  if (!progress || !state?.note) return;
  if (trace && !noteIsUnsaved()) state.note = { was: trace.mark.note, now: trace.mark.note };
  if (note.value !== state.note.now) note.value = state.note.now;
  keep("labelling", state);
  const { passed, failed, total } = progress;
  byId("count").textContent = `${passed} pass · ${failed} fail · ${total.toLocaleString("en")} rows`;
  byId("file").textContent = `Marks are saved in ${progress.file}`;
  const view = { blind: "Random sample", disagreements: "Disagreements, not blind", mode: `“${state.mode}”` }[state.view];
  byId("where").textContent = trace ? `${view}: ${state.at + 1} of ${state.rows.length} · id ${trace.id}` : view;
  byId("split").textContent = state.view === "disagreements" ? aboutTheSplit(progress.made_with) : "";
  for (const id of ["blind", "disagreements"]) byId(id).ariaCurrent = state.view === id ? "true" : null;
  byId("marking").disabled = !trace;
  byId("back").disabled = !state.at;
  byId("undo").disabled = !state.undo.length;
  for (const [id, label, tone] of [["pass", true, "good"], ["fail", false, "bad"]]) {
    byId(id).ariaPressed = trace?.mark.label === label;
    setTone(byId(id), trace?.mark.label === label && tone);
  }
  drawModes(progress, trace?.mark.modes ?? [], {
    tick: (name, ticked) => act(() => tick(name, ticked)),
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
for (const [id, action] of Object.entries(ACTIONS)) byId(id).onclick = () => act(action);
const KEYS = { p: "pass", f: "fail", s: "skip", b: "back", u: "undo" };
const isField = (node) => node === note || node === newMode;

// The part of a key that needs no server: entering a field, writing in it, and leaving it.
function type(key) {
  if (!isField(document.activeElement)) ({ n: note, m: newMode })[key.toLowerCase()]?.focus();
  else if (key.length === 1) document.execCommand("insertText", false, key);
  else byId("reading").focus();
}

function press(key) {
  const wasTyping = isField(document.activeElement);
  type(key);
  if (wasTyping) return key.length > 1 && saveTyped();
  return /^[1-9]$/.test(key) ? tick(modeAt(key)) : ACTIONS[KEYS[key.toLowerCase()]]?.();
}

// While a save is under way, typing waits its turn too: "fnbad" is F, N, and then a note.
document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const finishes = key === "Escape" || (key === "Enter" && !event.shiftKey);
  const isCommand = isField(target) ? finishes : /^[1-9pfsbunm]$/i.test(key);
  if (!isCommand && !(pending && (finishes || key.length === 1))) return;
  event.preventDefault();
  if (!event.repeat) act(() => press(key), () => type(key));
});
note.oninput = () => {
  state.note.now = note.value;
  keep("labelling", state);
};
newMode.oninput = () => keep("new mode", newMode.value);
note.onblur = () => pending || act(saveNote);
// Not on a switch to another window, which may leave half a name.
newMode.onblur = () => pending || (document.hasFocus() && act(saveMode));
addEventListener("pagehide", () => {
  if (!noteIsUnsaved()) return;
  const [path, body] = request(trace, { note: state.note.was }, { note: state.note.now });
  navigator.sendBeacon(path, new Blob([JSON.stringify(body)], { type: "application/json" }));
});
addEventListener("beforeunload", (event) => {
  if (pending || (noteIsUnsaved() && !byId("problem").hidden)) event.preventDefault();
});
document.addEventListener("acted", draw);
addEventListener("focus", catchUp);
setInterval(catchUp, POLL_MS);

act(async () => {
  progress = await json("/api/progress");
  if (state?.file !== filesOf(progress) || !state.note) state = undefined;
  const { note: typed, seen, run } = state ?? {};
  if (run === runOf(progress)) await goTo(state.at);
  byId("reading").focus();
  if (run !== runOf(progress) || trace?.fingerprint !== seen?.fingerprint) {
    // The run was made again or the file was sorted, so the old list is of other rows.
    await openView("blind");
    if (seen && typed.was !== typed.now) await post(seen, { note: typed.was }, { note: typed.now });
    return;
  }
  [state.note, newMode.value] = [typed, recall("new mode") ?? ""];
  await saveTyped();
});
