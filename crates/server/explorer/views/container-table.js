/** @import { ContainerName, ContainerStats } from "../api/types.js" */

import { findContainer } from "../account.js";
import { h } from "../lib/dom.js";
import { number, throughputSetting, ttlSetting } from "../lib/format.js";
import { account, live } from "../monitor.js";
import { link } from "../route.js";
import { emptyState, table } from "../ui/blocks.js";
import { newContainerButton } from "./create.js";

/** @type {[heading: string, className: string, text: (container: ContainerStats) => string][]} */
const COLUMNS = [
  ["Time to live", "", (container) => ttlSetting(container.defaultTtl)],
  ["Throughput", "", throughputSetting],
  ["Items", "number", (container) => number(container.items)],
  ["Expired, waiting", "number", (container) => number(container.expiredPending)],
  ["Request RU", "number", (container) => number(container.requestRu)],
  ["Purge RU", "number", (container) => number(container.expiryRu)],
  ["Over budget", "number", (container) => number(container.throttled)],
  ["Refused", "number", (container) => number(container.refused)],
];

/**
 * The containers of one database or of all, with their figures.
 * @param {string} [only]
 */
export function containerTable(only) {
  const names = () =>
    account.containers
      .filter(({ database }) => !only || database === only)
      .map(({ database, id }) => ({ database, id }));
  const advice = "Create one here, or connect an SDK with the connection string that the emulator printed.";
  return live(h("div", "containers"), names, (containers) =>
    containers.length
      ? table("Containers", [["Container"], ...COLUMNS.map(heading)], containers.map(row))
      : emptyState("container", "No containers yet", advice, newContainerButton(only)),
  );
}

/** @type {(column: (typeof COLUMNS)[number]) => [string, string]} */
const heading = ([text, className]) => [text, className];

/** @param {ContainerName} name */
function row(name) {
  const cells = COLUMNS.map(([, , text]) => {
    const read = () => {
      const container = findContainer(account, name);
      return container && text(container);
    };
    return live(h("span"), read, (shown) => shown);
  });
  return [h("a", { href: link(name.database, name.id) }, h("span", "muted", `${name.database} / `), name.id), ...cells];
}
