// What each entry of the browser's history knows of the place that was left, so that Back returns to it.

/**
 * @typedef {object} Mark What to show of a section.
 * @property {number} [line] In a long page, any line of the stretch.
 * @property {number[]} [lines] A passage's first and last.
 * @property {string} [generation] Of the library whose lines those are.
 * @property {string} [quote] Empty for a citation of the whole section.
 */

/** @typedef {{pane?: string, scroll?: number, mark?: Mark}} Place */

/** @returns {Place} */
export const place = () => history.state ?? {};

/** @param {Place} facts */
export const notePlace = (facts) => history.replaceState({ ...place(), ...facts }, "");

/** @param {string} ref */
export const fragmentOf = (ref) => `#${encodeURIComponent(ref).replaceAll("%2F", "/")}`;

/** @param {string} fragment */
export function refIn(fragment) {
  try {
    return decodeURIComponent(fragment.slice(1));
  } catch {
    return fragment.slice(1);
  }
}
