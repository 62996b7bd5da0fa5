// The tree's data. A node's children are fetched when it is first opened.

import { call } from "./api.js";
import { titleOf } from "./state.js";

const MOST_OPEN_SECTIONS = 60; // on a page with more, subsections start closed
const byName = new Intl.Collator("en", { numeric: true }).compare;

export function libraryNode({ name, version, label, tokens }) {
  const shown = `${name} ${version}`.trim();
  let listing;
  const pages = () =>
    (listing ??= call("pages", { library: label }).catch((error) => {
      listing = null;
      throw error;
    }));
  return { id: `${label}/`, kind: "library", label: shown, tokens, pages, children: async () => folder(`${label}/`, await pages(), 0) };
}

export function pageNode(page, label) {
  const children = async () => {
    const sections = await call("sections", { ref: page.ref });
    return sectionNodes(sections, 1, sections.length <= MOST_OPEN_SECTIONS);
  };
  return { id: page.ref, kind: "page", label, tokens: page.tokens, section: page, children };
}

function folder(id, pages, depth) {
  const groups = Map.groupBy(pages, ({ page }) => page.slice(depth).match(/^[^/]*\/?/)[0]);
  const nodes = [...groups].map(([name, inside]) => {
    if (!name.endsWith("/")) return pageNode(inside[0], name);
    const tokens = inside.reduce((sum, page) => sum + page.tokens, 0);
    const children = () => folder(id + name, inside, depth + name.length);
    return { id: id + name, kind: "folder", label: name.slice(0, -1), tokens, children };
  });
  return nodes.sort((a, b) => rank(a) - rank(b) || byName(a.label, b.label));
}

const rank = ({ kind, label }) => (kind === "folder" ? 1 : /^(readme|index)\./i.test(label) ? 0 : 2);

function sectionNodes(sections, depth, startsOpen) {
  const groups = [];
  for (const section of sections) {
    if (section.headings.length === depth) groups.push({ section, below: [] });
    else groups.at(-1).below.push(section);
  }
  return groups.map(({ section, below }) => ({
    id: section.ref,
    kind: "section",
    label: titleOf(section),
    tokens: section.tokens,
    section,
    startsOpen: startsOpen || groups.length === 1,
    children: below.length ? () => sectionNodes(below, depth + 1, startsOpen) : null,
  }));
}
