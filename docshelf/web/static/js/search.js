// Search as you type.

import { call, newestOnly, pause } from "./api.js";
import { $, el, empty, failure, fill, notes } from "./dom.js";
import { checkbox } from "./picks.js";
import { link } from "./reader.js";
import { pageOf, request, state, titleOf, watch } from "./state.js";

const HITS = 20;
const TYPING_MS = 60;
const SNIPPET_LENGTH = 240;
const COMMON = /^(the|and|for|are|can|how|why|not|you|that|this|what|when|where|which|with|does|from|into|have)$/i;
const view = $("search-view");

/** A passage as a row: its checkbox, its place, and whatever else is given. */
export function passageRow(passage, ...details) {
  const title = el("strong", { title: passage.headings.join(" › ") }, passage.headings.slice(-2).join(" › ") || titleOf(passage));
  // The version comes first, since a long path is cut short.
  const place = el("span.place", { title: passage.ref }, [passage.version, pageOf(passage.ref)].filter(Boolean).join(" · "));
  const stale = passage.stale && el("span.badge.stale", { title: "Its file has been edited since." }, "stale");
  return el("li.hit", {}, checkbox(passage), link("a", passage, title, place, stale, ...details));
}

export function snippet(text, question = "") {
  const words = (question.match(/[\p{L}\p{N}_]{3,40}/gu) ?? []).filter((word) => !COMMON.test(word)).slice(0, 30);
  const plain = text.replace(/^#+ .*|^ *(```|~~~).*|`|\*\*/gm, "").replace(/\s+/g, " ").trim();
  if (!words.length) return el("span.snippet", {}, plain.slice(0, SNIPPET_LENGTH));
  const pattern = new RegExp(`(?<![a-z])((?:${words.join("|")})[a-z]{0,4})(?![a-z])`, "iu");
  const start = plain.search(pattern) > SNIPPET_LENGTH / 2 ? plain.lastIndexOf(" ", plain.search(pattern) - 40) + 1 : 0;
  const pieces = ((start ? "… " : "") + plain.slice(start, start + SNIPPET_LENGTH)).split(pattern);
  return el("span.snippet", {}, pieces.map((piece, position) => (position % 2 ? el("mark", {}, piece) : piece)));
}

const search = newestOnly(
  async (signal) => {
    const { question, library } = request();
    if (!state.libraries.length) {
      const add = el("button.primary", { onclick: () => $("show-add").click() }, "Add your first library");
      return fill(view, empty("The shelf is empty", "Add a package, a docs site or a folder.", el("br"), add));
    }
    if (!question) {
      return fill(view, empty("Pick, search, compare", "Tick the sections that matter, and type a question. Search fills the rest of the budget."));
    }
    await pause(TYPING_MS, signal);
    const told = [];
    const hits = await call("search", { question, library, limit: HITS }, { signal, onNote: (note) => told.push(note) });
    const rows = hits.map((hit) => passageRow(hit, snippet(hit.text, question)));
    fill(view, notes(told), hits.length ? el("ol", {}, rows) : empty("Nothing matches", "Try other words."));
    view.scrollTop = 0;
  },
  (error) => fill(view, failure(error)),
);

export const firstHit = () => view.querySelector(".hit a");

export async function readBestHit() {
  await search();
  firstHit()?.click();
}

function moveOrPick(event) {
  const row = event.target.closest(".hit");
  const steps = {
    ArrowDown: () => row.nextSibling?.querySelector("a").focus(),
    ArrowUp: () => (row.previousSibling?.querySelector("a") ?? $("question")).focus(),
    " ": () => row.querySelector("input").click(),
  };
  if (!row || !steps[event.key] || (event.key === " " && event.target.matches("input"))) return;
  event.preventDefault();
  steps[event.key]();
}

export function startSearch() {
  $("results").onkeydown = moveOrPick;
  watch(["question", "library", "libraries"], search);
}
