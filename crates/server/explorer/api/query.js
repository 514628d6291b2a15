// Queries over a whole container.

/** @import { Reply } from "./http.js" */
/** @import { ContainerName } from "./types.js" */

import { childrenOf, membersOf } from "../lib/json.js";
import { chargeOf, pathOf, QUERY_HEADERS, rest } from "./rest.js";

/**
 * @typedef {object} Query
 * @property {string} text
 * @property {[name: string, json: string][]} [parameters]
 */

/**
 * @typedef {object} Results
 * @property {string[]} rows As JSON.
 * @property {string} [continuation]
 * @property {number} charge
 * @property {number} requests
 * @property {Record<string, number>} metrics Summed over the requests.
 * @property {{ used: string[], missing: string[] }} indexes
 */

// The emulator keeps a container's items in one store, and runs a query whole over any range of
// keys. Asking for all keys spares us the merge of partitions that an SDK has to do.
const HEADERS = {
  ...QUERY_HEADERS,
  "x-ms-read-key-type": "EffectivePartitionKeyRange",
  "x-ms-start-epk": "",
  "x-ms-end-epk": "FF",
  "x-ms-documentdb-populatequerymetrics": "true",
  "x-ms-cosmos-populateindexmetrics-v2": "true",
};

/** @returns {Results} */
export function noResults() {
  return { rows: [], charge: 0, requests: 0, metrics: {}, indexes: { used: [], missing: [] } };
}

/**
 * Adds `count` rows to `earlier`, or all that are left. A page may be short, or even empty.
 * @param {ContainerName} container
 * @param {Query} query
 * @param {number} count
 * @param {Results} earlier
 * @param {AbortSignal} [signal]
 */
export async function fetchRows(container, query, count, earlier, signal) {
  const [results, wanted, body] = [structuredClone(earlier), earlier.rows.length + count, bodyOf(query)];
  do {
    const paging = {
      "x-ms-max-item-count": String(wanted - results.rows.length),
      "x-ms-continuation": results.continuation,
    };
    const headers = { ...HEADERS, ...paging };
    addPage(results, await rest("POST", [...pathOf(container), "docs"], { headers, body, signal }));
  } while (results.continuation && results.rows.length < wanted);
  return results;
}

/** @param {Query} query */
export function bodyOf({ text, parameters = [] }) {
  const listed = parameters.map(([name, json]) => `{"name":${JSON.stringify(name)},"value":${json}}`);
  return `{"query":${JSON.stringify(text)},"parameters":[${listed.join(",")}]}`;
}

/**
 * @param {Results} results
 * @param {Reply} reply
 */
function addPage(results, reply) {
  results.rows.push(...childrenOf(membersOf(reply.text).get("Documents") ?? "[]"));
  results.continuation = reply.headers.get("x-ms-continuation") ?? undefined;
  results.charge += chargeOf(reply);
  results.requests += 1;
  for (const metric of reply.headers.get("x-ms-documentdb-query-metrics")?.split(";") ?? []) {
    const [name, value] = metric.split("=");
    results.metrics[name] = (results.metrics[name] ?? 0) + Number(value);
  }
  const indexes = JSON.parse(decodeURIComponent(reply.headers.get("x-ms-cosmos-index-utilization") ?? "{}"));
  results.indexes = { used: indexNames(indexes.UtilizedIndexes), missing: indexNames(indexes.PotentialIndexes) };
}

/** @param {{ SingleIndexes?: { IndexSpec: string }[], CompositeIndexes?: { IndexSpecs: string[] }[] }} indexes */
function indexNames({ SingleIndexes = [], CompositeIndexes = [] } = {}) {
  const composite = CompositeIndexes.map((index) => index.IndexSpecs.join(", "));
  return [...SingleIndexes.map((index) => index.IndexSpec), ...composite];
}
