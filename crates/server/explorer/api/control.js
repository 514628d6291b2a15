// The control API. It charges nothing and is not logged, so it alone may be polled.

/** @import { Query } from "./query.js" */
/** @import * as api from "./types.js" */

import { send } from "./http.js";
import { accountKey } from "./key.js";
import { bodyOf } from "./query.js";

/**
 * @param {string} method
 * @param {string} route
 * @param {object | string} [content] A string is sent as it is.
 * @param {{ key?: string, signal?: AbortSignal }} options
 */
async function call(method, route, content, { key = accountKey(), signal } = {}) {
  const headers = { authorization: `Bearer ${key}` };
  const body = typeof content === "string" ? content : JSON.stringify(content);
  return JSON.parse((await send(`/_cosmolite/${route}`, { method, headers, body, signal })).text);
}

/** @type {(route: string, container: api.ContainerName) => string} */
const routeTo = (route, { database, id }) => [route, database, id].map(encodeURIComponent).join("/");

/** @type {(key: string) => Promise<unknown>} */
export const checkKey = (key) => call("GET", "clock", undefined, { key });

/** @type {() => Promise<api.Stats>} */
export const readStats = () => call("GET", "stats");

/** @type {() => Promise<api.Declaration[]>} */
export const readDeclarations = async () => (await call("GET", "declarations")).declarations;

/** @type {() => Promise<api.LoggedRequest[]>} */
export const readRequests = async () => (await call("GET", "requests")).requests;

/** @type {() => Promise<api.Settings>} */
export const readSettings = () => call("GET", "settings");

/** @type {(change: Partial<api.Settings>) => Promise<unknown>} */
export const changeSettings = (change) => call("PATCH", "settings", change);

/** @type {(name: string, change: { status?: "up" | "down", lagSeconds?: number }) => Promise<unknown>} */
export const changeRegion = (name, change) => call("PATCH", `regions/${encodeURIComponent(name)}`, change);

/** @type {(region: string, force: boolean) => Promise<unknown>} */
export const failOver = (region, force) => call("POST", "failover", { region, force });

/** @type {(change: { frozen?: boolean, advanceSeconds?: number }) => Promise<unknown>} */
export const changeClock = (change) => call("POST", "clock", change);

/** @type {(declaration: api.Declaration) => Promise<unknown>} */
export const declare = (declaration) => call("POST", "declarations", declaration);

/** @type {() => Promise<api.FaultRule[]>} */
export const readFaults = async () => (await call("GET", "faults")).faults;

/** @type {(rule: Partial<api.FaultRule>) => Promise<unknown>} */
export const addFault = (rule) => call("POST", "faults", rule);

/** @type {(id: number) => Promise<unknown>} */
export const removeFault = (id) => call("DELETE", `faults/${id}`);

/** @type {() => Promise<string[]>} */
export const readSnapshots = async () => (await call("GET", "snapshots")).snapshots;

/** @type {(name: string) => Promise<unknown>} */
export const saveSnapshot = (name) => call("PUT", `snapshots/${encodeURIComponent(name)}`);

/** @type {(name: string) => Promise<unknown>} */
export const restoreSnapshot = (name) => call("POST", `snapshots/${encodeURIComponent(name)}/restore`);

/** @type {(name: string) => Promise<unknown>} */
export const deleteSnapshot = (name) => call("DELETE", `snapshots/${encodeURIComponent(name)}`);

/** @type {(container: api.ContainerName, query: Query, signal: AbortSignal) => Promise<api.Explanation>} */
export const explain = (container, query, signal) =>
  call("POST", routeTo("explain", container), bodyOf(query), { signal });

/** @type {(workload: string, periodSeconds: number) => Promise<api.Forecast>} */
export const forecast = (workload, periodSeconds) => call("POST", "forecast", { workload, periodSeconds });

/** @type {(container: api.ContainerName, lines: string, check: boolean) => Promise<unknown>} */
export const importLines = (container, lines, check) =>
  call("POST", `${routeTo("items", container)}?check=${check}`, lines);

/**
 * The live items as JSON Lines, a page at a time.
 * @param {api.ContainerName} container
 * @param {boolean} keepTs
 * @returns {AsyncGenerator<string>}
 */
export async function* exportLines(container, keepTs) {
  for (let from = 0; from !== null;) {
    const { lines, next } = await call("GET", `${routeTo("items", container)}?from=${from}&keepTs=${keepTs}`);
    yield lines;
    from = next;
  }
}
