// CommonJS, so that Jest loads it untransformed. index.d.ts describes each member.
"use strict";

const { request } = require("node:http");
const { json } = require("node:stream/consumers");

const { findBinary } = require("./binary.js");
const { BudgetError, enforce } = require("./budget.js");
const { launch } = require("./process.js");

class ControlError extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.name = "ControlError";
    this.status = status;
  }
}

/**
 * @param {...string} flags
 * @returns {Promise<import("./index.js").Emulator>}
 */
async function start(...flags) {
  const { banner, stop } = await launch(flags);
  /** @type {import("./index.js").Emulator["control"]} */
  const control = (method, route, body) => call(banner, method, route, body);
  /** @param {string} name */
  const snapshot = (name) => `snapshots/${encodeURIComponent(name)}`;
  /** @param {string} name */
  const region = (name) => `regions/${encodeURIComponent(name)}`;
  /** @type {(...request: Parameters<typeof control>) => Promise<import("./index.js").Region[]>} */
  const regions = async (...request) => (await control(...request)).regions;
  const costs = async () => (await control("GET", "costs")).costs;
  return {
    ...banner,
    stop,
    [Symbol.asyncDispose]: stop,
    control,
    clock: () => control("GET", "clock"),
    advanceClock: async (seconds) => control("POST", "clock", { advanceSeconds: wholeNumber(seconds) }),
    freezeClock: () => control("POST", "clock", { frozen: true }),
    resumeClock: () => control("POST", "clock", { frozen: false }),
    stats: () => control("GET", "stats"),
    containerStats: async (database, container) => entryOf(await control("GET", "stats"), database, container),
    configure: (settings) => control("PATCH", "settings", settings),
    reset: (options) => control("POST", "reset", { force: options?.force }),
    split: async (database, container) => (await control("POST", "split", { database, container })).children,
    regions: () => regions("GET", "regions"),
    addRegion: (name, options) => regions("POST", "regions", { name, lagSeconds: options?.lagSeconds }),
    removeRegion: (name) => regions("DELETE", region(name)),
    setRegionLag: async (name, seconds) => regions("PATCH", region(name), { lagSeconds: finite(seconds) }),
    takeRegionDown: (name, options) =>
      regions("PATCH", region(name), { status: "down", outage: options?.outage ?? "unavailable" }),
    bringRegionUp: (name) => regions("PATCH", region(name), { status: "up" }),
    failOver: (name, options) => regions("POST", "failover", { region: name, force: options?.force }),
    saveSnapshot: (name) => control("PUT", snapshot(name)),
    restoreSnapshot: (name) => control("POST", `${snapshot(name)}/restore`),
    deleteSnapshot: (name) => control("DELETE", snapshot(name)),
    addFault: (rule) => control("POST", "faults", rule),
    faults: async () => (await control("GET", "faults")).faults,
    clearFaults: () => control("DELETE", "faults"),
    requests: async (after = 0) => (await control("GET", `requests?after=${after}`)).requests,
    costs,
    budget: (requestUnits, block, options) => enforce(costs, requestUnits, block, options),
  };
}

/**
 * JSON would turn NaN and undefined into a request that moves nothing.
 * @param {number} value
 */
function wholeNumber(value) {
  if (!Number.isInteger(value)) throw new TypeError(`expected a whole number of seconds, not ${value}`);
  return value;
}

/**
 * As `wholeNumber`, where a fraction is allowed.
 * @param {number} value
 */
function finite(value) {
  if (!Number.isFinite(value)) throw new TypeError(`expected a number of seconds, not ${value}`);
  return value;
}

/**
 * @param {import("./index.js").Stats} stats
 * @param {string} database
 * @param {string} container
 */
function entryOf(stats, database, container) {
  const entry = stats.containers.find((entry) => entry.database === database && entry.id === container);
  if (!entry) throw new ControlError(404, `There is no container ${database}/${container}.`);
  return entry;
}

/**
 * Not `fetch`, which tests often replace.
 * @param {import("./index.js").Connection} connection
 * @param {string} method
 * @param {string} route
 * @param {object} [body]
 * @returns {Promise<any>}
 */
async function call({ endpoint, key }, method, route, body) {
  const url = `${endpoint.replace("https", "http")}_cosmolite/${route}`;
  const options = { method, agent: false, headers: { authorization: `Bearer ${key}` } };
  /** @type {import("node:http").IncomingMessage} */
  const reply = await new Promise((resolve, reject) => {
    request(url, options, resolve).on("error", reject).end(JSON.stringify(body));
  });
  const answer = /** @type {{ message: string }} */ (await json(reply));
  if (reply.statusCode !== 200) throw new ControlError(Number(reply.statusCode), answer.message);
  return answer;
}

module.exports = { BudgetError, ControlError, findBinary, start };
