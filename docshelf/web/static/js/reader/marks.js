// Marking a passage or a quote in the reading pane, and scrolling to it.

/** @import {Mark} from "../frame/history.js" */
import { $, all } from "../base/dom.js";

const pane = $("page");

/** What a passage's Markdown and its HTML have in common. @param {string} text */
const letters = (text) => text.replace(/\]\([^)\s]*\)|[^\p{L}\p{N}]/gu, "");

/** @param {number[]} lines */
function blocksWithin([start, end]) {
  return all(pane, "[data-lines]").filter((block) => {
    const [first, last] = (block.dataset.lines ?? "").split("-").map(Number);
    return first <= end && last >= start && !block.querySelector("[data-lines]");
  });
}

/** @param {HTMLElement[]} blocks @param {string} quote */
function quoting(blocks, quote) {
  const wanted = letters(quote);
  const texts = new Map(blocks.map((block) => [block, letters(block.textContent)]));
  /** @param {(text: string) => boolean} test */
  const those = (test) =>
    blocks.filter((block) => wanted && texts.get(block) && test(texts.get(block) ?? ""));
  const holding = those((text) => text.includes(wanted));
  return holding.length ? holding : those((text) => wanted.includes(text));
}

/**
 * Marks the passage, or else the quote, or else the section's heading.
 * @param {HTMLElement | undefined} section
 * @param {number[]} sectionLines With its subsections.
 * @param {Mark} mark
 */
export function markIn(section, sectionLines, { lines, quote }) {
  let blocks = lines ? blocksWithin(lines) : [];
  if (quote !== undefined) {
    const quoted = quoting(blocksWithin(sectionLines), quote);
    blocks =
      quoted.length || !section
        ? quoted
        : blocksWithin(sectionLines).filter((each) => section.contains(each));
  }
  const heading = section ? all(section, ".heading") : [];
  const marked = blocks.length ? blocks.map((block) => block.closest("pre") ?? block) : heading;
  for (const block of marked) block.classList.add("marked");
  return marked;
}

/** With its heading in view too, if both fit. @param {HTMLElement | undefined} section @param {HTMLElement[]} marked */
export function scrollTo(section, marked) {
  /** @param {Element | undefined} element */
  const isBelow = (element) =>
    element && element.getBoundingClientRect().bottom > pane.getBoundingClientRect().bottom;
  pane.scrollTop = 0;
  if (marked[0]?.matches(".heading") || isBelow(marked.at(-1))) section?.scrollIntoView();
  if (isBelow(marked[0])) marked[0].scrollIntoView();
}
