// The columns of a comparison, and what they come to.

/** @import {Comparison, Passage, Side} from "../base/types.js" */
import { badge, el } from "../base/dom.js";
import { counted, dotted, number, percent } from "../base/words.js";
import { contextRow } from "../results/passages.js";

/** @param {Comparison} comparison */
export function verdict({ picks, extras, found }) {
  if (!picks.length) return "Tick the sections that you would choose, to see what search misses.";
  const missed = picks.filter((pick) => !pick.found_tokens).length;
  const misses = missed ? ` and missed ${missed} of ${counted(picks.length, "pick")}` : "";
  const [held, whole] = /** @type {const} */ (["found_tokens", "tokens"]).map((field) =>
    number(picks.reduce((sum, pick) => sum + pick[field], 0)),
  );
  return `Search found ${held} of the ${whole} tokens of picked text (${percent(found)})${misses}. It adds ${counted(extras.length, "section")}.`;
}

/** @param {Side} side @param {Passage} passage @param {Comparison} comparison */
function badgeFor(side, { ref }, { picks, extras }) {
  const pick = picks.find((each) => each.ref === ref);
  if (side.name === "picked" && pick) {
    const place = pick.rank ? `, rank ${pick.rank}` : "";
    return pick.found_tokens
      ? badge("picked", `${number(pick.found_tokens)} of ${number(pick.tokens)} found${place}`)
      : badge("missed", `missed${place}`);
  }
  if (side.name !== "searched" || !picks.length) return null;
  const extra = extras.find((each) => each.ref === ref);
  if (!extra) return badge("picked", "picked too");
  return badge("searched", extra.rank ? `not picked, rank ${extra.rank}` : "not picked");
}

/**
 * @param {Side} side
 * @param {number} budget
 * @param {string} remark
 * @param {(passage: Passage) => HTMLElement | null} [detail]
 */
export function column(side, budget, remark, detail) {
  const firsts = side.sections.flatMap((ref) => side.passages.find((each) => each.ref === ref) ?? []);
  const size = dotted(counted(firsts.length, "section"), `${number(side.tokens)} tokens`);
  return el(
    "section.side",
    { ariaLabel: side.name },
    el("h3", {}, side.name, el("span.tokens", {}, size)),
    el("progress", { value: side.tokens, max: budget, ariaLabel: "Budget used" }),
    el("p.hint", {}, remark),
    el(
      "ol",
      {},
      firsts.map((passage) => contextRow(passage, detail?.(passage))),
    ),
  );
}

/** @param {Side} side */
export const overlapOf = ({ overlap }) =>
  dotted(...Object.entries(overlap).map(([other, share]) => `${percent(share)} in ${other}`));

/** @param {Comparison} comparison */
export const columns = (comparison) =>
  comparison.sides.map((side) =>
    column(side, comparison.budget, overlapOf(side), (passage) => badgeFor(side, passage, comparison)),
  );
