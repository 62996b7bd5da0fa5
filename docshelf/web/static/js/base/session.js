// What a tab keeps over a reload.

/** A proxy may serve several shelves from one origin. @param {string} name */
export const storageName = (name) => `docshelf:${location.pathname}:${name}`;

/**
 * @template T
 * @param {string} name
 * @param {T} otherwise
 * @returns {T}
 */
export function recall(name, otherwise) {
  return JSON.parse(sessionStorage.getItem(storageName(name)) ?? "null") ?? otherwise;
}

/** @param {string} name @param {unknown} value */
export function remember(name, value) {
  try {
    sessionStorage.setItem(storageName(name), JSON.stringify(value));
  } catch {
    // The storage is full. The tab still has the value, and an older one must not come back in its place.
    sessionStorage.removeItem(storageName(name));
  }
}
