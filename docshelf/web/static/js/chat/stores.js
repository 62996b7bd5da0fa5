// Where chats are kept: on the shelf, as those of `docshelf chat` are, or in this browser if the server keeps none.

/** @import {ChatReply, ChatTitle, Turn} from "../base/types.js" */
/** @import {Choice} from "../picks/picks.js" */
import { call } from "../base/api.js";
import { notify } from "../base/messages.js";
import { state } from "../base/state.js";
import { changeChat, deleteChat, storedChat, storedChats } from "./database.js";

/**
 * @typedef {object} Chat
 * @property {string} id Empty until it has a turn.
 * @property {Turn[]} turns
 * @property {Choice} [choice] What its last question went with.
 * @property {string} [memory] What a server that keeps nothing needs for the next question.
 */

/**
 * @typedef {object} ChatStore
 * @property {string} where
 * @property {() => Promise<ChatTitle[]>} list
 * @property {(id: string) => Promise<Chat>} open
 * @property {(chat: Chat) => Promise<object>} fields Those that make a question a follow-up.
 * @property {(chat: Chat, reply: ChatReply, choice: Choice) => Promise<Chat>} add
 * @property {(id: string) => Promise<unknown>} [remove]
 */

/** @type {ChatStore} */
const onShelf = {
  where: "These are on your shelf, with the chats that you had in a terminal.",
  list: () => call("chats"),
  async open(id) {
    const { turns, picks, budget, library } = await call("open_chat", { id });
    return { id, turns, choice: { picks, budget, library: library.length === 1 ? library[0] : "" } };
  },
  fields: async ({ id }) => ({ id }),
  async add({ turns }, { id, turn, earlier }) {
    const known = { id: id ?? "", turns: [...turns, turn] };
    // It may have been carried on elsewhere meanwhile.
    return earlier === turns.length ? known : onShelf.open(known.id).catch(() => known);
  },
};

/** @type {ChatStore} */
const inBrowser = {
  where: "These are in this browser only. The server keeps no chats.",
  async list() {
    const titles = (await storedChats()).map(({ id, turns, updated }) => ({
      id,
      title: turns[0].question,
      updated,
    }));
    return titles.sort((one, other) => other.updated - one.updated);
  },
  async open(id) {
    const chat = await storedChat(id);
    if (!chat) throw new Error("That chat is no longer in this browser. Start a new one.");
    return chat;
  },
  async fields({ id, turns, memory = "" }) {
    const stored = await storedChat(id).catch(() => undefined);
    return { memory: stored && stored.turns.length > turns.length ? stored.memory : memory };
  },
  async add(chat, { turn, memory }, choice) {
    const id = chat.id || crypto.getRandomValues(new BigUint64Array(1))[0].toString(16);
    /** Another tab may have added turns. @param {Chat} [stored] */
    const withTurn = (stored) => {
      const { turns } = stored && stored.turns.length > chat.turns.length ? stored : chat;
      return { id, turns: [...turns, turn], choice, memory: memory ?? "", updated: Date.now() / 1000 };
    };
    return changeChat(id, withTurn).catch(() => {
      notify("This browser could not save the chat, so it lasts only until the tab is reloaded.");
      return withTurn();
    });
  },
  remove: deleteChat,
};

export const chatStore = () => (state.keepsChats ? onShelf : inBrowser);
