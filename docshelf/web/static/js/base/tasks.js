// Work that a later request makes needless.

import { Outage } from "./api.js";

/** @param {unknown} thrown */
export const asError = (thrown) => (thrown instanceof Error ? thrown : new Error(String(thrown)));

/**
 * Wraps a task so that a new run cancels the one before: a late reply changes nothing.
 * An outage is no failure of the task, and leaves what it drew last.
 * @template {unknown[]} Given
 * @param {(signal: AbortSignal, ...given: Given) => Promise<unknown>} task
 * @param {(error: Error) => void} onFailure
 */
export function newestOnly(task, onFailure) {
  let running = new AbortController();
  /** @param {Given} given */
  async function run(...given) {
    running.abort();
    running = new AbortController();
    const { signal } = running;
    try {
      await task(signal, ...given);
    } catch (error) {
      if (!signal.aborted && !(error instanceof Outage)) onFailure(asError(error));
    }
  }
  return Object.assign(run, { cancel: () => running.abort() });
}

/** @param {number} milliseconds @param {AbortSignal} signal */
export async function pause(milliseconds, signal) {
  await new Promise((resolve) => setTimeout(resolve, milliseconds));
  signal.throwIfAborted();
}
