// Calls to the server.

/** @import {NextStep, Results} from "./types.js" */
import { serverKey } from "./server_key.js";

const UNREACHABLE = "The server does not answer. The page carries on as soon as it is back.";

export class Failure extends Error {
  /** @param {string} message @param {NextStep[]} [next] */
  constructor(message, next = []) {
    super(message);
    this.next = next;
  }
}

/** No request can succeed now. The page says so once, and tries again by itself. */
export class Outage extends Failure {
  needsKey = false;
}

/** Whoever minds the connection sets these. */
export const observer = {
  onOutage: (/** @type {Outage} */ _outage) => {},
  onShelfState: (/** @type {string} */ _shelfState) => {},
};

/**
 * @typedef {object} Options
 * @property {AbortSignal} [signal]
 * @property {(state: any) => void} [onProgress] Gets a long action's states.
 * @property {string[]} [notes] Gets what the reader should be told along with the result.
 */

/**
 * @template {keyof Results} Action
 * @param {Action} action
 * @param {object} [fields]
 * @param {Options} [options]
 * @returns {Promise<Results[Action]>}
 */
export async function call(action, fields = {}, { signal, onProgress, notes } = {}) {
  const response = await fetch(`api/${action}`, {
    method: "POST",
    headers: { "Content-Type": "application/json", Authorization: `Bearer ${serverKey()}` },
    body: JSON.stringify(fields),
    signal,
  }).catch(() => null);
  if (response?.status === 413) throw new Failure("That is more text than docshelf takes. Shorten it.");
  let last;
  for await (last of messages(response)) {
    signal?.throwIfAborted();
    if (last.progress) onProgress?.(last.progress);
  }
  signal?.throwIfAborted();
  if (last && "result" in last) {
    notes?.push(...last.notes);
    if (last.result.shelf_state) observer.onShelfState(last.result.shelf_state);
    return last.result;
  }
  const needsKey = response?.status === 401;
  if (last?.error && !needsKey) throw new Failure(last.error, last.next);
  const outage = Object.assign(new Outage(needsKey ? "The key is missing or wrong." : UNREACHABLE), {
    needsKey,
  });
  observer.onOutage(outage);
  throw outage;
}

/** Each line of JSON, until the reply ends or breaks off. @param {Response | null} response */
async function* messages(response) {
  const reader = response?.body?.pipeThrough(new TextDecoderStream()).getReader();
  if (!reader) return;
  let rest = "";
  try {
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      const lines = chunk.value.split("\n");
      lines[0] = rest + lines[0];
      rest = lines.pop() ?? "";
      yield* lines.map((line) => JSON.parse(line));
    }
    if (rest) yield JSON.parse(rest);
  } catch {
    // A lost connection, or a proxy's own error page. The caller sees that no result came.
  }
}
