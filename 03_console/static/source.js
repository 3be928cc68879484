// The server's present source. A result names its own, which may be another.
import { json } from "./shared/api.js";
import { byId, el } from "./shared/dom.js";

const POLL_MS = 700;
const picker = byId("choose-source");
export let server;
let offline = false;
// Switches go out one after another, so the last choice is the one that stays.
let switching = Promise.resolve();

export function startSource(first) {
  picker.onchange = () => {
    const name = picker.value;
    switching = switching.then(() => json("/api/source", { name })).catch(refuse);
    refreshSource();
  };
  document.addEventListener("sourcechange", showGaps);
  update(first);
  setInterval(refreshSource, POLL_MS);
}

function refuse(error) {
  picker.setCustomValidity(error.message);
  picker.reportValidity();
  picker.setCustomValidity("");
  picker.value = server.chosen;
}

// It waits for every switch, so a run that follows never goes to the source just left.
export async function refreshSource() {
  const lastSwitch = switching;
  await lastSwitch;
  const state = await json("/api/source").catch(() => undefined);
  return lastSwitch === switching ? update(state) : refreshSource();
}

async function showGaps() {
  const { chosen } = server;
  byId("gaps").hidden = true;
  const { gaps = [] } = await json("/api/gaps").catch(() => ({}));
  if (chosen !== server.chosen || !gaps.length) return;
  const textContent = `Not in this recording: ${gaps.join("; ")}. Choose another source for those.`;
  Object.assign(byId("gaps"), { textContent, hidden: false });
}

function update(state) {
  const summary = (s) => JSON.stringify(s && [s.chosen, s.choices, s.models, s.recording]);
  const changed = summary(state) !== summary(offline ? undefined : server);
  offline = !state;
  server = state ?? server;
  if (!changed) return;
  picker.replaceChildren(...server.choices.map((name) => el("option", {}, name)));
  picker.value = server.chosen;
  document.dispatchEvent(new Event("sourcechange"));
}

export function showBadge(judge = server.models.judge, system = judge) {
  const source = offline ? "no server" : server.source;
  byId("source").textContent = byId("source").dataset.source = source;
  const reuse = server.recording ? ", reusing what is recorded" : "";
  byId("models").textContent = offline ? "start it again" : names(source, judge, system) + reuse;
}

function names(source, judge, system) {
  if (source === "mock") return "stand-in, not a model";
  return judge === system ? judge : `${system}; judge ${judge}`;
}

export function originOf({ source, model, system = model }) {
  return source ? `${source.toUpperCase()} ${names(source, model, system)}` : "";
}
