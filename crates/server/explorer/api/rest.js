// Signed requests to the REST API.

/** @import { ContainerName } from "./types.js" */

import { minify } from "../lib/json.js";
import { send } from "./http.js";
import { sign } from "./key.js";

/**
 * @typedef {object} Options
 * @property {Record<string, string | undefined>} [headers]
 * @property {string} [body]
 * @property {boolean} [byRid] The path has rids in place of ids.
 * @property {AbortSignal} [signal]
 */

/**
 * @param {string} method
 * @param {string[]} path Feeds alternate with names, as in ["dbs", "shop", "colls"].
 * @param {Options} options
 */
export async function rest(method, path, { headers, body, byRid, signal } = {}) {
  const isFeed = path.length % 2 === 1;
  const resource = isFeed ? path.slice(0, -1) : path;
  const link = byRid ? resource[resource.length - 1].toLowerCase() : resource.join("/");
  const signature = await sign(method, path[path.length - (isFeed ? 1 : 2)], link);
  const all = new Headers({ "x-ms-version": "2020-07-15", "content-type": "application/json", ...signature });
  // The explorer keeps working while the account has keys turned off.
  all.set("x-cosmolite-operator", "true");
  // A browser silently repeats a request that gets 408 or loses its connection. With a key it runs once.
  all.set("x-cosmolite-idempotency-key", crypto.getRandomValues(new Uint32Array(4)).join("-"));
  for (const [name, value] of Object.entries(headers ?? {})) {
    if (value !== undefined) all.set(name, value);
  }
  return send(`/${path.map(encodeURIComponent).join("/")}`, { method, headers: all, body, signal });
}

/** @param {ContainerName} container */
export function pathOf({ database, id }) {
  return ["dbs", database, "colls", id];
}

/** @param {{ headers: Headers }} reply */
export function chargeOf(reply) {
  return Number(reply.headers.get("x-ms-request-charge"));
}

/** @param {string[]} parts Each as JSON. */
export function keyHeader(parts) {
  // A header holds only ASCII.
  const escape = (/** @type {string} */ unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return { "x-ms-documentdb-partitionkey": `[${parts.map(minify).join(",")}]`.replace(/[^ -~]/g, escape) };
}

export const QUERY_HEADERS = { "content-type": "application/query+json", "x-ms-documentdb-isquery": "true" };

/** @param {string[]} path */
export async function readResource(path) {
  return JSON.parse((await rest("GET", path)).text);
}

/** @param {{ _self: string }} resource */
export function ridPath({ _self }) {
  return _self.split("/").filter(Boolean);
}
