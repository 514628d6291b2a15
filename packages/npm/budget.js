// A limit on the request units that a block of code may spend.
"use strict";

/** @typedef {import("./index.js").Cost} Cost */

const LINES_SHOWN_MAX = 10;

class BudgetError extends Error {
  /**
   * @param {string} verdict
   * @param {Cost[]} costs
   */
  constructor(verdict, costs) {
    /** @param {Cost} cost */
    const line = (cost) => `${cost.charge.toFixed(2).padStart(10)} RU  ${cost.count} x ${heading(cost)}`;
    super([verdict, ...costs.slice(0, LINES_SHOWN_MAX).map(line)].join("\n"));
    this.name = "BudgetError";
    this.costs = costs;
  }
}

/**
 * @param {() => Promise<Cost[]>} readCosts
 * @param {number} requestUnits
 * @param {() => unknown} block
 * @param {{ allowScans?: boolean }} [options]
 * @returns {Promise<import("./index.js").Spending>}
 */
async function enforce(readCosts, requestUnits, block, { allowScans = true } = {}) {
  // Written this way round, the test refuses NaN and undefined too.
  if (!(requestUnits >= 0)) throw new TypeError(`expected a budget of 0 request units or more, not ${requestUnits}`);
  const before = await readCosts();
  await block();
  const costs = added(before, await readCosts());
  const charge = rounded(costs.reduce((sum, cost) => sum + cost.charge, 0));
  if (charge > requestUnits) throw new BudgetError(`Spent ${charge} RU of a budget of ${requestUnits} RU:`, costs);
  const scans = costs.filter((cost) => cost.scans > 0);
  if (!allowScans && scans.length > 0) throw new BudgetError("These queries scanned:", scans);
  return { charge, costs };
}

/**
 * @param {Cost[]} before
 * @param {Cost[]} after
 */
function added(before, after) {
  const earlier = new Map(before.map((cost) => [heading(cost), cost]));
  const costs = after.map((cost) => {
    const { count = 0, charge = 0, scans = 0 } = earlier.get(heading(cost)) ?? {};
    return { ...cost, count: cost.count - count, charge: rounded(cost.charge - charge), scans: cost.scans - scans };
  });
  return costs.filter((cost) => cost.charge > 0).sort((left, right) => right.charge - left.charge);
}

/** @param {Cost} cost */
function heading({ operation, database, container, query }) {
  return `${operation} ${database}/${container} ${query ?? ""}`.trimEnd();
}

/**
 * Charges are whole hundredths, which sums of floats drift from.
 * @param {number} charge
 */
function rounded(charge) {
  return Math.round(charge * 100) / 100;
}

module.exports = { BudgetError, enforce };
