// The tree of libraries, folders, pages and sections: what is open, the filter, and its keys.

/** @import {Branch} from "./branches.js" */
/** @import {Entry} from "./rows.js" */
import { call, Outage } from "../base/api.js";
import { $, around, byId, fill } from "../base/dom.js";
import { toast } from "../base/messages.js";
import { recall, remember } from "../base/session.js";
import { watch } from "../base/state.js";
import { asError, newestOnly, pause } from "../base/tasks.js";
import { number } from "../base/words.js";
import { loadOverview } from "../frame/connection.js";
import { read } from "../reader/reader.js";
import { libraryBranches, matchBranches } from "./branches.js";
import { entryOf, focusRow, paint, rows, showRows } from "./rows.js";

const TYPING_MS = 60;
const tree = $("tree");
const filter = byId("filter", HTMLInputElement);
/** Whether each branch is open, by its id. The filter's matches have their own. */
const chosen = new Map(recall("branches", /** @type {[string, boolean][]} */ ([])));
let opened = chosen;
/** @type {Branch[]} */
let top = [];

/**
 * @param {Branch[]} branches
 * @param {number} level
 * @returns {Promise<Entry[]>}
 */
async function entriesOf(branches, level) {
  const subtrees = branches.map(async (branch) => {
    // Once it has been seen open, it stays so, even if it would no longer start so.
    if (branch.startsOpen && !opened.has(branch.id)) opened.set(branch.id, true);
    const children = opened.get(branch.id) ? await childrenOf(branch) : undefined;
    const below = children ? await entriesOf(children, level + 1) : [];
    return [{ branch, level, isOpen: Boolean(children) }, ...below];
  });
  return (await Promise.all(subtrees)).flat();
}

/** @param {Branch} branch */
async function childrenOf(branch) {
  try {
    return await branch.children?.();
  } catch (error) {
    if (error instanceof Outage) return undefined;
    opened.set(branch.id, false);
    toast(asError(error).message);
    loadOverview(); // most likely, the page or the library has gone
  }
}

const draw = newestOnly(
  async (signal) => {
    const entries = await entriesOf(top, 1);
    signal.throwIfAborted();
    remember("branches", [...chosen]);
    await showRows(entries, signal);
  },
  (error) => toast(error.message),
);

const chooseTop = newestOnly(
  async (signal) => {
    const words = filter.value.trim();
    let hint = "";
    if (words) {
      await pause(TYPING_MS, signal);
      const { matches, more } = await call("find_pages", { words }, { signal });
      top = matchBranches(matches);
      if (more) hint = `And ${number(more)} more. Type more of the name.`;
      if (!matches.length) hint = "No page has that in its path or title.";
    } else top = libraryBranches();
    if (!words) opened = chosen;
    else if (opened === chosen) opened = new Map();
    fill($("tree-hint"), hint);
    await draw();
  },
  (error) => fill($("tree-hint"), error.message),
);

/** @param {HTMLElement} row @param {boolean} isOpen */
function setOpen(row, isOpen) {
  opened.set(entryOf(row).branch.id, isOpen);
  draw();
}

/** @param {HTMLElement} row */
const toggle = (row) => setOpen(row, !entryOf(row).isOpen);

/** @param {HTMLElement} row @param {boolean} takesFocus */
function activate(row, takesFocus) {
  const { section } = entryOf(row).branch;
  if (!section) return toggle(row);
  setOpen(row, true);
  read(section.ref, {}, takesFocus);
}

/** @param {HTMLElement} row */
function parentOf(row) {
  const above = rows().slice(0, rows().indexOf(row));
  return above.findLast((other) => entryOf(other).level < entryOf(row).level);
}

/** @param {HTMLElement} row */
function firstChildOf(row) {
  const next = row.nextElementSibling;
  return next && entryOf(next).level > entryOf(row).level ? next : null;
}

/** @type {Record<string, (row: HTMLElement) => void>} */
const KEYS = {
  ArrowDown: (row) => focusRow(row.nextElementSibling),
  ArrowUp: (row) => (row.previousElementSibling ? focusRow(row.previousElementSibling) : filter.focus()),
  ArrowRight: (row) => (entryOf(row).isOpen ? focusRow(firstChildOf(row)) : setOpen(row, true)),
  ArrowLeft: (row) => (entryOf(row).isOpen ? setOpen(row, false) : focusRow(parentOf(row))),
  Home: () => focusRow(tree.firstElementChild),
  End: () => focusRow(tree.lastElementChild),
  Enter: (row) => activate(row, true),
  " ": (row) => (entryOf(row).branch.section ? row.querySelector("input")?.click() : toggle(row)),
};

export const focusTree = () => focusRow(tree.querySelector("[tabindex='0']"));

export function startTree() {
  tree.addEventListener("click", (event) => {
    const row = around(event, ".row");
    focusRow(row);
    if (!row || around(event, "input")) return;
    if (around(event, ".twisty")) toggle(row);
    else activate(row, false);
  });
  tree.addEventListener("keydown", (event) => {
    const row = around(event, ".row");
    if (!row || !KEYS[event.key] || event.ctrlKey || event.metaKey || event.altKey || event.shiftKey) return;
    event.preventDefault();
    KEYS[event.key](row);
  });
  filter.addEventListener("input", () => chooseTop());
  filter.addEventListener("keydown", (event) => {
    if (event.key !== "ArrowDown" && event.key !== "Enter") return;
    event.preventDefault();
    focusRow((filter.value && tree.querySelector(".page")) || tree.firstElementChild);
  });
  watch(["shelfState", "recoveries"], chooseTop);
  watch(["picks", "reading"], () => rows().forEach(paint));
}
