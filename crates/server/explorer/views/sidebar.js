// The tree of databases and containers.

/** @import { Child } from "../lib/dom.js" */

import { findContainer } from "../account.js";
import { h } from "../lib/dom.js";
import { compact } from "../lib/format.js";
import { account, live, watch } from "../monitor.js";
import { currentRoute, link } from "../route.js";
import { iconButton } from "../ui/controls.js";
import { icon } from "../ui/icons.js";
import { askForContainer, askForDatabase } from "./create.js";
import { TOOLS } from "./tools.js";

export function sidebar() {
  const names = () =>
    account.databases.map(({ id, containers }) => ({ id, containers: containers.map((one) => one.id) }));
  return h(
    "nav",
    { className: "sidebar", ariaLabel: "Account" },
    h(
      "div",
      "tools",
      entry(link(), icon("overview"), "Overview"),
      TOOLS.map(({ name, picture, label }) => entry(`#${name}`, icon(picture), label)),
    ),
    h("div", "row", h("h2", "grow", "Databases"), iconButton("add", "New database", askForDatabase)),
    live(h("ul"), names, (databases) => (databases.length ? databases.map(branch) : h("li", "none", "None yet"))),
  );
}

/** @param {{ id: string, containers: string[] }} database */
function branch({ id: database, containers }) {
  const leaf = (/** @type {string} */ id) => {
    const count = live(h("small"), () => findContainer(account, { database, id })?.items ?? 0, compact);
    return h("li", {}, entry(link(database, id), icon("container"), id, count));
  };
  const add = iconButton("add", `New container in ${database}`, () => askForContainer(database));
  return h(
    "li",
    {},
    h("div", "branch", entry(link(database), icon("database"), database), add),
    h("ul", {}, containers.map(leaf)),
  );
}

/**
 * @param {string} href
 * @param {Node} picture
 * @param {string} name
 * @param {Child} [extra]
 */
function entry(href, picture, name, extra) {
  const element = h("a", { href, title: name }, picture, h("span", "grow", name), extra);
  return watch(element, () => {
    const { tool, database, id } = currentRoute();
    const current = tool ? `#${tool}` : link(...[database, id].filter((part) => part !== undefined));
    element.ariaCurrent = href === current ? "page" : null;
  });
}
