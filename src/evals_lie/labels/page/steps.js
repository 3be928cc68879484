// From a row's turns to its steps, in which each call has its result.

const LINE = /^(system|developer|user|assistant|tool)(: | calls )/m;

// A saved run may keep the earlier turns as one text, in which each starts a line.
function turnsIn(transcript) {
  const [before, ...pieces] = transcript.split(LINE);
  const turns = before.trim() ? [{ role: "conversation", text: before.trim(), calls: [] }] : [];
  while (pieces.length) {
    const [role, verb, text] = pieces.splice(0, 3).map((piece) => piece.replaceAll("\0", "\n").trim());
    if (verb === ":") turns.push({ role, text, calls: [] });
    else if (turns.at(-1)?.role === role) turns.at(-1).calls.push(text);
    else turns.push({ role, text: "", calls: [text] });
  }
  return turns;
}

function unfolded([first, ...rest]) {
  if (first.role !== "conversation") return [first, ...rest];
  // A line of the question may look like a turn, as in a pasted log.
  const question = `user: ${rest.find(({ role }) => role === "user")?.text}`;
  const earlier = turnsIn(first.text.replace(question, (whole) => whole.replaceAll("\n", "\0")));
  const asked = earlier.findLast(({ role }) => role === "user")?.text;
  return [...earlier, ...rest.filter(({ role, text }) => role !== "user" || text !== asked)];
}

export function stepsOf({ turns, graded, own_calls: own }) {
  const waiting = unfolded(turns.map((turn, at) => ({ ...turn, isAnswer: at === graded })));
  const steps = [];
  while (waiting.length) {
    const turn = waiting.shift();
    // Results follow their calls in order. With one missing, none is guessed at.
    const next = waiting.slice(0, turn.calls.length).filter(({ role }) => role === "tool");
    const results = next.length === turn.calls.length ? waiting.splice(0, next.length) : [];
    steps.push({ ...turn, calls: turn.calls.map((call, at) => ({ call, result: results[at]?.text })) });
  }
  // As a report numbers them: the calls of an earlier exchange are not the system's own.
  const calls = steps.flatMap((step) => step.calls);
  calls.forEach((call, at) => (call.number = at + 1 - (own ? calls.length - own : 0)));
  return steps;
}
