// Adding a library, and saving, loading and removing picks.

import { call, newestOnly } from "./api.js";
import { $, counted, el, fill, notify, number, toast } from "./dom.js";
import { loadOverview, request, state, update, watch } from "./state.js";

const NAMED_PROBLEMS = 3;

function open(dialog, message = "") {
  dialog.querySelector(".error").textContent = message;
  if (!dialog.open) dialog.showModal();
}

/** Runs the task, and shows its failure in the dialog. */
const attempt = (dialog, task) => task().catch((error) => open(dialog, error.message));

function onSubmit(dialog, task) {
  const form = dialog.querySelector("form");
  form.onsubmit = (event) => {
    event.preventDefault();
    attempt(dialog, () => task(Object.fromEntries(new FormData(form))));
  };
}

function showAdding(adding) {
  $("adding").hidden = !adding;
  $("show-add").disabled = adding;
}

function showStep({ stage, done, total }) {
  const amount = total ? ` ${number(done)} of ${number(total)}` : done ? ` ${number(done)}` : "…";
  $("adding-stage").textContent = stage + amount;
  if (total) $("adding-progress").value = done / total;
  else $("adding-progress").removeAttribute("value");
}

const add = newestOnly(
  async (signal, source, name) => {
    showAdding(true);
    showStep({ stage: "Starting" });
    let searchable;
    const onProgress = (step) => {
      showStep(step);
      if (step.stage === "Embedding") searchable ??= loadOverview();
    };
    const { library, problems, notes } = await call("add", { source, name }, { signal, onProgress });
    showAdding(false);
    $("add-dialog").querySelector("form").reset();
    toast(`Added ${library.label}: ${counted(library.pages, "page")}.`);
    const named = problems.slice(0, NAMED_PROBLEMS).map(({ path, reason }) => `${path}: ${reason}`);
    const leftOut = named.length ? [`Left out ${counted(problems.length, "document")}. ${named.join(" ")}`] : [];
    [...notes, ...leftOut].forEach(notify);
    await loadOverview();
  },
  (error) => {
    showAdding(false);
    open($("add-dialog"), error.message);
  },
);

async function save({ set, question }) {
  const name = set.trim().replace(/^@/, "");
  const warning = `@${name} exists. Save again to replace it.`;
  const warned = $("save-dialog").querySelector(".error").textContent === warning;
  await loadOverview();
  if (!warned && state.saved.some((saved) => saved.name.toLowerCase() === name.toLowerCase())) throw new Error(warning);
  await call("save_picks", { name, picks: request().picks, question });
  $("save-dialog").close();
  toast(`Saved as @${name}.`);
  await loadOverview();
}

function savedRow({ name, question, refs, project }) {
  const dialog = $("saved-dialog");
  const load = async () => {
    const { picks, notes } = await call("load_picks", { name });
    update({ picks, question: question || state.question });
    dialog.close();
    notes.forEach(notify);
  };
  const remove = async () => {
    if (!confirm(`Remove @${name} from ${project ? "docshelf.toml" : "the shelf"}?`)) return;
    await call("remove_picks", { name });
    await loadOverview();
  };
  return el(
    "li",
    {},
    el("span.label", {}, el("strong", {}, `@${name}`), el("span.place", {}, question || counted(refs.length, "section"))),
    el("button", { ariaLabel: `Load ${name}`, onclick: () => attempt(dialog, load) }, "Load"),
    el("button.quiet", { ariaLabel: `Remove ${name}`, onclick: () => attempt(dialog, remove) }, "Remove"),
  );
}

export function startDialogs() {
  for (const button of document.querySelectorAll("[data-close]")) button.onclick = () => button.closest("dialog").close();
  $("show-keys").onclick = () => $("keys-dialog").showModal();

  $("show-add").onclick = () => open($("add-dialog"));
  onSubmit($("add-dialog"), async ({ source, library }) => {
    $("add-dialog").close();
    await add(source.trim(), library.trim() || null);
  });
  $("stop-adding").onclick = () => {
    add.cancel();
    showAdding(false);
    toast("Stopped. Adding it again goes on from here.");
  };

  $("show-save").onclick = () => {
    $("save-dialog").querySelector("[name=question]").value = state.question;
    open($("save-dialog"));
  };
  onSubmit($("save-dialog"), save);

  $("show-saved").onclick = () => {
    open($("saved-dialog"));
    attempt($("saved-dialog"), loadOverview);
  };
  watch(["saved"], () => fill($("saved"), state.saved.length ? state.saved.map(savedRow) : el("li.hint", {}, "None yet.")));
}
