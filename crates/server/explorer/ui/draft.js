// What was typed and not saved. It outlasts its form, until it is saved or discarded.

import { fill, h } from "../lib/dom.js";
import { repaint } from "../monitor.js";
import { badge } from "./blocks.js";
import { button } from "./controls.js";

/** @type {Map<string, { base?: string, typed: string }>} Each text holds the values of a form's fields. */
const drafts = new Map();

/** @param {string} name */
export function hasDraft(name) {
  return drafts.has(name);
}

export function warnOfDrafts() {
  window.onbeforeunload = (event) => {
    if (drafts.size) event.preventDefault();
  };
}

/**
 * Keeps the edits to some fields under a name, and puts back those that it has.
 * @param {string} name
 * @param {HTMLElement} root It holds the fields, which show what is stored.
 */
export function keepDraft(name, root) {
  const fields = /** @type {HTMLInputElement[]} */ ([...root.querySelectorAll("input, select, textarea")]);
  const property = (/** @type {HTMLInputElement} */ { type }) => (/radio|checkbox/.test(type) ? "checked" : "value");
  const read = () => JSON.stringify(fields.map((field) => field[property(field)]));
  const write = (/** @type {string} */ text) => {
    for (const [at, value] of JSON.parse(text).entries()) {
      const field = fields[at];
      if (field[property(field)] === value || (field.type === "radio" && !value)) continue;
      Object.assign(field, { [property(field)]: value });
      for (const type of ["input", "change"]) field.dispatchEvent(new Event(type));
    }
  };
  let stored = read();
  const status = h("span", "slot row");
  const discard = button("Discard", () => (write(stored), record()), "plain");
  const show = () => {
    const draft = drafts.get(name);
    const isOvertaken = (draft?.base ?? stored) !== stored;
    fill(
      status,
      draft && [badge(isOvertaken ? "Unsaved, and changed elsewhere since" : "Unsaved", "warning"), discard],
    );
  };
  const record = () => {
    const old = drafts.get(name);
    if (read() === stored) drafts.delete(name);
    else drafts.set(name, { base: old?.base ?? stored, typed: read() });
    if (drafts.has(name) === Boolean(old)) return;
    show();
    repaint();
  };
  write(drafts.get(name)?.typed ?? stored);
  if (read() === stored) drafts.delete(name);
  show();
  root.oninput = root.onchange = record;

  return {
    status,
    forget: () => drafts.delete(name),
    /**
     * Ends the draft once `send` has succeeded, unless more was typed meanwhile.
     * @template T
     * @param {() => Promise<T>} send
     */
    async save(send) {
      const sent = read();
      const outcome = await send();
      const typed = drafts.get(name)?.typed ?? sent;
      if (typed === sent) drafts.delete(name);
      else drafts.set(name, { typed });
      stored = sent;
      show();
      return outcome;
    },
  };
}
