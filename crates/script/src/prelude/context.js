// Builds the context of a stored procedure or a trigger.

import { performer, runNextCallback } from "./calls.js";
import { createQueryMethods } from "./chain.js";
import { createCollection } from "./collection.js";
import { refusal } from "./globals.js";
import { Links } from "./links.js";
import { createMessage } from "./message.js";

/**
 * @typedef {object} Host The ways out of the interpreter.
 * @property {(operation: string) => object | undefined} send
 * @property {(reason: unknown) => void} abort
 * @property {(text: string) => void} [log] Present if the request asked for the log.
 *
 * @typedef {object} Setup
 * @property {string} selfLink
 * @property {string} altLink
 * @property {string} keyPaths The JSON of an array that has the names of each path.
 * @property {number} bodyLengthMax
 * @property {Record<string, unknown>} request
 * @property {Record<string, unknown>} [response] A pre-trigger has none, and writes the request.
 */

/**
 * @param {Host} host
 * @param {Setup} setup
 * @returns {{runNextCallback: () => boolean, changedBody: () => string | undefined}}
 */
export function install(host, setup) {
  const request = createMessage(setup.request, setup.response ? undefined : setup.bodyLengthMax);
  const response = setup.response && createMessage(setup.response, setup.bodyLengthMax);
  const perform = performer(host.send);
  const collection = {
    ...createCollection(perform, new Links(setup.selfLink, setup.altLink)),
    ...createQueryMethods(perform, response),
    getPartitionKeyDefinition: () => JSON.parse(setup.keyPaths),
  };
  const context = {
    getCollection: () => collection,
    getRequest: () => request,
    ...(response && { getResponse: () => response }),
    abort(reason) {
      host.abort(reason);
      throw reason;
    },
  };
  globalThis.getContext = () => context;
  globalThis.__ = { ...collection, request, response };
  if (host.log) globalThis.console.log = (...args) => host.log(format(args));

  // A body that is left alone keeps its text, and so integers that JavaScript would round.
  const bodyText = () => JSON.stringify((setup.response ?? setup.request).Body);
  const original = bodyText();
  return { runNextCallback, changedBody: () => [bodyText()].find((text) => text !== original) };
}

/**
 * @param {unknown[]} args
 * @returns {string}
 */
function format([first, ...values]) {
  if (values.length === 0) return String(first);
  if (typeof first !== "string") {
    throw refusal("First argument to console.log should be a string containing zero or more substitution strings.");
  }
  return first.replace(/%[s%]/g, (mark) => (mark === "%%" ? "%" : String(values.shift())));
}
