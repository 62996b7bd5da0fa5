// The reading pane. The address's fragment is the ref that it shows, so Back and Forward work.

/** @import {Child} from "../base/dom.js" */
/** @import {Named, Stretch} from "../base/types.js" */
/** @import {Mark} from "../frame/history.js" */
import { call } from "../base/api.js";
import { $, all, around, el, empty, fill, keyed, prose, tokens } from "../base/dom.js";
import { failure, notes } from "../base/messages.js";
import { generationOf, titleOf } from "../base/refs.js";
import { update, watch } from "../base/state.js";
import { newestOnly } from "../base/tasks.js";
import { dotted } from "../base/words.js";
import { fragmentOf, notePlace, place, refIn } from "../frame/history.js";
import { showPane } from "../frame/views.js";
import { checkbox } from "../picks/checkboxes.js";
import { markIn, scrollTo } from "./marks.js";

const pane = $("page");
/** Of the text in the pane. Null while the pane is not what the address says. @type {string | null} */
let shownGeneration = null;
/** Where Escape takes the keyboard. @type {Element | null} */
let cameFrom = null;

/** @param {MouseEvent} event */
const isPlainClick = (event) => !(event.ctrlKey || event.metaKey || event.shiftKey);

function noteScroll() {
  if (shownGeneration !== null) notePlace({ scroll: pane.scrollTop });
}

/**
 * @param {string} ref
 * @param {Mark} [mark]
 * @param {boolean} [takesFocus]
 */
export function read(ref, mark = {}, takesFocus = true) {
  noteScroll();
  const isThere =
    location.hash === fragmentOf(ref) && place().pane === "page" && place().mark?.line === mark.line;
  history[isThere ? "replaceState" : "pushState"]({ mark }, "", fragmentOf(ref));
  if (takesFocus && !pane.contains(document.activeElement)) cameFrom = document.activeElement;
  showPane("page");
  if (takesFocus) pane.focus({ preventScroll: true });
  showAddress();
}

/**
 * @param {"a" | `a.${string}`} selector
 * @param {{ref: string} & Mark} target
 * @param {Child[]} children
 */
export function link(selector, { ref, line, lines, quote }, ...children) {
  const mark = { line, lines, quote, generation: generationOf(ref) };
  /** @param {MouseEvent} event */
  const onclick = (event) => {
    if (!isPlainClick(event)) return;
    event.preventDefault();
    read(ref, mark);
  };
  return keyed(`read ${ref}`, el(selector, { href: fragmentOf(ref), onclick }, ...children));
}

const show = newestOnly(
  async (signal, /** @type {string} */ ref) => {
    const { mark = {}, scroll } = place();
    /** After an edit, a passage's lines would mean other text. @param {string | undefined} generation */
    const linesIn = (generation) => (mark.generation === generation ? mark.lines : undefined);
    /** @type {string[]} */
    const told = [];
    const line = mark.line ?? linesIn(generationOf(ref))?.[0];
    const stretch = await call("read", { ref, line, quote: mark.quote }, { signal, notes: told });
    const drawn = draw(stretch, told);
    const number = stretch.sections.findIndex((section) => section.ref === ref);
    const sectionLines = ref.includes("#") && number >= 0 ? stretch.sections[number].lines : [1, Infinity];
    const marked = mark.line
      ? []
      : markIn(drawn[number], sectionLines, { ...mark, lines: linesIn(stretch.generation) });
    if (scroll === undefined) scrollTo(drawn[number], marked);
    else pane.scrollTop = scroll;
    shownGeneration = stretch.generation;
    update({ reading: ref });
  },
  (error) => {
    fill($("page-bar"));
    fill(pane, failure(error, showAddress));
  },
);

/** Gives each section's element. @param {Stretch} stretch @param {string[]} told */
function draw({ page, version, sections, earlier, later }, told) {
  const source =
    /^https?:/.test(page.url) && el("a", { href: page.url, target: "_blank", rel: "noreferrer" }, "Source");
  const name = el("span.label", { title: page.ref }, dotted(version, page.ref));
  fill($("page-bar"), checkbox(page), name, tokens(page.tokens), source);
  /** @param {string} way @param {Named & {line: number} | null} to */
  const more = (way, to) =>
    to && link("a.more", { ref: to.ref, line: to.line }, `${way} on this page: ${titleOf(to)}`);
  const drawn = sections.map(drawSection);
  fill(pane, notes(told), more("Earlier", earlier), drawn, more("Further", later));
  return drawn;
}

/** @param {Stretch["sections"][number]} section */
function drawSection(section) {
  const body = prose(section.html);
  if (!section.headings.length) return el("section", {}, body);
  // The server's HTML opens with the heading as written, attributes and all; this one is its plain title.
  if (!section.is_continued) all(body, "h1, h2, h3, h4, h5, h6")[0]?.remove();
  const title = document.createElement(`h${Math.min(section.headings.length, 6)}`);
  title.append(titleOf(section), section.is_continued ? " (continued)" : "");
  return el("section", {}, el("div.heading", {}, checkbox(section), title, tokens(section.tokens)), body);
}

function showAddress() {
  shownGeneration = null;
  if (location.hash) return show(refIn(location.hash));
  show.cancel();
  update({ reading: "" });
  fill($("page-bar"));
  fill(pane, empty("Nothing open", "Choose a page in the tree, or a hit, to read it here."));
}

function keepCurrent() {
  if (shownGeneration === generationOf(refIn(location.hash))) return;
  noteScroll();
  showAddress();
}

/** @param {MouseEvent} event */
function followOwnLink(event) {
  const target = around(event, ".prose a[href^='#']");
  if (!(target instanceof HTMLAnchorElement) || event.defaultPrevented || !isPlainClick(event)) return;
  event.preventDefault();
  read(refIn(target.hash));
}

/** @param {KeyboardEvent} event */
function returnKeyboard({ key }) {
  if (key !== "Escape" || !(cameFrom instanceof HTMLElement)) return;
  showPane(cameFrom.closest("#contents") ? "contents" : "results");
  cameFrom.focus();
}

export function startReader() {
  document.addEventListener("click", followOwnLink);
  pane.addEventListener("keydown", returnKeyboard);
  pane.addEventListener("scrollend", noteScroll);
  addEventListener("popstate", () => {
    showPane(place().pane ?? "page");
    showAddress();
  });
  watch(["shelfState", "recoveries"], keepCurrent);
}
