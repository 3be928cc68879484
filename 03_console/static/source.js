// The server's present source. A result names its own, which may be another.
import { json } from "./shared/api.js";
import { byId, el } from "./shared/dom.js";

const POLL_MS = 700;
const picker = byId("choose-source");
export let server;
let offline = false;

export function startSource(first) {
  picker.onchange = async () => {
    try {
      update(await json("/api/source", { name: picker.value }));
    } catch (error) {
      picker.value = server.chosen;
      picker.setCustomValidity(error.message);
      picker.reportValidity();
      picker.setCustomValidity("");
    }
  };
  update(first);
  setInterval(refreshSource, POLL_MS);
}

export async function refreshSource() {
  update(await json("/api/source").catch(() => undefined));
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
