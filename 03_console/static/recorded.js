// On a recording: which searches and values of k it holds, before anyone asks for one.
import { json, latestOnly } from "./shared/api.js";
import { byId, setTone } from "./shared/dom.js";
import { server } from "./source.js";

const TYPING_MS = 250;
const line = byId("recorded");
const nextSignal = latestOnly();
let about, held, timer, setting;

export function drawRecorded({ search, k, ...rest }) {
  setting = { search, k };
  const applies = server.source === "replay" && rest.store === "sqlite" && rest.question.trim();
  const now = applies && JSON.stringify([server.chosen, rest]);
  if (now !== about) {
    [about, held] = [now, undefined];
    clearTimeout(timer);
    const signal = nextSignal();
    if (applies) timer = setTimeout(look, TYPING_MS, { ...rest, k: 1 }, signal);
  }
  line.hidden = !applies;
  draw();
}

async function look(body, signal) {
  const found = await json("/api/rag/recorded", body, signal).catch(() => undefined);
  if (signal.aborted) return;
  held = found;
  draw();
}

function draw() {
  setTone(line, held && !held[setting.search]?.includes(setting.k) && "unsure");
  line.textContent = held ? describe(held) : "Recorded: …";
}

function describe(held) {
  if (!Object.values(held).flat().length) return "Not recorded: this question, key and documents.";
  const searches = Map.groupBy(Object.keys(held), (search) => ranges(held[search]));
  return `Recorded k: ${[...searches].map(([ks, names]) => `${names.join(", ")} ${ks}`).join("; ")}`;
}

// 1, 2, 3 and 8 read "1-3, 8".
function ranges(ks) {
  const starts = ks.filter((k) => !ks.includes(k - 1));
  const ends = ks.filter((k) => !ks.includes(k + 1));
  return starts.map((start, at) => (start === ends[at] ? start : `${start}-${ends[at]}`)).join(", ") || "none";
}
