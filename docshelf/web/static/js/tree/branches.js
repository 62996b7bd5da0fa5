// The tree's data. A branch's children are fetched when it is first opened.

/** @import {Library, Page, Section, Sized} from "../base/types.js" */
import { call } from "../base/api.js";
import { labelOf, titleOf } from "../base/refs.js";
import { state } from "../base/state.js";
import { nameOf } from "../base/words.js";

/**
 * @typedef {object} Branch
 * @property {string} id A ref, or the start of several.
 * @property {"library" | "folder" | "page" | "section"} kind
 * @property {string} label
 * @property {string} [remark]
 * @property {number} tokens
 * @property {Sized} [section] What ticking it picks.
 * @property {boolean} [startsOpen]
 * @property {() => Promise<Branch[]>} [children]
 */

const MOST_OPEN_SECTIONS = 60; // on a page with more, subsections start closed
const byName = new Intl.Collator("en", { numeric: true }).compare;

/** By a library's label and generation, so that nothing outlives the text it came from. */
let known = /** @type {Map<string, Branch>} */ (new Map());

/** @param {() => Promise<Branch[]> | Branch[]} load */
function lazily(load) {
  /** @type {Promise<Branch[]> | undefined} */
  let loading;
  return () => {
    loading ??= Promise.resolve(load()).catch((error) => {
      loading = undefined;
      throw error;
    });
    return loading;
  };
}

export function libraryBranches() {
  const entries = state.libraries.map((library) => {
    const key = `${library.label} ${library.generation}`;
    return /** @type {const} */ ([key, known.get(key) ?? libraryBranch(library)]);
  });
  known = new Map(entries);
  return [...known.values()];
}

/** The pages that the filter found, under their libraries. @param {{page: Page, title: string}[]} matches */
export function matchBranches(matches) {
  const groups = Map.groupBy(matches, ({ page }) => labelOf(page.ref));
  return state.libraries.flatMap((library) => {
    const pages = groups.get(library.label)?.map(({ page, title }) => ({
      ...pageBranch(page, title || page.page),
      remark: title && page.page,
    }));
    return pages ? { ...libraryBranch(library), startsOpen: true, children: async () => pages } : [];
  });
}

/** @param {Library} library @returns {Branch} */
function libraryBranch(library) {
  const id = `${library.label}/`;
  return {
    id,
    kind: "library",
    label: nameOf(library),
    tokens: library.tokens,
    startsOpen: state.libraries.length === 1,
    children: lazily(async () => folderBranches(id, await call("pages", { library: library.label }), 0)),
  };
}

/** @param {Page} page @param {string} label @returns {Branch} */
function pageBranch(page, label) {
  const children = lazily(async () => {
    const sections = await call("sections", { ref: page.ref });
    return sectionBranches(sections, 1, sections.length <= MOST_OPEN_SECTIONS);
  });
  return { id: page.ref, kind: "page", label, tokens: page.tokens, section: page, children };
}

/**
 * @param {string} id
 * @param {Page[]} pages
 * @param {number} start The length of the folder's path.
 * @returns {Branch[]}
 */
function folderBranches(id, pages, start) {
  const groups = Map.groupBy(pages, ({ page }) => page.slice(start).replace(/\/.*/s, "/"));
  /** @type {Branch[]} */
  const branches = [...groups].map(([name, inside]) => {
    if (!name.endsWith("/")) return pageBranch(inside[0], name);
    const tokens = inside.reduce((sum, page) => sum + page.tokens, 0);
    const children = lazily(() => folderBranches(id + name, inside, start + name.length));
    return { id: id + name, kind: "folder", label: name.slice(0, -1), tokens, children };
  });
  return branches.sort((one, other) => rank(one) - rank(other) || byName(one.label, other.label));
}

/** @param {Branch} branch */
const rank = ({ kind, label }) => (kind === "folder" ? 1 : /^(readme|index)\./i.test(label) ? 0 : 2);

/**
 * @param {Section[]} sections
 * @param {number} depth
 * @param {boolean} startsOpen
 * @returns {Branch[]}
 */
function sectionBranches(sections, depth, startsOpen) {
  /** @type {{section: Section, below: Section[]}[]} */
  const groups = [];
  for (const section of sections) {
    if (section.headings.length === depth) groups.push({ section, below: [] });
    else groups.at(-1)?.below.push(section);
  }
  return groups.map(({ section, below }) => ({
    id: section.ref,
    kind: "section",
    label: titleOf(section),
    tokens: section.tokens,
    section,
    startsOpen: startsOpen || groups.length === 1,
    children: below.length ? lazily(() => sectionBranches(below, depth + 1, startsOpen)) : undefined,
  }));
}
