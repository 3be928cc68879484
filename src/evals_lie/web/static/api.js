function gone() {
  throw new Error("The server does not answer. Start it again.");
}

async function request(path, body, signal) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" } };
  let response;
  try {
    response = await fetch(path, body && { ...post, body: JSON.stringify(body), signal });
  } catch {
    gone();
  }
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  throw new Error(problem.error ?? `Server error ${response.status}. See its terminal.`);
}

export async function json(path, body, signal) {
  return (await request(path, body, signal)).json().catch(gone);
}

export async function* jsonLines(path, body, signal) {
  const response = await request(path, body, signal);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  const read = () => reader.read().catch(gone);
  let rest = "";
  for (let part = await read(); !part.done; part = await read()) {
    const lines = (rest + part.value).split("\n");
    rest = lines.pop();
    for (const line of lines) yield JSON.parse(line);
  }
}

// A new run abandons the one before, so a late reply cannot overwrite a newer one.
export function latestOnly() {
  let controller;
  return () => {
    controller?.abort();
    controller = new AbortController();
    return controller.signal;
  };
}
