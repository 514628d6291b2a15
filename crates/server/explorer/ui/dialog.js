/** @import { Child } from "../lib/dom.js" */

import { h } from "../lib/dom.js";
import { button, form, submitButton } from "./controls.js";

/**
 * A modal form, which closes once `act` has succeeded. It resolves as it closes, to whether that happened.
 * @param {{ title: string, verb: string, look?: string, act: () => unknown }} purpose
 * @param {...Child} fields
 * @returns {Promise<boolean>}
 */
export function openDialog({ title, verb, look, act }, ...fields) {
  const submit = async () => {
    await act();
    dialog.close("done");
  };
  const buttons = [button("Cancel", () => dialog.close()), submitButton(verb, look)];
  const onclose = () => dialog.remove();
  /** @type {HTMLDialogElement} */
  const dialog = h("dialog", { ariaLabel: title, onclose }, h("h2", {}, title), form(submit, fields, buttons));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "done")));
}

/**
 * Asks before something that cannot be undone.
 * @param {string} title
 * @param {string} verb
 * @param {...Child} warning
 */
export function confirmed(title, verb, ...warning) {
  return openDialog({ title, verb, look: "primary danger", act: () => {} }, h("p", {}, warning));
}

/**
 * @param {string} kind
 * @param {string} id
 * @param {() => unknown} act
 * @param {string} [contents] What goes with it.
 */
export function confirmDelete(kind, id, act, contents) {
  const warning = h("p", {}, h("strong", {}, id), contents && ` and its ${contents}`, " will be deleted for good.");
  openDialog({ title: `Delete ${kind}`, verb: "Delete", look: "primary danger", act }, warning);
}
