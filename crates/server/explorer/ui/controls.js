// Buttons, fields and forms. Each reports the failure of its action.

/** @import { Child } from "../lib/dom.js" */
/** @import { IconName } from "./icons.js" */

import { fill, h, reveal } from "../lib/dom.js";
import { icon } from "./icons.js";
import { errorNotice, toastError } from "./notices.js";

/**
 * @param {Child} label
 * @param {() => unknown} act
 * @param {"" | "primary" | "danger" | "plain"} look
 */
export function button(label, act, look = "") {
  let isBusy = false;
  const onclick = async () => {
    if (isBusy) return;
    isBusy = true;
    try {
      await act();
    } catch (error) {
      toastError(error);
    }
    isBusy = false;
  };
  return h("button", { type: "button", className: look, onclick }, label);
}

/**
 * @param {IconName} name
 * @param {string} label
 * @param {() => unknown} act
 */
export function iconButton(name, label, act) {
  return Object.assign(button(icon(name), act, "plain"), { ariaLabel: label, title: label });
}

/** @param {Child} label */
export function submitButton(label, look = "primary") {
  // A quick action has ended before the second click of a double click.
  const onclick = (/** @type {MouseEvent} */ event) => event.detail < 2;
  return h("button", { type: "submit", className: look, onclick }, label);
}

/** A Stop button, which shows while `run` works. */
export function stopper() {
  let running = new AbortController();
  const element = button("Stop", () => running.abort());
  element.hidden = true;
  /**
   * Stops any earlier work first.
   * @template T
   * @param {(signal: AbortSignal) => Promise<T>} work
   * @returns {Promise<T | undefined>} Nothing if it was stopped.
   */
  const run = async (work) => {
    running.abort();
    const { signal } = (running = new AbortController());
    element.hidden = false;
    try {
      return await work(signal);
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      if (signal === running.signal) element.hidden = true;
    }
  };
  return { element, run };
}

/** @param {Partial<HTMLInputElement>} properties */
export function input(properties) {
  return h("input", { autocomplete: "off", spellcheck: false, ...properties });
}

/**
 * @param {[value: string, text: string][]} options
 * @param {string} [initial]
 */
export function select(options, initial) {
  const option = (/** @type {string[]} */ [value, text]) => h("option", { value, selected: value === initial }, text);
  return h("select", {}, options.map(option));
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 * @param {string} [hint]
 */
export function field(label, control, hint) {
  return h("div", "field", h("label", {}, h("span", {}, label), control), hint && h("small", {}, hint));
}

/**
 * A row of options, of which one is chosen.
 * @template {string} Value
 * @param {string} label
 * @param {[Value, string][]} options
 * @param {Value} initial
 * @param {(value: Value) => void} onChange
 */
export function choice(label, options, initial, onChange) {
  const name = crypto.randomUUID();
  const radios = options.map(([value, text]) => {
    const radio = input({ type: "radio", name, checked: value === initial, onchange: () => onChange(value) });
    return h("label", {}, radio, text);
  });
  return h("div", { className: "choice", role: "radiogroup", ariaLabel: label }, radios);
}

/**
 * Runs `act` on Enter, or on Ctrl+Enter in an editor, and shows its failure after the fields.
 * @param {() => unknown} act
 * @param {Child} fields
 * @param {Child} [buttons]
 */
export function form(act, fields, buttons) {
  const failure = h("div", "slot");
  const element = h("form", "stack", fields, failure, buttons && h("div", "row", buttons));
  element.onsubmit = async (event) => {
    event.preventDefault();
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    fill(failure);
    try {
      await act();
    } catch (error) {
      // The user may have moved on while it ran.
      if (element.isConnected) reveal(failure, errorNotice(error));
      else toastError(error);
    }
    element.ariaBusy = null;
  };
  element.onkeydown = (event) => {
    if (event.key !== "Enter") return;
    if (event.repeat && !(event.target instanceof HTMLTextAreaElement)) event.preventDefault();
    if (!(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    if (!event.repeat) element.requestSubmit();
  };
  return element;
}
