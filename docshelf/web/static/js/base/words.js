// Numbers and times as a reader would say them.

const short = new Intl.NumberFormat("en", { notation: "compact" });
const relative = new Intl.RelativeTimeFormat("en");
/** @type {[Intl.RelativeTimeFormatUnit, number][]} */
const UNITS = [
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
];

export const number = new Intl.NumberFormat("en").format;

/** @param {number} count */
export const shortNumber = (count) => (count < 10_000 ? number(count) : short.format(count));

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} share */
export const percent = (share) => `${Math.round(100 * share)}%`;

/** @param {number} then Seconds since the epoch. */
export function age(then) {
  const seconds = Date.now() / 1000 - then;
  const found = UNITS.find(([, size]) => seconds >= size);
  return found ? relative.format(-Math.floor(seconds / found[1]), found[0]) : "just now";
}

/** @param {{name: string, version: string}} library */
export const nameOf = ({ name, version }) => `${name} ${version}`.trim();

/** Those that are not empty, on one line. @param {unknown[]} facts */
export const dotted = (...facts) => facts.filter(Boolean).join(" · ");
