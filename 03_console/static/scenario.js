// The toy tab's form. Typing makes a preset of its own, so that nothing typed is lost.
import { byId, el } from "./shared/dom.js";
import { keep, recall } from "./shared/kept.js";
import { server } from "./source.js";

const fields = byId("toy").elements;
export const SCENARIO = ["question", "policy", "reply_a", "reply_b", "correct"];
const SETTINGS = ["judge", "order", "repeats"];
const valuesOf = (names) => Object.fromEntries(names.map((name) => [name, fields[name].value]));
const typed = recall("typed") ?? {};
let shipped;

export function startScenario({ start, presets }) {
  shipped = { headphones: start, ...presets };
  fields.preset.append(...Object.keys({ ...shipped, ...typed }).map((name) => el("option", {}, name)));
  const before = recall("form");
  resetScenario();
  if (!(before?.preset in { ...shipped, ...typed })) return;
  fields.preset.value = before.preset;
  loadPreset();
  set(before);
}

export function resetScenario() {
  set({ preset: "headphones", model: "", judge: "naive" });
  loadPreset();
}

export function noteEdit({ name }) {
  if (name === "preset") loadPreset();
  if (!SCENARIO.includes(name)) return;
  if (!(fields.preset.value in typed)) {
    const own = `your own ${Object.keys(typed).length + 1}`;
    fields.preset.append(el("option", {}, own));
    fields.preset.value = own;
  }
  typed[fields.preset.value] = valuesOf(SCENARIO);
  keep("typed", typed);
}

export const keepForm = () => keep("form", valuesOf(["preset", "model", ...SETTINGS]));

export function readForm() {
  return {
    ...valuesOf([...SCENARIO, ...SETTINGS]),
    repeats: Number(fields.repeats.value),
    model: (server.source === "live" && fields.model.value.trim()) || null,
    control: shipped[fields.preset.value]?.control ?? null,
  };
}

function loadPreset() {
  const { judge, control, ...preset } = typed[fields.preset.value] ?? shipped[fields.preset.value];
  set(preset);
}

function set(values) {
  for (const [name, value] of Object.entries(values)) {
    Object.assign(fields[name], { value, scrollTop: 0 });
  }
}
