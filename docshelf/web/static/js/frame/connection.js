// Keeps the page in step with the shelf, and brings it back when the server is.

import { call, Outage, observer } from "../base/api.js";
import { onSubmit } from "../base/dialogs.js";
import { $, byId, fill } from "../base/dom.js";
import { setServerKey, takeKeyFromAddress } from "../base/server_key.js";
import { state, update } from "../base/state.js";
import { asError } from "../base/tasks.js";

const RETRY_MS = 1000;
const keyField = byId("key", HTMLInputElement);
let latest = 0; // the number of the newest request for an overview
let timer = 0;
let onFirstOverview = () => {};

/** Never fails: what goes wrong is shown above the meter. */
export async function loadOverview() {
  const number = ++latest;
  try {
    const overview = await call("overview");
    if (number !== latest) return;
    const wasOut = !$("outage").hidden;
    $("outage").hidden = true;
    document.body.classList.remove("locked");
    update({
      libraries: overview.libraries,
      shelfState: overview.shelf_state,
      saved: overview.saved,
      budget: state.budget || overview.budget,
      hasModel: overview.has_model,
      keepsChats: overview.keeps_chats,
      isRemote: overview.access.is_remote,
      isReadOnly: overview.access.is_read_only,
      recoveries: state.recoveries + Number(wasOut),
    });
    onFirstOverview();
  } catch (error) {
    if (number === latest) showOutage(asError(error));
  }
}

/** @param {Error} error */
function showOutage(error) {
  const needsKey = error instanceof Outage && error.needsKey;
  const isLocked = !state.shelfState;
  if ($("outage").hidden || $("outage-text").textContent !== error.message)
    fill($("outage-text"), error.message);
  $("outage").hidden = false;
  $("key-form").hidden = !needsKey;
  document.body.classList.toggle("locked", isLocked);
  if (needsKey && isLocked) keyField.focus();
  clearTimeout(timer);
  if (!needsKey) timer = setTimeout(loadOverview, RETRY_MS);
}

/** Resolves once the shelf is known. @returns {Promise<void>} */
export function connect() {
  takeKeyFromAddress();
  observer.onOutage = showOutage;
  let seen = "";
  observer.onShelfState = (shelfState) => {
    const isNews = state.shelfState && shelfState !== state.shelfState && shelfState !== seen;
    seen = shelfState;
    if (isNews) loadOverview();
  };
  onSubmit(byId("key-form", HTMLFormElement), () => {
    setServerKey(keyField.value);
    keyField.select();
    loadOverview();
  });
  // Another program may have changed a library meanwhile, or another tab may have been given the key.
  addEventListener("focus", loadOverview);
  addEventListener("popstate", () => takeKeyFromAddress() && loadOverview());
  loadOverview();
  return new Promise((resolve) => {
    onFirstOverview = resolve;
  });
}
