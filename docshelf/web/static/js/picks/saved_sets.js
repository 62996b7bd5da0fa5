// Saving, loading and removing sets of picks.

/** @import {SavedSet} from "../base/types.js" */
import { call } from "../base/api.js";
import { attempt, confirmed, onSubmit, open } from "../base/dialogs.js";
import { $, button, byId, el, fill } from "../base/dom.js";
import { notify, toast } from "../base/messages.js";
import { request, state, watch } from "../base/state.js";
import { counted } from "../base/words.js";
import { loadOverview } from "../frame/connection.js";
import { choose } from "./picks.js";

const saveDialog = byId("save-dialog", HTMLDialogElement);
const savedDialog = byId("saved-dialog", HTMLDialogElement);
const questionField = byId("set-question", HTMLInputElement);

async function save() {
  const name = byId("set-name", HTMLInputElement).value.trim().replace(/^@/, "");
  const { saved: sets } = await call("overview");
  const old = sets.find((saved) => saved.name.toLowerCase() === name.toLowerCase());
  const loss = old && `It holds ${counted(old.refs.length, "section")} now.`;
  if (loss && !(await confirmed(`Replace @${old.name}?`, loss, "Replace"))) return;
  const { picks } = request();
  const gone = state.picks.length - picks.length;
  await call("save_picks", { name, picks, question: questionField.value });
  saveDialog.close();
  toast(`Saved as @${name}${gone ? `, without the ${counted(gone, "pick")} that the docs have lost` : ""}.`);
  await loadOverview();
}

/** @param {SavedSet} saved */
async function load({ name, question }) {
  const { picks, notes } = await call("load_picks", { name });
  if (!picks.length)
    throw new Error(`Nothing of @${name} is on the shelf, so your picks stay. ${notes.join(" ")}`);
  savedDialog.close();
  choose(question ? { picks, question } : { picks }, `Loaded @${name}.`);
  if (notes.length) notify(notes.join(" "));
}

/** @param {SavedSet} saved */
async function remove({ name, project }) {
  const place = project ? "docshelf.toml" : "the shelf";
  if (!(await confirmed(`Remove @${name}?`, `The set is deleted from ${place}.`, "Remove"))) return;
  await call("remove_picks", { name });
  await loadOverview();
}

/** @param {SavedSet} saved */
function row(saved) {
  const { name, question, refs } = saved;
  const about = el("span.place", {}, question || counted(refs.length, "section"));
  return el(
    "li",
    {},
    el("span.label", {}, el("strong", {}, `@${name}`), about),
    button("Load", () => attempt(savedDialog, () => load(saved)), { ariaLabel: `Load ${name}` }),
    !state.isReadOnly &&
      button("Remove", () => attempt(savedDialog, () => remove(saved)), {
        ariaLabel: `Remove ${name}`,
        className: "quiet",
      }),
  );
}

export function startSavedSets() {
  $("show-save").onclick = () => {
    questionField.value = state.question;
    open(saveDialog);
  };
  onSubmit(byId("save-form", HTMLFormElement), () => attempt(saveDialog, save));
  $("show-saved").onclick = () => {
    open(savedDialog);
    loadOverview();
  };
  watch(["saved", "isReadOnly"], () => {
    fill($("saved"), state.saved.length ? state.saved.map(row) : el("li.hint", {}, "None yet."));
  });
}
