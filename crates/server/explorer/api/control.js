// The control API. It charges nothing and is not logged, so it alone may be polled.

/** @import { Declaration, LoggedRequest, Settings, Stats } from "./types.js" */

import { send } from "./http.js";
import { accountKey } from "./key.js";

/**
 * @param {string} method
 * @param {string} route
 * @param {object} [body]
 */
async function call(method, route, body, key = accountKey()) {
  const headers = { authorization: `Bearer ${key}` };
  return (await send(`/_cosmolite/${route}`, { method, headers, body: JSON.stringify(body) })).json();
}

/** @type {(key: string) => Promise<unknown>} */
export const checkKey = (key) => call("GET", "clock", undefined, key);

/** @type {() => Promise<Stats>} */
export const readStats = () => call("GET", "stats");

/** @type {() => Promise<Declaration[]>} */
export const readDeclarations = async () => (await call("GET", "declarations")).declarations;

/** @type {() => Promise<LoggedRequest[]>} */
export const readRequests = async () => (await call("GET", "requests")).requests;

/** @type {() => Promise<Settings>} */
export const readSettings = () => call("GET", "settings");

/** @type {(change: Partial<Settings>) => Promise<unknown>} */
export const changeSettings = (change) => call("PATCH", "settings", change);

/** @type {(name: string, change: { status?: "up" | "down", lagSeconds?: number }) => Promise<unknown>} */
export const changeRegion = (name, change) => call("PATCH", `regions/${encodeURIComponent(name)}`, change);

/** @type {(region: string, force: boolean) => Promise<unknown>} */
export const failOver = (region, force) => call("POST", "failover", { region, force });

/** @type {(change: { frozen?: boolean, advanceSeconds?: number }) => Promise<unknown>} */
export const changeClock = (change) => call("POST", "clock", change);
