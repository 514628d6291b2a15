// Request units and expiry, as they happen.

/** @import { Container } from "../account.js" */
/** @import { Series } from "../ui/chart.js" */

import { samplesOf } from "../history.js";
import { h } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { latest, live } from "../monitor.js";
import { card, tiles } from "../ui/blocks.js";
import { barChart } from "../ui/chart.js";
import { billCard } from "./bill.js";
import { requestsCard } from "./requests.js";

/** @type {Series[]} */
const SPENDING = [
  { label: "Requests", key: "requestRate" },
  { label: "Purge", key: "purgeRate" },
];

/** @param {Container} container */
export function activityTab(container) {
  const samples = () => samplesOf(container);
  const limit = () => {
    const { throughput, sharedThroughput } = latest(container);
    return { label: sharedThroughput ? "Shared budget" : "Budget", value: throughput.ruPerSecond };
  };
  /** @type {(title: string, series: Series) => Node} */
  const small = (title, series) => card(title, barChart(title, { series: [series], samples }));
  const spending = "Request units per second";
  const bill = billCard(
    () => ({ bill: latest(container).estimatedBill, inUse: latest(container).throughput.mode }),
    container.sharedThroughput ? "all containers that share this throughput" : "this container",
  );
  return h(
    "div",
    "stack",
    live(h("div"), () => totals(latest(container)), tiles),
    h("div", "with-aside level", card(spending, barChart(spending, { series: SPENDING, samples, limit })), bill),
    h(
      "div",
      "columns small-charts",
      small("Live items", { label: "Items", key: "items" }),
      small("Expiry backlog", { label: "Waiting for the purge", key: "backlog" }),
      small("Over the budget", { label: "Requests", key: "throttled" }),
    ),
    requestsCard(container),
  );
}

/**
 * @param {Container} container
 * @returns {[string, string][]}
 */
function totals(container) {
  return [
    ["Live items", number(container.items)],
    ["Expired, waiting", number(container.expiredPending)],
    ["Purged", number(container.expiredPurged)],
    ["Request RU", number(container.requestRu)],
    ["Purge RU", number(container.expiryRu)],
    ["Over budget", number(container.throttled)],
    ["Refused with 429", number(container.refused)],
  ];
}
