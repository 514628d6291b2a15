// A container's heading and tabs.

/** @import { Container } from "../account.js" */

import { h } from "../lib/dom.js";
import { counted, throughputSetting, ttlSetting } from "../lib/format.js";
import { latest, live, watch } from "../monitor.js";
import { currentRoute, link } from "../route.js";
import { badge, pageHeader } from "../ui/blocks.js";
import { activityTab } from "./activity.js";
import { feedTab } from "./feed.js";
import { itemsTab } from "./items.js";
import { queryTab } from "./query.js";
import { scriptsTab } from "./scripts.js";
import { settingsTab } from "./settings.js";

const TABS = [
  { name: "items", label: "Items", view: itemsTab },
  { name: "query", label: "Query", view: queryTab },
  { name: "activity", label: "Activity", view: activityTab },
  { name: "feed", label: "Change feed", view: feedTab },
  { name: "procedures", label: "Scripts", view: scriptsTab },
  { name: "settings", label: "Settings", view: settingsTab },
];

const currentTab = () => TABS.find(({ name }) => name === currentRoute().tab) ?? TABS[0];

/** @param {Container} container */
export function containerView(container) {
  const { database, id } = container;
  const tabs = TABS.map((tab) => {
    const element = h("a", { href: link(database, id, tab.name) }, tab.label);
    return watch(element, () => (element.ariaCurrent = tab === currentTab() ? "page" : null));
  });
  const title = [h("a", { className: "muted", href: link(database) }, database), h("span", "muted", " / "), id];
  const summary = live(
    h("div", "row"),
    () => facts(latest(container)),
    (texts) => texts.map((text) => badge(text)),
  );
  return h(
    "div",
    "page",
    pageHeader(title, summary),
    h("nav", { className: "tabs", ariaLabel: "Container" }, tabs),
    live(h("div", "tab"), currentTab, ({ view }) => view(latest(container))),
  );
}

/** @param {Container} container */
function facts(container) {
  return [
    counted(container.items, "item"),
    `Key: ${container.definition.partitionKey.paths.join(", ")}`,
    `TTL: ${ttlSetting(container.defaultTtl)}`,
    throughputSetting(container),
    counted(container.partitions, "partition"),
  ];
}
