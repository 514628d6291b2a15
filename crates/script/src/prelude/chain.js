// The JavaScript query API: `__.filter(...)`, `__.chain().map(...).value()` and the like.
//
// The service translates the functions to SQL. Here they run as they are, over a scan of the
// partition. A continuation is the place of the last row, so it survives writes between pages.

import { deliver, optionsAndCallback } from "./calls.js";
import { refusal } from "./globals.js";

/**
 * @typedef {{expand?: (value: any) => unknown[], sortKey?: Function, direction?: number}} Step
 * @typedef {{value: unknown, place: [key: unknown, position: number, index: number]}} Row
 * @typedef {import("./calls.js").Perform} Perform
 */

const PAGE_ROWS_DEFAULT = 100;
const PAGE_ROWS_CHOSEN = 1000;
const TYPE_ORDER = ["undefined", "null", "boolean", "number", "string", "object"];

/**
 * Each takes its own arguments off the front of the list, and leaves the options and the callback.
 * @type {Record<string, (args: any[]) => Step>}
 */
const STEPS = {
  filter(args) {
    const keeps = takeFunction(args);
    return { expand: (value) => (keeps(value) ? [value] : []) };
  },
  map(args) {
    const transform = takeFunction(args);
    return { expand: (value) => [transform(value)] };
  },
  pluck(args) {
    const name = args.shift();
    if (typeof name !== "string" || !name) throw refusal("The property name must be a string and cannot be empty.");
    return { expand: (value) => [value?.[name]] };
  },
  flatten(args) {
    // The service documents a deep flattening without `true`, but leaves the rows as they are.
    const isShallow = typeof args[0] === "boolean" && args.shift();
    return { expand: (value) => [value].flat(isShallow ? 1 : 0) };
  },
  unwind(args) {
    const select = takeFunction(args);
    const combine = typeof args[0] === "function" ? args.shift() : (_, element) => element;
    return { expand: (value) => [select(value) ?? []].flat().map((element) => combine(value, element)) };
  },
  sortBy: (args) => ({ sortKey: takeFunction(args), direction: 1 }),
  sortByDescending: (args) => ({ sortKey: takeFunction(args), direction: -1 }),
};

/**
 * @param {Perform} perform
 * @param {{appendBody: (text: string) => void}} [response] Takes the rows if no callback does.
 * @returns {object}
 */
export function createQueryMethods(perform, response) {
  /** @type {import("./calls.js").Callback} */
  const respond = (error, rows) => {
    if (error) throw error;
    if (!response) throw refusal("A query in a pre-trigger needs a callback, since there is no response.");
    response.appendBody(JSON.stringify(rows));
  };

  /** @type {(steps: Step[], rest: unknown[]) => {isAccepted: boolean}} */
  const run = (steps, rest) => {
    const { options, callback = respond } = optionsAndCallback(rest);
    return { isAccepted: deliver(answer(perform, steps, options), callback) };
  };

  /** @type {(steps: Step[]) => object} */
  const chain = (steps) => ({
    isAccepted: true,
    value: (...rest) => run(steps, rest),
    ...methods((step, rest) => {
      if (rest.some(Boolean)) throw refusal('In a chain, only "value" takes options or a callback.');
      return chain([...steps, step]);
    }),
  });

  return {
    chain: () => chain([]),
    // The service needs a function's captured values to translate it. Here closures have them.
    proxy() {
      return Object.create(this);
    },
    ...methods((step, rest) => run([step], rest)),
  };
}

/**
 * @param {(step: Step, rest: unknown[]) => object} proceed
 * @returns {object} A method for each kind of step.
 */
function methods(proceed) {
  const method = (take) => (...args) => {
    // The collection itself may come first.
    if (args[0]?.getSelfLink) args.shift();
    return proceed(take(args), args);
  };
  return Object.fromEntries(Object.entries(STEPS).map(([name, take]) => [name, method(take)]));
}

/**
 * @param {unknown[]} args
 * @returns {Function}
 */
function takeFunction(args) {
  if (typeof args[0] !== "function") throw refusal("The predicate/transform function must be provided.");
  return args.shift();
}

/**
 * @param {Perform} perform
 * @param {Step[]} steps
 * @param {{pageSize?: number, continuation?: string}} options
 * @returns {import("./calls.js").Answer | undefined}
 */
function answer(perform, steps, { pageSize, continuation }) {
  const size = pageSize < 0 ? PAGE_ROWS_CHOSEN : pageSize || PAGE_ROWS_DEFAULT;
  try {
    const rows = collect(perform, steps, continuation ? parsePlace(continuation) : undefined, size);
    if (rows === undefined) return undefined;
    const options = rows.length > size ? { continuation: formatPlace(rows[size - 1].place) } : {};
    return { result: rows.slice(0, size).map((row) => row.value), options };
  } catch (error) {
    return { error };
  }
}

/**
 * @param {Perform} perform
 * @param {Step[]} steps
 * @param {Row["place"] | undefined} last
 * @param {number} size
 * @returns {Row[] | undefined} The rows after `last` in order: more than `size`, if there are.
 */
function collect(perform, steps, last, size) {
  const direction = steps.findLast((step) => step.sortKey)?.direction;
  const compare = (a, b) => (direction ?? 0) * compareKeys(a[0], b[0]) || a[1] - b[1] || a[2] - b[2];
  let rows = [];
  let first = direction || !last ? 0 : last[1];
  // A sort must see every item, but keeps only the best.
  while (direction || rows.length <= size) {
    const scanned = perform({ scan: { first } });
    if (scanned === undefined) return undefined;
    if (scanned.error) throw scanned.error;
    if (scanned.result.length === 0) break;
    const found = scanned.result.flatMap(([position, item]) => rowsOf(item, position, steps));
    rows = rows.concat(found.filter((row) => !last || compare(row.place, last) > 0));
    rows = rows.sort((a, b) => compare(a.place, b.place)).slice(0, size + 1);
    first = scanned.result.at(-1)[0] + 1;
  }
  return rows;
}

/**
 * @param {object} item
 * @param {number} position
 * @param {Step[]} steps
 * @returns {Row[]}
 */
function rowsOf(item, position, steps) {
  let rows = [{ value: item }];
  for (const { expand, sortKey } of steps) {
    rows = rows.flatMap(({ value, key }) =>
      expand ? expand(value).map((next) => ({ value: next, key })) : { value, key: sortKey(value) },
    );
  }
  return rows.map(({ value, key }, index) => ({ value, place: [key, position, index] }));
}

/**
 * By the order of types that queries use.
 * @param {unknown} a
 * @param {unknown} b
 * @returns {number}
 */
function compareKeys(a, b) {
  const rank = (key) => TYPE_ORDER.indexOf(key === null ? "null" : typeof key);
  return rank(a) - rank(b) || (a > b) - (a < b);
}

/**
 * @param {Row["place"]} place
 * @returns {string}
 */
function formatPlace([key, position, index]) {
  return JSON.stringify({ key, position, index });
}

/**
 * @param {string} continuation
 * @returns {Row["place"]}
 */
function parsePlace(continuation) {
  try {
    const { key, position, index } = JSON.parse(continuation);
    if (Number.isInteger(position) && Number.isInteger(index)) return [key, position, index];
  } catch {
    // Refused below, like any other text that is not ours.
  }
  throw refusal("Invalid Continuation Token");
}
