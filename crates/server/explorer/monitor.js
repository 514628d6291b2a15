// Keeps the account's state fresh, and the parts of the page that show it.

/** @import { Account, Container } from "./account.js" */
/** @import { Child } from "./lib/dom.js" */
/** @typedef {"key" | "unreachable" | undefined} Problem */

import { assemble, findContainer } from "./account.js";
import { readDeclarations, readSettings, readStats } from "./api/control.js";
import { hasStatus } from "./api/http.js";
import { record } from "./history.js";
import { fill, h } from "./lib/dom.js";

/** The purge runs as a second ends. A reading that raced it would put two of its runs in one bar. */
const POLL_LAG_MS = 200;
/** An emulator that hangs keeps its connections open, so only time tells. */
const PATIENCE_MS = 3000;

/** @type {Account} Set before any view is shown. */
export let account;

/** @type {Set<{ element: Element, update: () => void }>} */
const watchers = new Set();
/** @type {(problem: Problem) => void} */
let report = () => {};
let [started, finished] = [0, 0];

/** @param {typeof report} listener Hears how each reading went. */
export function onProblem(listener) {
  report = listener;
}

/** Reads the account once a second, and records it for the charts. */
export function poll() {
  setTimeout(() => read(true).finally(poll), 1000 - ((Date.now() - POLL_LAG_MS) % 1000));
}

/** Shows the effect of a change at once. */
export function refresh() {
  return read(false);
}

/** @param {boolean} recorded */
async function read(recorded) {
  const turn = ++started;
  const overdue = setTimeout(() => turn > finished && report("unreachable"), PATIENCE_MS);
  const replies = await Promise.all([readStats(), readDeclarations(), readSettings()]).catch((error) =>
    hasStatus(error, 401) ? "key" : "unreachable",
  );
  clearTimeout(overdue);
  // A slow reading must not undo a later one.
  if (turn < finished) return;
  finished = turn;
  if (typeof replies === "string") return report(replies);
  account = assemble(...replies);
  if (recorded) record(account);
  report(undefined);
  repaint();
}

export function repaint() {
  // Parents come before their children, so what a parent drops is not updated.
  for (const watcher of watchers) {
    if (watcher.element.isConnected) watcher.update();
    else watchers.delete(watcher);
  }
}

/**
 * Calls `update` now, and after each reading until the element leaves the page.
 * @template {Element} E
 * @param {E} element
 * @param {() => void} update
 */
export function watch(element, update) {
  watchers.add({ element, update });
  update();
  return element;
}

/**
 * Fills the element anew whenever the selected value changes. Otherwise it keeps its focus and edits.
 * @template {Element} E
 * @template T
 * @param {E} element
 * @param {() => T} select
 * @param {(value: T) => Child} render
 */
export function live(element, select, render) {
  /** @type {string | undefined} */
  let shown;
  return watch(element, () => {
    const value = select();
    const text = JSON.stringify([value]);
    if (text !== shown) fill(element, render(value));
    shown = text;
  });
}

/**
 * Like `live`, for a value that takes a request of its own. The frame of the page reports an
 * emulator that does not answer.
 * @template T
 * @param {() => Promise<T>} load
 * @param {(value: T) => Child} render
 */
export function polled(load, render) {
  const element = h("div");
  let [shown, turns] = ["", 0];
  return watch(element, async () => {
    const turn = ++turns;
    const value = await load().catch(() => undefined);
    if (value === undefined || turn !== turns || JSON.stringify(value) === shown) return;
    shown = JSON.stringify(value);
    fill(element, render(value));
  });
}

/**
 * The container as it is now, or as it was if it has gone.
 * @param {Container} container
 */
export function latest(container) {
  return findContainer(account, container) ?? container;
}
