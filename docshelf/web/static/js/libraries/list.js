// The Libraries tab: what each library is, and what can be done with it.

/** @import {Library, LibraryDetails} from "../base/types.js" */
import { call } from "../base/api.js";
import { confirmed } from "../base/dialogs.js";
import { $, badge, button, el, fill } from "../base/dom.js";
import { failure, notify, toast } from "../base/messages.js";
import { state, watch } from "../base/state.js";
import { asError, newestOnly } from "../base/tasks.js";
import { age, counted, dotted, nameOf } from "../base/words.js";
import { loadOverview } from "../frame/connection.js";
import { emptyShelf, openAdd } from "./adding.js";
import { askChanges } from "./changes.js";
import { startJob } from "./jobs.js";

/** @param {Library} library */
async function remove(library) {
  const loss = `Its ${counted(library.pages, "page")} will be deleted from the shelf. ${library.source} stays as it is.`;
  if (!(await confirmed(`Remove ${nameOf(library)}?`, loss, "Remove"))) return;
  // With its version, it cannot mean another library if the shelf has changed meanwhile.
  const label = library.version ? `${library.name}@${library.version}` : library.name;
  try {
    await call("remove", { library: label });
    toast(`Removed ${nameOf(library)}.`);
  } catch (error) {
    notify(asError(error).message);
  }
  await loadOverview();
}

/** @param {Library} library @param {LibraryDetails} details */
function editOptions({ source, name, embedded: embed }, { options, embedder }) {
  const { include, exclude } = options;
  openAdd({ source, name, include, exclude, embedder, embed, follow: options.follow ? null : false });
}

/** Those that the server allows. @param {Library} library @param {LibraryDetails} details */
function controls(library, details) {
  const { label } = library;
  const mayWrite = !state.isReadOnly;
  const isOwner = mayWrite && !state.isRemote;
  const mayRefresh = isOwner || (mayWrite && /^(pypi|npm):/.test(library.source));
  /** @param {string} verb @param {() => unknown} action */
  const control = (verb, action) => button(verb, action, { ariaLabel: `${verb} ${label}` });
  return [
    mayRefresh && control("Refresh", () => startJob("refresh", { library: label })),
    mayWrite && !library.embedded && control("Embed", () => startJob("embed", { library: label })),
    control("Changes", () => askChanges(library)),
    isOwner && control("Options", () => editOptions(library, details)),
    isOwner && control("Remove", () => remove(library)),
  ];
}

/** @param {{library: Library, details: LibraryDetails}} entry */
function card({ library, details }) {
  const size = [counted(library.pages, "page"), counted(library.tokens, "token")];
  return el(
    "li.card",
    {},
    el("h2", {}, nameOf(library)),
    el("p.source", {}, library.source),
    el("p.hint", {}, dotted(...size, `refreshed ${age(library.refreshed)}`)),
    el(
      "p.badges",
      {},
      library.embedded
        ? badge("picked", "embedded")
        : badge("missed", "not embedded", "It is searched by keyword."),
      details.holds_only && badge("missed", `no guides, only ${details.holds_only}`),
    ),
    el("div.actions", {}, controls(library, details)),
  );
}

const draw = newestOnly(
  async (signal) => {
    if (state.view !== "libraries") return;
    const entries = await call("libraries", {}, { signal });
    fill($("libraries"), entries.length ? el("ol", {}, entries.map(card)) : emptyShelf());
  },
  (error) =>
    fill(
      $("libraries"),
      failure(error, () => draw()),
    ),
);

export function startLibraries() {
  watch(["view", "libraries", "isRemote", "isReadOnly", "recoveries"], draw);
}
