// One action at a time, in order, so that quick keys never mark the wrong trace.
import { byId } from "./shared/dom.js";

let last = Promise.resolve();
let failures = 0;
export let begun = 0;
export let pending = 0;

// After a failed save, the actions that were waiting were meant for the next trace.
// Each is dropped, and only its `orElse` is done.
export function act(action, orElse) {
  const failuresBefore = failures;
  begun += 1;
  pending += 1;
  byId("reading").ariaBusy = true;
  last = last.then(async () => {
    if (failures === failuresBefore) await attempt(action);
    else orElse?.();
    pending -= 1;
    byId("reading").ariaBusy = pending > 0;
    document.dispatchEvent(new Event("acted"));
  });
}

async function attempt(action) {
  try {
    await action();
    byId("problem").hidden = true;
  } catch (error) {
    failures += 1;
    byId("saved").textContent = "";
    Object.assign(byId("problem"), { hidden: false, textContent: error.message });
    byId("problem").scrollIntoView({ block: "nearest" });
  }
}
