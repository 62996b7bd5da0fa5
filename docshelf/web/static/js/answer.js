// A streamed answer, whose citations open the passages they cite.

import { call, newestOnly } from "./api.js";
import { $, el, empty, failure, fill, notes, number } from "./dom.js";
import { link } from "./reader.js";
import { request } from "./state.js";
import { showView } from "./views.js";

const view = $("answer-view");

/** The answer's text, sources, notes and cost. */
export function drawAnswer(answer, html, passages) {
  const cited = answer.citations.map(({ ref, quote, version }) => {
    const holding = passages.filter((each) => each.ref === ref && each.text.includes(quote));
    // With no quote, nothing tells which of a section's passages was meant.
    const lines = quote || holding.length === 1 ? holding[0]?.lines : undefined;
    return { ref, quote, lines, place: version ? `${ref} (version ${version})` : ref };
  });
  const text = el("div.prose", { innerHTML: html });
  linkMarkers(text, cited);
  const sources = cited.map((citation, position) =>
    el(
      "li",
      {},
      link(
        "a",
        citation,
        el("span.citation", {}, String(position + 1)),
        el("span.place", { title: citation.place }, citation.place),
        !answer.quotations && citation.quote && el("q.snippet", {}, citation.quote),
      ),
    ),
  );
  const { input, output, cache_read: read, cache_write: written } = answer.usage;
  const time = "seconds" in answer ? ` · ${answer.seconds} s` : "";
  const cost = `${answer.model} · ${number(input + read + written)} tokens in, ${number(output)} out${time}`;
  const hint = [answer.versions.length && `Docs: ${answer.versions.join(", ")}`, answer.model && cost].filter(Boolean);
  return [...notes(answer.notes), text, el("ol.sources", {}, sources), el("p.hint", {}, hint.join(" · "))];
}

function linkMarkers(text, cited) {
  const walker = document.createTreeWalker(text, NodeFilter.SHOW_TEXT);
  const found = [];
  while (walker.nextNode()) found.push(walker.currentNode);
  for (const node of found.filter((each) => !each.parentElement.closest("code, a"))) {
    // A run of markers always follows white space. Other brackets are subscripts.
    const pieces = node.data.split(/(?<=(?:^|\s)(?:\[\d+\])*)\[(\d+)\]/).map((piece, position, all) => {
      if (position % 2 === 0) return piece.replace(/ $/, position < all.length - 1 ? "\u00a0" : " ");
      const citation = cited[piece - 1];
      if (!citation) return `[${piece}]`;
      const title = citation.quote || citation.place;
      return Object.assign(link("a.citation", citation, piece), { title, ariaLabel: `Source ${piece}` });
    });
    node.replaceWith(...pieces);
  }
}

function endEarly(reason) {
  view.querySelector(".working")?.replaceWith(reason);
}

export const ask = newestOnly(
  async (signal) => {
    const asked = request();
    const heading = el("h2", {}, asked.question);
    const looked = el("div.steps");
    const text = el("div.prose");
    const stop = () => {
      ask.cancel();
      endEarly(el("p.note", {}, "Stopped. This answer is incomplete."));
    };
    fill(view, heading, looked, text, el("p.working", { role: "status" }, "Answering… ", el("button", { onclick: stop }, "Stop")));
    showView("answer");
    const showSteps = (steps) => fill(looked, steps.map((step) => el("p.hint", {}, step)));
    const onProgress = ({ html, steps }) => {
      showSteps(steps);
      text.innerHTML = html;
    };
    const { answer, html, steps } = await call("ask", asked, { signal, onProgress });
    showSteps(steps);
    fill(view, heading, looked, drawAnswer(answer, html, answer.context.passages));
  },
  (error) => endEarly(failure(error)),
);

export function startAnswer() {
  fill(view, empty("No answer yet", "Type a question and choose Ask. Each citation opens the passage that it rests on."));
}
