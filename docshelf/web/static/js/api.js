// Calls to the server.

import { notify, toast } from "./dom.js";

// The key leaves the address bar, so that a copied link or a screenshot does not carry it.
const printedKey = new URLSearchParams(location.search).get("key");
if (printedKey) {
  localStorage.serverKey = printedKey;
  history.replaceState(null, "", `/${location.hash}`);
}

/** Resolves to the action's result. A long action's states go to `onProgress` meanwhile. */
export async function call(action, fields = {}, { signal, onProgress, onNote = notify } = {}) {
  let last = {};
  try {
    const response = await fetch(`/api/${action}`, {
      method: "POST",
      headers: { "Content-Type": "application/json", Authorization: `Bearer ${localStorage.serverKey}` },
      body: JSON.stringify(fields),
      signal,
    });
    if (response.status === 413) last = { error: "That is more text than docshelf takes. Shorten it." };
    else {
      for await (last of messages(response)) {
        signal?.throwIfAborted();
        if (last.progress) onProgress?.(last.progress);
      }
    }
  } catch (error) {
    if (!(error instanceof TypeError)) throw error; // a TypeError is how fetch reports a lost connection
  }
  signal?.throwIfAborted();
  if (!("result" in last)) throw new Error(last.error ?? "The server does not answer. Run `docshelf serve` again.");
  for (const note of last.notes) onNote(note);
  return last.result;
}

async function* messages(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk; !(chunk = await reader.read()).done; ) {
    const lines = chunk.value.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
  if (rest) yield JSON.parse(rest);
}

/** Wraps `task(signal, ...)` so that a new run cancels the one before: a late reply changes nothing. */
export function newestOnly(task, onFailure = (error) => toast(error.message)) {
  let running;
  async function run(...given) {
    running?.abort();
    const { signal } = (running = new AbortController());
    try {
      await task(signal, ...given);
    } catch (error) {
      if (!signal.aborted) onFailure(error);
    }
  }
  run.cancel = () => running?.abort();
  return run;
}

export function pause(milliseconds, signal) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds)).then(() => signal.throwIfAborted());
}
