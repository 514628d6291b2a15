// Telling the user how an action went.

import { Refusal } from "../api/http.js";
import { h } from "../lib/dom.js";

const TOAST_MS = 4000;
const ERROR_TOAST_MS = 12_000;

/** Always on the page, since screen readers announce only changes to such an element. */
export const toasts = h("div", { className: "toasts", role: "status" });

/** @param {string | Node} message */
export function toast(message, shownMs = TOAST_MS) {
  const element = typeof message === "string" ? h("div", "notice", message) : message;
  toasts.replaceChildren(element);
  setTimeout(() => element.parentNode?.removeChild(element), shownMs);
}

/** @param {unknown} error */
export function errorNotice(error) {
  const status = error instanceof Refusal && h("strong", {}, `${error.status} `);
  const message = error instanceof Error ? error.message : String(error);
  return h("div", { className: "notice error", role: "alert" }, status, message);
}

/** @param {unknown} error */
export function toastError(error) {
  toast(errorNotice(error), ERROR_TOAST_MS);
}
