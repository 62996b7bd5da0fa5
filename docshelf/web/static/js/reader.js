// The reading pane. The address's fragment is the ref that it shows, so Back and Forward work.

import { call, newestOnly } from "./api.js";
import { $, el, empty, failure, fill, tokens } from "./dom.js";
import { checkbox } from "./picks.js";
import { titleOf, update } from "./state.js";
import { showPane } from "./views.js";

const fragmentOf = (ref) => `#${encodeURIComponent(ref).replaceAll("%2F", "/")}`;
const letters = (text) => text.replace(/[^\p{L}\p{N}]+/gu, "");
const isPlainClick = (event) => !(event.ctrlKey || event.metaKey || event.shiftKey);

/** Opens a ref. `mark` may give the `lines` of a passage, and a `quote` from it. */
export function read(ref, mark = {}) {
  if (location.hash !== fragmentOf(ref)) history.pushState(null, "", fragmentOf(ref));
  return show(ref, mark);
}

export function link(selector, { ref, lines, quote }, ...children) {
  const onclick = (event) => {
    if (!isPlainClick(event)) return;
    event.preventDefault();
    read(ref, { lines, quote });
  };
  return el(selector, { href: fragmentOf(ref), onclick }, ...children);
}

const show = newestOnly(
  async (signal, ref, mark = {}) => {
    const { page, version, sections, earlier, later } = await call("read", { ref }, { signal });
    const onWeb = /^https?:/.test(page.url);
    fill(
      $("page-bar"),
      checkbox(page),
      el("span.label", { title: page.ref }, version ? `${version} · ${page.ref}` : page.ref),
      tokens(page.tokens),
      onWeb && el("a", { href: page.url, target: "_blank", rel: "noopener noreferrer" }, "Source"),
    );
    const drawn = sections.map(drawSection);
    fill(
      $("page"),
      earlier && link("a.more", { ref: earlier.ref }, `Earlier on this page: ${titleOf(earlier)}`),
      drawn,
      later && link("a.more", { ref: later.ref }, `Further on this page: ${titleOf(later)}`),
    );
    update({ reading: ref });
    showPane("page");
    reveal(ref === page.ref ? null : drawn[sections.findIndex((section) => section.ref === ref)], mark);
  },
  (error) => {
    fill($("page-bar"));
    fill($("page"), failure(error));
    showPane("page");
  },
);

function drawSection(section) {
  const depth = Math.min(section.headings.length, 6);
  // The server's HTML opens with the heading as written, attributes and all; this one is its plain title.
  const body = el("div", { innerHTML: section.html });
  if (!depth) return el("section", {}, body);
  body.querySelector("h1, h2, h3, h4, h5, h6")?.remove();
  const heading = el(`h${depth}`, {}, titleOf(section));
  return el("section", {}, el("div.heading", {}, checkbox(section), heading, tokens(section.tokens)), body);
}

function reveal(section, { lines, quote }) {
  const within = [...$("page").querySelectorAll("[data-lines]")].filter((block) => {
    const [first, last] = block.dataset.lines.split("-").map(Number);
    return lines && first <= lines[1] && last >= lines[0] && !block.querySelector("[data-lines]");
  });
  const wanted = letters(quote ?? "");
  const quoted = within.filter((block) => {
    const text = letters(block.textContent);
    return wanted && text && (text.includes(wanted) || wanted.includes(text));
  });
  const marked = (quoted.length ? quoted : within).map((block) => block.closest("pre") ?? block);
  for (const block of marked) block.classList.add("marked");
  $("page").scrollTop = 0;
  const isBelow = (element) => element?.getBoundingClientRect().bottom > $("page").getBoundingClientRect().bottom;
  if (!marked.length || isBelow(marked.at(-1))) section?.scrollIntoView();
  if (isBelow(marked[0])) marked[0].scrollIntoView();
}

function refIn(fragment) {
  try {
    return decodeURIComponent(fragment.slice(1));
  } catch {
    return fragment.slice(1);
  }
}

function showAddress() {
  if (location.hash) return show(refIn(location.hash));
  show.cancel();
  update({ reading: "" });
  fill($("page-bar"));
  fill($("page"), empty("Nothing open", "Choose a page in the tree, or a hit, to read it here."));
}

export function startReader() {
  $("page").onclick = (event) => {
    const target = event.target.closest("a[href^='#']");
    if (!target || event.defaultPrevented || !isPlainClick(event)) return;
    event.preventDefault();
    read(refIn(target.hash));
  };
  addEventListener("popstate", showAddress);
  showAddress();
}
