// Loading a file of items through the control API.

/** @import { ContainerName } from "./types.js" */

import { childrenOf, membersOf, minify, parseJson } from "../lib/json.js";
import { importLines } from "./control.js";

const REQUEST_BYTES_MAX = 2 * 1024 * 1024;

/**
 * The items of JSON Lines, an array, one object or a query's reply, each on one line.
 * @param {string} text
 */
export function itemsIn(text) {
  const lines = text.split("\n").filter((line) => line.trim());
  // The emulator names a bad line itself.
  if (lines.length !== 1 && lines.slice(0, 2).every((line) => /^\s*\{.*\}\s*$/s.test(line))) return lines;
  const value = parseJson(text);
  if (Array.isArray(value)) return childrenOf(text).map(minify);
  const isReply = Array.isArray(value?.Documents) && value.id === undefined;
  return (isReply ? childrenOf(membersOf(text).get("Documents") ?? "") : [text]).map(minify);
}

/**
 * Checks every item before it stores any.
 * @param {ContainerName} container
 * @param {string[]} items
 */
export async function importItems(container, items) {
  const batches = batchesOf(items);
  for (const check of [true, false]) {
    let done = 0;
    for (const batch of batches) {
      await importLines(container, batch.join("\n"), check).catch((/** @type {Error} */ cause) => {
        const message = cause.message.replace(/^Line (\d+)/, (_, line) => `Item ${done + Number(line)}`);
        const outcome = check ? "Nothing was imported." : `${done} items were imported before that.`;
        throw new Error(`${message}\n${outcome}`, { cause });
      });
      done += batch.length;
    }
  }
}

/** @param {string[]} items */
function batchesOf(items) {
  /** @type {string[][]} */
  const batches = [];
  const encoder = new TextEncoder();
  let bytes = Infinity;
  for (const item of items) {
    const size = encoder.encode(item).length + 1;
    if (bytes + size > REQUEST_BYTES_MAX) {
      batches.push([]);
      bytes = 0;
    }
    batches[batches.length - 1].push(item);
    bytes += size;
  }
  return batches;
}
