// The tree of libraries, folders, pages and sections, as a flat list of rows.

import { newestOnly, pause } from "./api.js";
import { libraryNode, pageNode } from "./branches.js";
import { $, el, fill, number, toast, tokens } from "./dom.js";
import { checkbox, checkedState } from "./picks.js";
import { read } from "./reader.js";
import { state, watch } from "./state.js";

const MOST_MATCHES = 200;
const BATCH = 100; // rows drawn between two frames
const tree = $("tree");
const nodes = new WeakMap();
const opened = new Map(); // what the user chose, by a node's id
let libraries = [];

const levelOf = (row) => Number(row?.ariaLevel ?? 0);
const rowAt = ({ target }) => target.closest("[role=treeitem]");

function rowFor(node, level) {
  const box = node.section && checkbox(node.section);
  const row = el(
    `div.row.${node.kind}`,
    { role: "treeitem", tabIndex: -1, ariaLevel: level, ariaLabel: node.label, title: node.id },
    el("span.twisty"),
    box,
    el("span.label", {}, el("bdi", {}, node.label)),
    tokens(node.tokens),
  );
  row.style.setProperty("--level", level - 1);
  if (node.children) row.ariaExpanded = false;
  if (box) {
    box.tabIndex = -1;
    row.ariaChecked = checkedState(box);
  }
  nodes.set(row, node);
  return paint(row);
}

function paint(row) {
  const { id, section } = nodes.get(row);
  row.ariaCurrent = id === state.reading ? "location" : null;
  row.classList.toggle("has-picks", !section && state.picks.some(({ ref }) => ref.startsWith(id)));
  return row;
}

function reopen(rows) {
  for (const row of rows) {
    const node = nodes.get(row);
    if (opened.get(node.id) ?? node.startsOpen) expand(row);
  }
}

async function expand(row) {
  if (row.ariaExpanded !== "false") return;
  const node = nodes.get(row);
  const attempt = (row.attempt = Symbol());
  const wanted = () => row.attempt === attempt && row.isConnected;
  opened.set(node.id, (row.ariaExpanded = true));
  try {
    const children = await node.children();
    for (let done = 0; done < children.length && wanted(); done += BATCH) {
      const rows = children.slice(done, done + BATCH).map((child) => rowFor(child, levelOf(row) + 1));
      (descendants(row).at(-1) ?? row).after(...rows);
      reopen(rows);
      await new Promise((resolve) => setTimeout(resolve));
    }
  } catch (error) {
    collapse(row);
    toast(error.message);
  }
}

function descendants(row) {
  const found = [];
  const level = levelOf(row);
  for (let next = row.nextSibling; levelOf(next) > level; next = next.nextSibling) found.push(next);
  return found;
}

function collapse(row) {
  row.attempt = null;
  opened.set(nodes.get(row).id, (row.ariaExpanded = false));
  for (const inner of descendants(row)) inner.remove();
}

function focus(row) {
  if (row?.role !== "treeitem") return;
  for (const other of tree.querySelectorAll("[tabindex='0']")) other.tabIndex = -1;
  row.tabIndex = 0;
  row.focus();
}

export const focusTree = () => focus(tree.querySelector("[tabindex='0']") ?? tree.firstChild);

function parentOf(row) {
  let above = row;
  while (above && levelOf(above) >= levelOf(row)) above = above.previousSibling;
  return above;
}

const toggle = (row) => (row.ariaExpanded === "true" ? collapse(row) : expand(row));

function activate(row) {
  const { section } = nodes.get(row);
  if (!section) return toggle(row);
  expand(row);
  read(section.ref);
}

const KEYS = {
  ArrowDown: (row) => focus(row.nextSibling),
  ArrowUp: (row) => focus(row.previousSibling),
  ArrowRight: (row) => (row.ariaExpanded === "false" ? expand(row) : focus(descendants(row)[0])),
  ArrowLeft: (row) => (row.ariaExpanded === "true" ? collapse(row) : focus(parentOf(row))),
  Home: () => focus(tree.firstChild),
  End: () => focus([...tree.querySelectorAll(".row")].at(-1)),
  Enter: activate,
  " ": (row) => (nodes.get(row).section ? row.querySelector("input").click() : toggle(row)),
};

function show(top, message) {
  const rows = top.map((node) => rowFor(node, 1));
  fill(tree, rows, message && el("p.hint", {}, message));
  if (rows.length) rows[0].tabIndex = 0;
  reopen(rows);
}

const draw = newestOnly(async (signal) => {
  const words = $("filter").value.toLowerCase().split(/\s+/).filter(Boolean);
  if (!words.length) return show(libraries);
  const pages = (await Promise.all(libraries.map((library) => library.pages()))).flat();
  await pause(60, signal);
  const matches = pages.filter(({ ref }) => words.every((word) => ref.toLowerCase().includes(word)));
  const more = matches.length - MOST_MATCHES;
  show(
    matches.slice(0, MOST_MATCHES).map((page) => pageNode(page, page.page.split("/").slice(-2).join("/"))),
    matches.length ? more > 0 && `And ${number(more)} more. Type more of the name.` : "No page has that in its name.",
  );
});

export function startTree() {
  tree.onclick = (event) => {
    const row = rowAt(event);
    focus(row);
    if (!row || event.target.matches("input")) return;
    if (event.target.matches(".twisty")) toggle(row);
    else activate(row);
  };
  tree.onkeydown = (event) => {
    if (!KEYS[event.key] || event.ctrlKey || event.metaKey || event.altKey || event.shiftKey) return;
    event.preventDefault();
    KEYS[event.key](rowAt(event));
  };
  $("filter").oninput = () => draw();
  $("filter").onkeydown = ({ key }) => key === "ArrowDown" && focusTree();
  watch(["libraries"], () => {
    libraries = state.libraries.map((library) => ({ ...libraryNode(library), startsOpen: state.libraries.length === 1 }));
    draw();
  });
  watch(["picks", "reading"], () => tree.querySelectorAll(".row").forEach(paint));
}
