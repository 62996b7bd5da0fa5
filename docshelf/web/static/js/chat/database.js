// Chats in the browser's IndexedDB, which has room for long ones.

/** @import {Chat} from "./stores.js" */
import { storageName } from "../base/session.js";

/** @typedef {Chat & {updated: number}} StoredChat */

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
const done = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/**
 * Resolves when the transaction has been committed.
 * @template T
 * @param {(chats: IDBObjectStore) => Promise<T>} work
 */
async function transact(work) {
  const opening = indexedDB.open(storageName("chats"));
  opening.onupgradeneeded = () => opening.result.createObjectStore("chats", { keyPath: "id" });
  const database = await done(opening);
  const transaction = database.transaction("chats", "readwrite");
  const committed = new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error);
  }).finally(() => database.close());
  const [result] = await Promise.all([work(transaction.objectStore("chats")), committed]);
  return result;
}

/** @returns {Promise<StoredChat[]>} */
export const storedChats = () => transact((chats) => done(chats.getAll()));

/** @param {string} id @returns {Promise<StoredChat | undefined>} */
export const storedChat = (id) => transact((chats) => done(chats.get(id)));

/** @param {string} id */
export const deleteChat = (id) => transact((chats) => done(chats.delete(id)));

/** @param {string} id @param {(stored?: StoredChat) => StoredChat} change */
export const changeChat = (id, change) =>
  transact(async (chats) => {
    const changed = change(await done(chats.get(id)));
    await done(chats.put(changed));
    return changed;
  });
