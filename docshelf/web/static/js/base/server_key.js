// The key that the server asks for. It leaves the address bar, so that a copied link does not carry it.

import { storageName } from "./session.js";

const NAME = storageName("key");

export const serverKey = () => localStorage.getItem(NAME) ?? "";

/** A header can hold nothing but printable ASCII, and a pasted key often brings a space. @param {string} key */
export const setServerKey = (key) => localStorage.setItem(NAME, key.trim().replace(/[^ -~]/g, "?"));

/** Takes the key from ?key= or #key=. Says whether there was one. */
export function takeKeyFromAddress() {
  const inFragment = location.hash.startsWith("#key=");
  const key = new URLSearchParams(inFragment ? location.hash.slice(1) : location.search).get("key");
  if (!key) return false;
  setServerKey(key);
  history.replaceState(null, "", location.pathname + (inFragment ? "" : location.hash));
  return true;
}
