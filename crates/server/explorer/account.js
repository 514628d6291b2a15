// The account as one tree, joined from the control API's replies.

/** @import * as api from "./api/types.js" */

/**
 * @typedef {api.ContainerStats & { definition: api.Definition, scripts: api.Script[] }} Container
 * @typedef {{ id: string, throughput?: api.Throughput, containers: Container[] }} Database
 * @typedef {api.Stats & { settings: api.Settings, databases: Database[] }} Account
 */

/**
 * Unique, since an id cannot hold a slash.
 * @param {api.ContainerName} container
 */
export function fullName({ database, id }) {
  return `${database}/${id}`;
}

/**
 * @param {api.Stats} stats
 * @param {api.Declaration[]} declarations Parents come first.
 * @param {api.Settings} settings
 * @returns {Account}
 */
export function assemble(stats, declarations, settings) {
  const figures = new Map(stats.containers.map((container) => [fullName(container), container]));
  /** @type {Map<string, Database>} */
  const databases = new Map();
  /** @type {Map<string, Container>} */
  const containers = new Map();
  for (const declared of declarations) {
    if (declared.kind === "database") {
      const { id } = declared.body;
      databases.set(id, { id, throughput: sharedThroughput(declared.body), containers: [] });
    } else if (declared.kind === "container") {
      // One that was created between the two replies waits for the next pair.
      const found = figures.get(fullName({ database: declared.database, id: declared.body.id }));
      if (!found) continue;
      const container = { ...found, definition: declared.body, scripts: [] };
      containers.set(fullName(container), container);
      databases.get(declared.database)?.containers.push(container);
    } else if (declared.kind === "script") {
      const owner = fullName({ database: declared.database, id: declared.container });
      containers.get(owner)?.scripts.push({ ...declared.body, kind: declared.script });
    }
  }
  return { ...stats, settings, databases: [...databases.values()] };
}

/**
 * @param {api.DeclaredDatabase} database
 * @returns {api.Throughput | undefined}
 */
function sharedThroughput({ throughput, autoscaleMaxThroughput }) {
  if (autoscaleMaxThroughput) return { mode: "autoscale", ruPerSecond: autoscaleMaxThroughput };
  return throughput ? { mode: "manual", ruPerSecond: throughput } : undefined;
}

/**
 * @param {Account} account
 * @param {string | undefined} id
 */
export function findDatabase(account, id) {
  return account.databases.find((database) => database.id === id);
}

/**
 * @param {Account} account
 * @param {Partial<api.ContainerName>} name
 */
export function findContainer(account, { database, id }) {
  return findDatabase(account, database)?.containers.find((container) => container.id === id);
}

/**
 * Keeps a view's state for each container, so that it outlasts a visit to another view.
 * @template T
 * @param {() => T} initial
 */
export function perContainer(initial) {
  /** @type {Map<string, T>} */
  const states = new Map();
  return (/** @type {api.ContainerName} */ container) => {
    const state = states.get(fullName(container)) ?? initial();
    states.set(fullName(container), state);
    return state;
  };
}
