// The parts of a ref: library/page#anchor.

/** @import {Named} from "./types.js" */
import { state } from "./state.js";

/** @param {string} ref */
export const labelOf = (ref) => ref.split("/", 1)[0];

/** @param {string} ref */
export const pageOf = (ref) => ref.split("#", 1)[0];

/** @param {Named} section */
export const titleOf = ({ ref, headings }) => headings.at(-1) ?? pageOf(ref).replace(/.*\//, "");

/** @param {string} label @param {string} path */
export const pageRef = (label, path) => `${label}/${path.replaceAll("%23", "%2523").replaceAll("#", "%23")}`;

/** @param {string} ref */
export const generationOf = (ref) => state.libraries.find(({ label }) => label === labelOf(ref))?.generation;
