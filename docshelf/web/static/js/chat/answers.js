// An answer, whose citations open the passages that they cite.

/** @import {Answer} from "../base/types.js" */
import { all, el, prose } from "../base/dom.js";
import { notes } from "../base/messages.js";
import { dotted, number } from "../base/words.js";
import { link } from "../reader/reader.js";

/** @typedef {Answer["citations"][number]} Citation */

/** @param {Citation} citation */
const placeOf = ({ ref, version }) => (version ? `${ref} (version ${version})` : ref);

/** The answer's text, sources, notes and cost. @param {Answer} answer @param {string} html */
export function drawAnswer(answer, html) {
  const text = prose(html);
  for (const marker of all(text, "cite")) {
    const shown = marker.textContent.slice(1, -1);
    const citation = answer.citations[Number(shown) - 1];
    const labels = { title: citation.quote || placeOf(citation), ariaLabel: `Source ${shown}` };
    const before = marker.previousSibling;
    if (before instanceof Text) before.data = before.data.replace(/ $/, "\u00a0"); // so that it starts no line
    marker.replaceWith(Object.assign(link("a.citation", citation, shown), labels));
  }
  const sources = answer.citations.map((citation, position) => {
    const quote = !answer.quotations && citation.quote && el("q.snippet", {}, citation.quote);
    const place = el("span.place", { title: placeOf(citation) }, placeOf(citation));
    return el("li", {}, link("a", citation, el("span.citation", {}, String(position + 1)), place, quote));
  });
  return [...notes(answer.notes), text, el("ol.sources", {}, sources), el("p.hint.cost", {}, costOf(answer))];
}

/** @param {Answer} answer */
function costOf({ usage, model, versions, seconds }) {
  const taken = usage.input + usage.cache_read + usage.cache_write;
  const cost =
    model && dotted(model, `${number(taken)} tokens in, ${number(usage.output)} out`, `${seconds} s`);
  return dotted(versions.length && `Docs: ${versions.join(", ")}`, cost);
}
