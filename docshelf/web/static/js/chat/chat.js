// The Answer tab: a conversation. Each question goes with the picks, the library and the budget of its moment.

/** @import {Turn} from "../base/types.js" */
/** @import {Chat} from "./stores.js" */
/** @import {Attempt} from "./turns.js" */
import { call } from "../base/api.js";
import { onSubmit } from "../base/dialogs.js";
import { $, arrange, byId, el, empty, fill, once } from "../base/dom.js";
import { failure, toast, troubleOf } from "../base/messages.js";
import { recall, remember } from "../base/session.js";
import { request, state, watch } from "../base/state.js";
import { newestOnly } from "../base/tasks.js";
import { loadOverview } from "../frame/connection.js";
import { showView } from "../frame/views.js";
import { chatStore } from "./stores.js";
import { drawEnded, drawTurn, runningParts } from "./turns.js";

const EARLIER_IN_VIEW = 70; // pixels
const log = $("turns");
const composer = byId("composer", HTMLFormElement);
const draft = byId("follow-up", HTMLTextAreaElement);

/** @type {Chat} */
let chat = { id: recall("chat", ""), turns: [] };
let attempts = recall("attempts", /** @type {Attempt[]} */ ([]));
/** @type {{attempt: Attempt, element: HTMLElement, stop: () => void} | null} */
let running = null;
/** So that a turn is drawn once, and keeps focus and selection. @type {WeakMap<Turn | Attempt, HTMLElement>} */
const elements = new WeakMap();
let scrolledTo = 0;

/** @param {Turn | Attempt} entry */
function elementOf(entry) {
  if (entry === running?.attempt) return running.element;
  const drawn =
    elements.get(entry) ??
    ("after" in entry ? drawEnded(entry, () => ask(entry.question, entry)) : drawTurn(entry));
  elements.set(entry, drawn);
  return drawn;
}

function draw() {
  remember("chat", chat.id);
  remember("attempts", attempts);
  const entries = [
    ...chat.turns.flatMap((turn, number) => [...attempts.filter(({ after }) => after === number), turn]),
    ...attempts.filter(({ after }) => after >= chat.turns.length),
  ];
  const hadFocus = $("answer-view").contains(document.activeElement);
  const how =
    "Ask a question. Each citation opens the passage that it rests on, and you can go on with follow-ups.";
  arrange(log, entries.length ? entries.map(elementOf) : [empty("No answer yet", how)]);
  log.ariaBusy = String(Boolean(running));
  draft.placeholder = entries.length ? "Ask a follow-up" : "Ask a question";
  $("stop").hidden = !running;
  for (const id of ["send", "new-chat", "show-chats"])
    byId(id, HTMLButtonElement).disabled = Boolean(running);
  if (hadFocus && !$("answer-view").querySelector(":focus:not(:disabled, [hidden])")) draft.focus();
}

/** As much of the last turn as fits, from its start, below the end of the one before. */
function showLatest() {
  log.scrollTop = /** @type {HTMLElement} */ (log.lastElementChild).offsetTop - EARLIER_IN_VIEW;
  scrolledTo = log.scrollTop;
}

/** Follows a growing answer, unless the user has scrolled elsewhere. @param {() => void} change */
function following(change) {
  const isFollowing = log.scrollTop === scrolledTo;
  change();
  if (isFollowing) showLatest();
}

/**
 * Says whether the question was taken.
 * @param {string} question
 * @param {Attempt} [retried] Its text stays until there is new text.
 */
export function ask(question, retried) {
  showView("answer");
  if (running) {
    if (running.attempt.question !== question)
      toast("An answer is still coming. Wait for it, or press Stop.");
    return false;
  }
  const attempt = { question, after: chat.turns.length, html: retried?.html ?? "", steps: [] };
  const controller = new AbortController();
  attempts = [...attempts.filter((each) => each !== retried), attempt];
  running = {
    attempt,
    element: el("article.turn", {}, runningParts(attempt)),
    stop: () => controller.abort(),
  };
  draw();
  showLatest();
  answer(attempt, running.element, controller.signal);
  return true;
}

/** @param {Attempt} attempt @param {HTMLElement} element @param {AbortSignal} signal */
async function answer(attempt, element, signal) {
  /** @param {{html: string, steps: string[]}} soFar */
  const onProgress = (soFar) => {
    following(() => fill(element, runningParts(Object.assign(attempt, soFar))));
    remember("attempts", attempts);
  };
  const choice = { picks: state.picks, library: state.library, budget: state.budget };
  /** @type {string[]} */
  const notes = [];
  reopen.cancel();
  try {
    const fields = { ...request(), question: attempt.question, ...(await chatStore().fields(chat)) };
    const reply = await call("chat", fields, { signal, onProgress, notes });
    reply.turn.answer.notes.push(...notes);
    if (reply.is_kept) {
      chat = await chatStore().add(chat, reply, choice);
      attempts = attempts.filter((each) => each !== attempt);
    } else Object.assign(attempt, reply.turn);
  } catch (error) {
    if (!signal.aborted) attempt.trouble = troubleOf(error);
  }
  running = null;
  following(draw);
  loadOverview(); // the question may have refreshed a library, or found that a pick has gone
}

/** @param {Chat} other */
export function switchTo(other) {
  reopen.cancel();
  chat = other;
  attempts = [];
  draw();
  showLatest();
  draft.focus();
}

export const newChat = () => switchTo({ id: "", turns: [] });

export const openChatId = () => chat.id;

const reopen = newestOnly(
  async (signal) => {
    if (!chat.id || chat.turns.length || running) return;
    const opened = await chatStore().open(chat.id);
    signal.throwIfAborted();
    chat = opened;
    draw();
    showLatest();
  },
  (error) => arrange(log, [failure(error, () => reopen())]),
);

function send() {
  if (!draft.value.trim() || !ask(draft.value.trim())) return;
  draft.value = "";
  remember("draft", "");
}

export function startChat() {
  draft.value = recall("draft", "");
  draft.addEventListener("input", () => remember("draft", draft.value));
  draft.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    send();
  });
  onSubmit(composer, send);
  $("stop").onclick = once(() => running?.stop());
  $("new-chat").onclick = newChat;
  draw();
  watch(["recoveries"], reopen);
  watch(["view"], () => state.view === "answer" && log.scrollTop === scrolledTo && showLatest());
}
