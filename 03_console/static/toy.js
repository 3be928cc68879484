import { jsonLines, latestOnly } from "./shared/api.js";
import { declined, reveal, showBanner, waiting } from "./banner.js";
import { byId, el, redraw } from "./shared/dom.js";
import { keep, recall } from "./shared/kept.js";
import { grid, showExchange } from "./runs.js";
import { keepForm, noteEdit, readForm, resetScenario, SCENARIO, startScenario } from "./scenario.js";
import { originOf, refreshSource, server } from "./source.js";

const form = byId("toy");
const banner = byId("toy-banner");
const nextSignal = latestOnly();
const READY = { title: "Which reply is better?", detail: "Press Run, or Ctrl+Enter." };
const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
const KEPT_RESULTS = 6;
// `measured` holds earlier results with a verdict in every run, oldest first.
let { current, measured = [] } = recall("toy") ?? {};

export function startToy(toy) {
  startScenario(toy);
  byId("reset").onclick = () => {
    nextSignal();
    [current, measured] = [undefined, []];
    resetScenario();
    draw();
  };
  byId("show-prompt").onclick = () => current?.runs.length && showExchange(current, telling(current));
  form.oninput = ({ target }) => {
    noteEdit(target);
    draw();
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    run();
  };
  document.addEventListener("sourcechange", draw);
  setInterval(() => current && !current.banner && drawBanner(), 500);
  draw();
}

async function run() {
  const signal = nextSignal();
  const result = (current = { ask: readForm(), runs: [], controls: [], started: Date.now() });
  draw();
  reveal(banner);
  await refreshSource(); // The server may have been restarted a moment ago.
  if (signal.aborted) return;
  Object.assign(result, { ask: readForm(), chosen: server.chosen });
  result.origin = { source: server.source, model: result.ask.model ?? server.models.judge };
  let cause = "The run was cut short. See the console's terminal.";
  try {
    for await (const event of jsonLines("/api/judge", result.ask, signal)) {
      result.origin = { source: event.source, model: event.model };
      if (event.run) result.runs.push(event.run);
      if (event.control) result.controls.push(event.control);
      if (event.declined) Object.assign(result, { runs: [], controls: [] });
      result.banner = event.declined ? declined(event.declined) : event.banner;
      if (event.banner && result.runs.every((run) => run.winner)) remember(result);
      draw();
    }
  } catch (error) {
    cause = error.message;
  }
  if (signal.aborted) return;
  result.banner ??= { tone: "unsure", title: "COULD NOT JUDGE", detail: cause };
  draw();
  reveal(banner);
}

function remember(result) {
  const all = [...measured.filter((old) => !sameRun(old, result)), result];
  const naive = all.findLast((old) => old.ask.judge === "naive");
  measured = all.filter((old, at) => old === naive || at >= all.length - KEPT_RESULTS);
}

const sameRun = (a, b) => same(a.ask, b.ask) && a.chosen === b.chosen;

// The rubric judge stands beside the naive one, however often it is run.
function before() {
  const others = measured.filter((old) => !sameRun(old, { chosen: server.chosen, ...current }));
  const naive = others.findLast((old) => old.ask.judge === "naive");
  return (current.ask.judge === "rubric" && naive) || others.at(-1);
}

// The run most worth reading: an error, or else a lie, or else the first.
function telling({ runs, ask }) {
  return runs.find((run) => !run.winner) ?? runs.find((run) => run.winner !== ask.correct) ?? runs[0];
}

const isStale = () => Boolean(current?.chosen) && !sameRun(current, { ask: readForm(), chosen: server.chosen });

function drawBanner() {
  const model = current?.origin?.model;
  const shown = current ? current.banner ?? waiting("Judging…", current.started, "the model", model) : READY;
  showBanner(banner, shown, current?.origin, isStale());
}

function draw() {
  keepForm();
  keep("toy", { current: current?.banner && current, measured });
  byId("model-field").hidden = server.source !== "live";
  form.elements.model.placeholder = server.models.judge;
  drawBanner();

  const shown = current ?? { ask: readForm(), runs: [], controls: [], banner: {} };
  const since = isStale() ? " · edited since" : "";
  byId("current-title").textContent = `${current ? "Now" : "Next"}: ${shown.ask.judge} judge${since}`;
  redraw(byId("current-grid"), grid(shown));
  byId("show-prompt").ariaDisabled = !shown.runs.length;
  const run = telling(shown);
  byId("why").textContent = run?.winner ? `“${run.reason}” (1 is ${run.order[0]}, 2 is ${run.order[1]})` : "";

  const { control } = shown.ask;
  drawBeside("control", control && { ...shown, runs: shown.controls }, () => [
    `Control, where B is: “${control.reply_b}”`,
  ]);
  drawBeside("previous", current && before(), ({ ask, origin, banner }) => {
    const other = SCENARIO.some((name) => ask[name] !== current.ask[name]) ? " on another scenario" : "";
    const tally = `: ${banner.detail.split(" · ")[0]} · ${originOf(origin)}`;
    return [`Before: ${ask.judge} judge${other} · `, el("b", {}, banner.title), tally];
  });
}

function drawBeside(id, result, heading) {
  byId(id).hidden = !result;
  if (result) redraw(byId(id), el("h2", {}, ...heading(result)), grid(result));
}
