// Says why a request failed, and brings the page up to date once the server answers again.

import { Locked, Offline } from "./api.js";
import { byId } from "./dom.js";

const RETRY_MS = 1000;
let whenBack = null;
let retryTimer;

/** `retry` makes a request and calls `clearProblem` if it works; `catchUp` then makes those that were lost. */
export function watchProblems({ onLost, retry, catchUp }) {
  const [words, unlock] = byId("problem").children;
  unlock.onclick = retry;
  addEventListener("unhandledrejection", (event) => {
    const { reason } = event;
    // A screen reader would repeat an alert each time that it is written.
    if (words.textContent !== reason.message) words.textContent = reason.message;
    unlock.hidden = !(reason instanceof Locked);
    byId("problem").hidden = false;
    if (!(reason instanceof Offline || reason instanceof Locked)) return;
    event.preventDefault();
    whenBack = catchUp;
    onLost();
    clearTimeout(retryTimer);
    if (reason instanceof Offline) retryTimer = setTimeout(retry, RETRY_MS);
  });
}

export function clearProblem() {
  byId("problem").hidden = true;
  clearTimeout(retryTimer);
  whenBack?.();
  whenBack = null;
}
