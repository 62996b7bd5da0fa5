// The form that adds a library, with the options that the command line has.

/** @import {Fields} from "./jobs.js" */
import { onSubmit, open } from "../base/dialogs.js";
import { $, button, byId, empty } from "../base/dom.js";
import { stepButtons } from "../base/messages.js";
import { state, watch } from "../base/state.js";
import { editor, startJob } from "./jobs.js";

const dialog = byId("add-dialog", HTMLDialogElement);
const form = byId("add-form", HTMLFormElement);
const source = byId("add-source", HTMLInputElement);
const name = byId("add-name", HTMLInputElement);
const include = byId("add-include", HTMLTextAreaElement);
const exclude = byId("add-exclude", HTMLTextAreaElement);
const follow = byId("add-follow", HTMLSelectElement);
const embedder = byId("add-embedder", HTMLInputElement);
const embed = byId("add-embed", HTMLInputElement);
const force = byId("add-force", HTMLInputElement);

/** What the form was opened with. Emptying one of these clears it; any other empty option stays as it was. */
let given = /** @type {Fields} */ ({});

/** With no fields, the form is as the user left it. @param {Fields} [fields] */
export function openAdd(fields) {
  if (fields) {
    given = fields;
    source.value = fields.source ?? "";
    name.value = fields.name ?? "";
    include.value = fields.include?.join("\n") ?? "";
    exclude.value = fields.exclude?.join("\n") ?? "";
    follow.value = String(fields.follow ?? "");
    embedder.value = fields.embedder ?? "";
    embed.checked = fields.embed ?? true;
    force.checked = fields.force ?? false;
    const hasOptions =
      [include, exclude, follow, embedder].some(({ value }) => value) || force.checked || !embed.checked;
    byId("add-options", HTMLDetailsElement).open = hasOptions || Boolean(fields.include);
  }
  open(dialog);
}

/** @param {HTMLTextAreaElement} field @param {unknown} wasGiven */
function globsIn(field, wasGiven) {
  const globs = field.value
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
  return globs.length || wasGiven ? globs : null;
}

/** @returns {Fields} */
function typedFields() {
  if (state.isRemote) return { source: source.value.trim() };
  const old = source.value === given.source ? given : {};
  return {
    source: source.value.trim(),
    name: name.value.trim() || null,
    include: globsIn(include, old.include),
    exclude: globsIn(exclude, old.exclude),
    follow: follow.value ? follow.value === "true" : null,
    embedder: embedder.value.trim() || (old.embedder ? "" : null),
    embed: embed.checked,
    force: force.checked,
  };
}

export function emptyShelf() {
  if (state.isReadOnly) return empty("The shelf is empty", "Ask whoever runs this server to add a library.");
  const add = button("Add your first library", () => openAdd(), { className: "primary" });
  return empty(
    "The shelf is empty",
    state.isRemote ? "Add a package." : "Add a package, a docs site or a folder.",
    add,
  );
}

export function startAdding() {
  editor.edit = openAdd;
  $("show-add").onclick = () => openAdd();
  onSubmit(form, () => {
    startJob("add", typedFields());
    dialog.close();
    form.reset();
    given = {};
  });
  stepButtons.set("add", () => button("Add a library", () => openAdd()));
  stepButtons.set("add_source", (step) =>
    button(`Add ${step.source}`, () => openAdd({ source: step.source })),
  );
  stepButtons.set("add_with_links", (step) =>
    button("Add with Follow links", () => openAdd({ source: step.source, name: step.name, follow: true })),
  );
  watch(["isRemote", "isReadOnly"], () => {
    $("show-add").hidden = state.isReadOnly;
    $("add-any").hidden = state.isRemote;
    $("add-packages").hidden = !state.isRemote;
  });
}
