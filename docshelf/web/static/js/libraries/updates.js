// What an add, a refresh or an embedding did.

/** @import {Child} from "../base/dom.js" */
/** @import {Update} from "../base/types.js" */
import { el } from "../base/dom.js";
import { notes } from "../base/messages.js";
import { pageRef } from "../base/refs.js";
import { counted, nameOf, number } from "../base/words.js";
import { link } from "../reader/reader.js";

const MOST_NAMED = 100; // pages of one kind
const KINDS = /** @type {const} */ (["added", "changed", "removed"]);

/** @param {Update} update */
const isNew = ({ changed, removed, unchanged }) => !(changed.length || removed.length || unchanged);

/** @param {string} action @param {Update} update */
export function summary(action, update) {
  const { library, unchanged, embedded } = update;
  const name = nameOf(library);
  if (action === "embed") return `Embedded ${counted(embedded, "passage")} of ${name}.`;
  if (isNew(update)) return `Added ${name}: ${counted(library.pages, "page")}.`;
  const counts = KINDS.filter((kind) => update[kind].length).map(
    (kind) => `${number(update[kind].length)} ${kind}`,
  );
  if (!counts.length) return `Refreshed ${name}: nothing has changed.`;
  return `Refreshed ${name}: ${counts.join(", ")}, ${number(unchanged)} unchanged.`;
}

/** The notes, the pages that changed, and those that were left out. @param {Update} update */
export function details(update) {
  const changes = (isNew(update) ? [] : KINDS).flatMap((kind) =>
    some(update[kind], (path) => [
      `${kind} `,
      kind === "removed" ? path : link("a", { ref: pageRef(update.library.label, path) }, path),
    ]),
  );
  const problems = some(update.problems, ({ kind, path, reason }) => `${kind} ${path}: ${reason}`);
  const leftOut = `Left out ${counted(update.problems.length, "document")}`;
  return [
    ...notes(update.notes),
    ...(changes.length ? [el("ul", {}, changes)] : []),
    ...(problems.length ? [el("details", {}, el("summary", {}, leftOut), el("ul", {}, problems))] : []),
  ];
}

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => Child} draw
 */
function some(items, draw) {
  const rows = items.slice(0, MOST_NAMED).map((item) => el("li", {}, draw(item)));
  return items.length > MOST_NAMED
    ? [...rows, el("li", {}, `and ${number(items.length - MOST_NAMED)} more`)]
    : rows;
}
