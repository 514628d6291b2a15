// The frame of the page, and the view that the URL asks for.

import { findContainer, findDatabase } from "../account.js";
import { h } from "../lib/dom.js";
import { account, live, repaint } from "../monitor.js";
import { currentRoute, link } from "../route.js";
import { emptyState } from "../ui/blocks.js";
import { button } from "../ui/controls.js";
import { toasts } from "../ui/notices.js";
import { themeButton } from "../ui/theme.js";
import { clockControls } from "./clock.js";
import { containerView } from "./container.js";
import { databaseView } from "./database.js";
import { logo } from "./gate.js";
import { overview } from "./overview.js";
import { sidebar } from "./sidebar.js";
import { TOOLS } from "./tools.js";

export function shell() {
  window.onhashchange = repaint;
  const main = live(h("main", { tabIndex: -1 }), place, view);
  const brand = h("a", { className: "brand", href: link() }, logo(), "Cosmolite");
  return h(
    "div",
    "shell",
    h(
      "div",
      "skip",
      button("Skip to the content", () => main.focus()),
    ),
    h("header", "top row", brand, clockControls(), themeButton()),
    sidebar(),
    main,
    h(
      "div",
      { className: "notice error offline-notice", role: "alert" },
      "The emulator is not answering. The figures here are the last that it gave.",
    ),
    toasts,
  );
}

/**
 * The view is built anew when any of this changes, as when a client recreates a container with
 * another key. A container's tabs are left to its view, so that the focus stays on them.
 */
function place() {
  const { tool, database, id } = currentRoute();
  const [owner, container] = [findDatabase(account, database), findContainer(account, { database, id })];
  const shape = id
    ? container && [container.definition.partitionKey, container.sharedThroughput]
    : owner && [Boolean(owner.throughput)];
  return { tool, database, id, shape, billing: account.billing };
}

/** @param {ReturnType<typeof place>} name */
function view(name) {
  const tool = TOOLS.find((one) => one.name === name.tool);
  document.title = [tool?.label, name.id, name.database, "Cosmolite"].filter(Boolean).join(" · ");
  if (tool) return tool.view();
  if (!name.database) return overview();
  const [database, container] = [findDatabase(account, name.database), findContainer(account, name)];
  if (container) return containerView(container);
  if (database && !name.id) return databaseView(database);
  const kind = name.id ? "container" : "database";
  const back = h("a", { href: link() }, "Go to the overview");
  return emptyState(
    kind,
    `There is no ${kind} “${name.id ?? name.database}”`,
    "It will show here if it is created.",
    back,
  );
}
