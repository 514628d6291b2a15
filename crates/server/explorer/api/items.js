// Reading and writing single items.

/** @import { Container } from "../account.js" */
/** @import { Item } from "./types.js" */

import { jsonAt } from "../lib/json.js";
import { keyHeader, pathOf, rest, ridPath } from "./rest.js";

/**
 * @param {string} text
 * @returns {Item}
 */
export function toItem(text) {
  return { text, value: JSON.parse(text) };
}

/**
 * Each part of the item's partition key as JSON, with `{}` for one that it lacks.
 * @param {Container} container
 * @param {string} text
 */
export function keyOf(container, text) {
  const parts = container.definition.partitionKey.paths.map((path) => jsonAt(text, path));
  return parts.map((part) => (part === undefined || /^[{[]/.test(part) ? "{}" : part));
}

/**
 * @param {Container} container
 * @param {string} text
 */
export async function createItem(container, text) {
  const headers = keyHeader(keyOf(container, text));
  return toItem((await rest("POST", [...pathOf(container), "docs"], { headers, body: text })).text);
}

/**
 * Addresses the item by rid, since the gateway cannot reach some ids by name. A write fails with
 * 412 unless the stored item is still this version.
 * @param {string} method
 * @param {Container} container
 * @param {Item} item
 * @param {string} [body]
 */
async function onItem(method, container, { text, value }, body) {
  const headers = { ...keyHeader(keyOf(container, text)), "if-match": method === "GET" ? undefined : value._etag };
  return (await rest(method, ridPath(value), { byRid: true, headers, body })).text;
}

/** @type {(container: Container, item: Item) => Promise<Item>} */
export const rereadItem = async (container, item) => toItem(await onItem("GET", container, item));

/** @type {(container: Container, item: Item, text: string) => Promise<Item>} */
export const replaceItem = async (container, item, text) => toItem(await onItem("PUT", container, item, text));

/** @type {(container: Container, item: Item) => Promise<unknown>} */
export const deleteItem = (container, item) => onItem("DELETE", container, item);
