// Every change is saved as it is made. It goes as a mark before and after, and the
// server applies only the difference, so that a tab cannot erase another's work.
import { json } from "./shared/api.js";
import { byId, el, setTone } from "./shared/dom.js";
import { keep, recall } from "./shared/kept.js";
import "./shared/theme.js";
import { addressOf, askedFor, drawListed, idInAddress, offer, showQuery } from "./find.js";
import { drawModes, forgetUnused, keepOnOffer, modeAt, sameMode, spelling } from "./modes.js";
import { act, begun, pending } from "./queue.js";
import { drawMessage, drawTrace } from "./trace.js";

const POLL_MS = 2000;
const VIEWS = { blind: "Random sample", disagreements: "Disagreements", found: "Found" };
const ENDS = {
  blind: "Choose Random, blind for another sample, or run the calibrate command that the terminal shows.",
  disagreements: "Only labelled rows with a verdict are shown here, and never those of the test split.",
  found: "Search again, or choose Random, blind to go on with your sample.",
};
const UNTOUCHED = { label: null, note: "", modes: [], blind: true, random: true, score: "" };
const [note, newMode, searchField] = ["note", "new-mode", "text"].map(byId);
// `state.note` is the open trace's note, as it was read (`was`) and as it is typed (`now`).
// `state.sample` is where the random sample was left for another view.
let state = recall("labelling");
// `labelSeen` is the label that the trace had when it was opened, or when we were told of it.
let progress, trace, labelSeen;
const filesOf = ({ file, rows_in }) => `${rows_in} ${file}`;
const runOf = ({ made_with }) => JSON.stringify(made_with);
const noteIsUnsaved = () => Boolean(trace) && state.note.was !== state.note.now;
const showsVerdicts = ({ view, query }) => Boolean(view === "disagreements" || query.verdict || query.check);
const leftOff = () => (state?.view === "blind" ? { rows: state.rows, at: state.at } : state?.sample);

async function openView(view, query = {}) {
  await saveTyped();
  const sample = leftOff();
  const resumes = view === "blind" && state?.view !== "blind" && sample?.at < sample?.rows.length;
  await enter({ view, query, ...(resumes ? sample : await json(`/api/rows?${new URLSearchParams({ view, ...query })}`)) });
}

async function enter({ view, query = {}, rows, listed, at = 0 }) {
  const first = await traceOf(rows[at], showsVerdicts({ view, query }));
  const { undo = [], tab = crypto.randomUUID() } = state ?? {};
  state = { file: filesOf(progress), run: runOf(progress), view, query, rows, listed, sample: leftOff(), undo, tab };
  showQuery(query);
  open(first, at);
}

function search() {
  const query = askedFor();
  if (Object.keys(query).length) return openView("found", query);
  if (state.view === "found") return openView("blind");
}

const traceOf = (number, verdict = false) => number && json(`/api/rows/${number}?verdict=${verdict}`);
const goTo = async (at) => open(await traceOf(state.rows[at], showsVerdicts(state)), at);

function open(next, at) {
  [trace, labelSeen] = [next, next?.mark.label];
  const seen = next && { number: next.number, fingerprint: next.fingerprint, id: next.id };
  Object.assign(state, { at, seen, visiting: false, note: { was: "", now: "" } });
  // A bookmark of the random sample must lead to a sample, and not to one row of it.
  history.replaceState(null, "", trace && state.view !== "blind" ? addressOf(trace.id) : location.pathname);
  forgetUnused();
  if (trace) drawTrace(trace);
  else if (state.view === "blind" && !state.rows.length)
    drawMessage("Every row has a label.", "To read them again, search, or choose a filter or Disagreements.");
  else drawMessage(state.rows.length ? "That was the last one." : "There are no such rows.", ENDS[state.view]);
}

const request = ({ number, fingerprint }, was, now, more) => [
  `/api/rows/${number}`,
  { fingerprint, tab: state.tab, was: { ...UNTOUCHED, ...was }, now: { ...UNTOUCHED, ...now }, ...more },
];

// The reply is not `saved` if the row was given another label elsewhere, which then stays.
async function post(row, was, now, more) {
  const reply = await json(...request(row, was, now, more)).catch((error) => {
    throw new Error(`Not saved. ${error.message}`);
  });
  progress = reply.progress;
  if (trace?.number === row.number && trace.fingerprint === row.fingerprint) trace.mark = reply.mark;
  return reply;
}

// One step of undo takes back all that was done to a trace in one visit. It holds what
// the server really changed, which leaves out what another tab had done already.
async function change(was, now, more) {
  const { before, mark } = await post(trace, was, now, more);
  if (JSON.stringify(before) === JSON.stringify(mark)) return;
  const { number, fingerprint, id } = trace;
  if (!state.visiting || state.undo.at(-1)?.number !== number)
    state.undo.push({ number, fingerprint, id, drawn: state.view === "blind", changes: [] });
  state.undo.at(-1).changes.push({ before, mark });
  state.visiting = true;
  byId("saved").textContent = `Saved ${id}`;
}

async function saveNote() {
  if (!noteIsUnsaved()) return;
  const { was, now } = state.note;
  await change({ note: was }, { note: now });
  state.note.was = now.trim();
  if (state.note.now === now) state.note.now = now.trim();
}

async function saveLabel(label) {
  const { blind, random, score } = trace.mark;
  const was = { label: labelSeen, blind, random, score };
  const now = label === labelSeen ? { ...was } : { label, blind: blind && !trace.judge, random };
  // A correction leaves a row as random as it was. A first label is so only in the sample.
  if (state.view === "blind" || labelSeen === null) now.random = state.view === "blind";
  await change(was, now);
  labelSeen = trace.mark.label;
  if (labelSeen === label) return;
  const theirs = { true: "pass", false: "fail", null: "no label" }[labelSeen];
  throw new Error(`Not saved. This row was marked elsewhere (${theirs}). Press the key again to replace that.`);
}

// With no `ticked`, it toggles.
async function tick(name, ticked) {
  if (!trace || !name) return;
  const had = trace.mark.modes.filter((mode) => sameMode(mode, name));
  if (ticked ?? !had.length) return change({}, { modes: [name] });
  keepOnOffer(name);
  await change({ modes: had }, {});
}

async function tickDigit(digit) {
  if (!modeAt(digit)) {
    progress = await json("/api/progress"); // Another tab may just have given it a mode.
    draw();
  }
  await tick(modeAt(digit));
}

async function saveMode() {
  const name = newMode.value.trim();
  if (!trace || !name) return;
  await change({}, {}, { typed: spelling(name) });
  dropNewMode();
}

function dropNewMode() {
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
    const { before, mark } = visit.changes.at(-1);
    if (!(await post(visit, mark, before, { undo: true })).saved) whole = false;
    visit.changes.pop();
  }
  state.undo.pop();
  byId("saved").textContent = whole ? "Undone" : "Undone, but a mark from elsewhere stays";
  await returnTo(visit);
}

// A row that was found must not slip into the random sample on the way.
function returnTo({ number, id, drawn }) {
  const { rows, at } = drawn ? (leftOff() ?? { rows: [], at: 0 }) : state;
  if (drawn && !rows.includes(number)) rows.splice(at, 0, number);
  if (drawn) return enter({ view: "blind", rows, at: rows.indexOf(number) });
  if (state.view !== "blind" && rows.includes(number)) return goTo(rows.indexOf(number));
  return enter({ view: "found", query: { id }, rows: [number] });
}

async function rename(old, to) {
  await saveTyped();
  progress = await json("/api/modes", { old, new: to });
  await goTo(state.at);
  if (state.query.mode !== old) return;
  offer({ mode: progress.modes.map(([name]) => name) });
  showQuery(Object.assign(state.query, { mode: to }));
}

// Shows what other tabs and other people have saved.
async function catchUp() {
  if (pending || document.hidden || !progress) return;
  const begunBefore = begun;
  try {
    const counts = await json("/api/progress");
    const latest = trace && (await traceOf(trace.number));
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

function aboutTheView() {
  if (state.view === "disagreements") return aboutTheSplit(progress.made_with);
  if (state.view === "blind") {
    const wasFound = trace && trace.mark.label !== null && !trace.mark.random;
    return wasFound ? "You labelled this row after a search. Press P or F to count it in the sample." : "";
  }
  const hidden = showsVerdicts(state) ? " Disagreements in the test split stay hidden." : "";
  return `A first label given here is not random, so the corrected pass rate leaves it out.${hidden}`;
}

function drawWhere() {
  const view = VIEWS[state.view] + (showsVerdicts(state) ? ", not blind" : "");
  const place = `${view}: ${state.at + 1} of ${state.rows.length.toLocaleString("en")} · `;
  if (byId("where").textContent === `${place}id ${trace?.id}`) return;
  const link = trace && el("a", { href: addressOf(trace.id), title: "This row's address" }, `id ${trace.id}`);
  byId("where").replaceChildren(...(trace ? [place, link] : [view]));
}

function draw() {
  if (!progress || !state?.note) return;
  if (trace && !noteIsUnsaved()) state.note = { was: trace.mark.note, now: trace.mark.note };
  if (note.value !== state.note.now) note.value = state.note.now;
  keep("labelling", state);
  const { passed, failed, total } = progress;
  byId("count").textContent = `${passed} pass · ${failed} fail · ${total.toLocaleString("en")} rows`;
  byId("file").textContent = `Marks are saved in ${progress.file}`;
  drawWhere();
  byId("split").textContent = aboutTheView();
  offer({ mode: progress.modes.map(([name]) => name) });
  drawListed(state, (at) => act(() => saveTyped().then(() => goTo(at))));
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
    open: (mode) => act(() => openView("found", { mode })),
    rename: (old, to) => act(() => rename(old, to)),
  });
}

const ACTIONS = {
  pass: () => trace && leave(true, 1),
  fail: () => trace && leave(false, 1),
  skip: () => leave(undefined, 1),
  back: () => leave(undefined, -1),
  undo,
  raw: () => (byId("raw").ariaPressed = document.body.classList.toggle("raw")),
  blind: () => openView("blind"),
  disagreements: () => openView("disagreements"),
};
for (const [id, action] of Object.entries(ACTIONS)) byId(id).onclick = () => act(action);
const KEYS = { p: "pass", f: "fail", s: "skip", b: "back", u: "undo", r: "raw" };
const isField = (node) => [note, newMode, searchField].includes(node);

function enterField(key) {
  const field = { n: note, m: newMode, "/": searchField }[key.toLowerCase()];
  field?.focus();
  if (field === searchField) field.select();
  if (field !== note || !trace) return;
  note.setSelectionRange(note.value.length, note.value.length);
  if (/.$/.test(note.value)) document.execCommand("insertText", false, "\n"); // A second note has its own line.
}

// The part of a key that needs no server: entering a field, writing in it, and leaving it.
function type(key) {
  const field = document.activeElement;
  if (!isField(field)) return enterField(key);
  if (key.length === 1) return document.execCommand("insertText", false, key);
  if (key === "Escape" && field === newMode) dropNewMode();
  keep("new mode", newMode.value); // It is whole now. Should its save fail, a reload tries again.
  byId("reading").focus();
}

function press(key) {
  const field = document.activeElement;
  type(key);
  if (field === searchField && key === "Enter") return search();
  if (isField(field)) return key.length > 1 && saveTyped();
  return /^[1-9]$/.test(key) ? tickDigit(key) : ACTIONS[KEYS[key.toLowerCase()]]?.();
}

// While a save is under way, typing waits its turn too: "fnbad" is F, N, and then a note.
document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const finishes = key === "Escape" || (key === "Enter" && !event.shiftKey);
  const isCommand = isField(target) ? finishes : /^[1-9pfsbunmr/]$/i.test(key);
  if (!isCommand && !(pending && (finishes || key.length === 1))) return;
  event.preventDefault();
  if (!event.repeat) act(() => press(key), () => type(key));
});
note.oninput = () => {
  state.note.now = note.value;
  keep("labelling", state);
};
for (const menu of byId("find").querySelectorAll("select")) menu.onchange = () => act(search);
addEventListener("hashchange", () => {
  const id = idInAddress();
  if (id && id !== trace?.id) act(() => openView("found", { id }));
});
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

async function resume() {
  if (state?.file !== filesOf(progress) || !state.tab) state = undefined;
  const { note: typed, seen, run } = state ?? {};
  if (run === runOf(progress)) await goTo(state.at);
  if (run !== runOf(progress) || trace?.fingerprint !== seen?.fingerprint) {
    // The run was made again or the file was sorted, so the old list is of other rows.
    await enter({ view: "blind", ...(await json("/api/rows")) });
    if (seen && typed.was !== typed.now) await post(seen, { note: typed.was }, { note: typed.now });
    return;
  }
  showQuery(state.query);
  [state.note, newMode.value] = [typed, recall("new mode") ?? ""];
  await saveTyped();
}

act(async () => {
  const id = idInAddress() !== state?.seen?.id && idInAddress(); // Not one that this tab put there.
  progress = await json("/api/progress");
  offer({ ...(await json("/api/filters")), mode: progress.modes.map(([name]) => name) });
  byId("reading").focus();
  await resume();
  if (id && id !== trace?.id) await openView("found", { id });
});
