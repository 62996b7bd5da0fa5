// The tree as a flat list of rows. A row that stays is the same element, so it keeps its place and the focus.

/** @import {Branch} from "./branches.js" */
import { $, all, arrange, el, fill, tokens } from "../base/dom.js";
import { state } from "../base/state.js";
import { pause } from "../base/tasks.js";
import { shortNumber } from "../base/words.js";
import { checkbox, checkedState } from "../picks/checkboxes.js";

/** @typedef {{branch: Branch, level: number, isOpen: boolean}} Entry */

const BATCH = 100; // rows made between two frames
const tree = $("tree");
/** @type {WeakMap<Element, Entry>} */
const entries = new WeakMap();

export const rows = () => /** @type {HTMLElement[]} */ ([...tree.children]);

/** @param {Element} row */
export const entryOf = (row) => /** @type {Entry} */ (entries.get(row));

/** @param {Entry[]} wanted @param {AbortSignal} signal */
export async function showRows(wanted, signal) {
  const byId = new Map(rows().map((row) => [entryOf(row).branch.id, row]));
  const missing = wanted.filter(({ branch }) => !byId.has(branch.id));
  for (const entry of wanted) {
    const row = byId.get(entry.branch.id);
    if (row) draw(row, entry);
  }
  do {
    for (const entry of missing.splice(0, BATCH)) {
      const row = el("div.row", { role: "treeitem", tabIndex: -1 });
      draw(row, entry);
      byId.set(entry.branch.id, row);
    }
    keepingFocus(() =>
      arrange(
        tree,
        wanted.flatMap(({ branch }) => byId.get(branch.id) ?? []),
      ),
    );
    if (missing.length) await pause(0, signal);
  } while (missing.length);
}

/** If the row that has the keyboard goes, the one in its place gets it. @param {() => void} change */
function keepingFocus(change) {
  const place = rows().findIndex((row) => row.contains(document.activeElement));
  const focused = rows()[place];
  change();
  if (focused && !tree.contains(document.activeElement)) {
    focusRow(focused.isConnected ? focused : (rows()[place] ?? rows().at(-1)));
  }
  if (!tree.querySelector("[tabindex='0']")) tree.firstElementChild?.setAttribute("tabindex", "0");
}

/** @param {Element | null | undefined} row */
export function focusRow(row) {
  if (!(row instanceof HTMLElement)) return;
  for (const other of all(tree, "[tabindex='0']")) other.tabIndex = -1;
  row.tabIndex = 0;
  row.focus();
}

/** @param {HTMLElement} row @param {Entry} entry */
function draw(row, entry) {
  const { branch, level, isOpen } = entry;
  const before = entries.get(row);
  entries.set(row, entry);
  row.ariaExpanded = branch.children ? String(isOpen) : null;
  if (before?.branch === branch && before.level === level) return;
  const box = branch.section && checkbox(branch.section);
  if (box) box.tabIndex = -1;
  const label = el("span.label", {}, `${branch.label} `);
  fill(
    row,
    el("span.twisty"),
    box,
    label,
    branch.remark && el("span.place", {}, `${branch.remark} `),
    tokens(branch.tokens),
  );
  row.className = `row ${branch.kind}`;
  row.title = branch.id;
  row.ariaLabel = [branch.label, branch.remark, `${shortNumber(branch.tokens)} tokens`]
    .filter(Boolean)
    .join(", ");
  row.ariaLevel = String(level);
  row.ariaChecked = box ? checkedState(box) : null;
  row.style.setProperty("--level", String(level - 1));
  paint(row);
}

/** @param {HTMLElement} row */
export function paint(row) {
  const { id, section } = entryOf(row).branch;
  row.ariaCurrent = id === state.reading ? "location" : null;
  row.classList.toggle("has-picks", !section && state.picks.some(({ ref }) => ref.startsWith(id)));
}
