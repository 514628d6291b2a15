// Stored procedures, triggers and user-defined functions.

/** @import { ContainerName, Script } from "./types.js" */

import { keyHeader, pathOf, rest } from "./rest.js";

const FEEDS = { storedProcedure: "sprocs", trigger: "triggers", udf: "udfs" };

/** @type {(container: ContainerName, script: Script) => string[]} */
export const scriptPath = (container, { kind, id }) => [...pathOf(container), FEEDS[kind], id];

/** @type {(container: ContainerName, script: Script) => Promise<unknown>} */
export const createScript = (container, { kind, ...members }) =>
  rest("POST", [...pathOf(container), FEEDS[kind]], { body: JSON.stringify(members) });

/** @type {(container: ContainerName, script: Script) => Promise<unknown>} */
export const replaceScript = (container, script) =>
  rest("PUT", scriptPath(container, script), { body: JSON.stringify({ ...script, kind: undefined }) });

/**
 * @param {ContainerName} container
 * @param {Script} procedure
 * @param {string[]} key Each part as JSON.
 * @param {string} body The arguments, as a JSON array.
 * @param {AbortSignal} signal
 */
export function runProcedure(container, procedure, key, body, signal) {
  const headers = { ...keyHeader(key), "x-ms-documentdb-script-enable-logging": "true" };
  return rest("POST", scriptPath(container, procedure), { headers, body, signal });
}

/** @param {{ headers: Headers }} reply A refusal has a log too. */
export function logOf({ headers }) {
  return decodeURIComponent(headers.get("x-ms-documentdb-script-log-results") ?? "");
}
