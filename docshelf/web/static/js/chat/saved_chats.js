// The list of saved chats.

/** @import {ChatTitle} from "../base/types.js" */
import { attempt, confirmed, open } from "../base/dialogs.js";
import { $, button, byId, el, fill } from "../base/dom.js";
import { age } from "../base/words.js";
import { choose } from "../picks/picks.js";
import { newChat, openChatId, switchTo } from "./chat.js";
import { chatStore } from "./stores.js";

const dialog = byId("chats-dialog", HTMLDialogElement);

/** @param {string} id */
async function resume(id) {
  const chat = await chatStore().open(id);
  dialog.close();
  switchTo(chat);
  if (chat.choice) choose(chat.choice, "The picks and budget are now this chat's.");
}

/** @param {ChatTitle} chat */
async function remove({ id, title }) {
  if (!(await confirmed("Remove this chat?", title, "Remove"))) return;
  await chatStore().remove?.(id);
  if (id === openChatId()) newChat();
  await list();
}

/** @param {ChatTitle} chat */
function row(chat) {
  const { id, title, updated } = chat;
  return el(
    "li",
    {},
    el("span.label", { title }, title),
    el("span.tokens", {}, age(updated)),
    button("Resume", () => attempt(dialog, () => resume(id)), { ariaLabel: `Resume ${title}` }),
    chatStore().remove &&
      button("Remove", () => attempt(dialog, () => remove(chat)), {
        ariaLabel: `Remove ${title}`,
        className: "quiet",
      }),
  );
}

async function list() {
  const chats = await chatStore().list();
  fill($("chats"), chats.length ? chats.map(row) : el("li.hint", {}, "None yet."));
}

export function startSavedChats() {
  $("show-chats").onclick = () => {
    fill($("chats-place"), chatStore().where);
    open(dialog);
    attempt(dialog, list);
  };
}
