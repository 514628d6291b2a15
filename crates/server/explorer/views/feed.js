// A container's change feed, as it happens. Reads cost RU, so it runs only when asked, and only while it shows.

/** @import { Container } from "../account.js" */
/** @import { FeedMode } from "../api/feed.js" */

import { ChangeFeed } from "../api/feed.js";
import { hasStatus } from "../api/http.js";
import { fill, h } from "../lib/dom.js";
import { clipped, counted, number, timestamp } from "../lib/format.js";
import { indent, membersOf } from "../lib/json.js";
import { badge, emptyState } from "../ui/blocks.js";
import { codeBlock } from "../ui/code.js";
import { choice, form, stopper, submitButton } from "../ui/controls.js";
import { icon } from "../ui/icons.js";

const POLL_MS = 1000;
const ROWS_MAX = 200;
const PREVIEW_LENGTH = 200;

/** @type {[FeedMode, string][]} */
const MODES = [
  ["now", "From now"],
  ["beginning", "From the beginning"],
  ["versions", "All versions and deletes"],
];
const ADVICE =
  "Each key range is read once a second, and charged as any client is. Only “All versions and deletes” shows deletes and expiry.";

/** @param {Container} container */
export function feedTab(container) {
  /** @type {FeedMode} */
  let mode = "now";
  const modes = h(
    "fieldset",
    {},
    choice("Changes", MODES, mode, (chosen) => (mode = chosen)),
  );
  const [start, stop, progress] = [submitButton([icon("play"), "Start"]), stopper(), h("span", "muted")];
  const output = h("div", {}, emptyState("play", "Follow the change feed", ADVICE));

  /** @param {AbortSignal} signal */
  const follow = async (signal) => {
    const [feed, list] = [
      await ChangeFeed.open(container, mode),
      h("ul", { className: "slot changes", ariaLabel: "Changes" }),
    ];
    let count = 0;
    const take = (/** @type {string[]} */ changes) => {
      count += changes.length;
      list.prepend(
        ...changes
          .slice(-ROWS_MAX)
          .reverse()
          .map((change) => row(change, mode)),
      );
      while (list.children.length > ROWS_MAX) list.lastChild?.remove();
    };
    fill(output, list);
    while (output.isConnected) {
      const hitch = await feed.read(take, signal).then(() => "", explainHitch);
      const shown = count > ROWS_MAX ? `, the last ${ROWS_MAX} shown` : "";
      fill(progress, `${counted(count, "change")}${shown} · read for ${number(feed.charge)} RU${hitch}`);
      await pause(signal);
    }
  };
  const run = async () => {
    fill(progress);
    start.hidden = modes.disabled = true;
    await stop.run(follow).finally(() => (start.hidden = modes.disabled = false));
  };
  return h("div", "stack", form(run, h("div", "row", modes, start, stop.element, progress)), output);
}

/** @param {unknown} error */
function explainHitch(error) {
  if (hasStatus(error, 429)) return " · throttled, and trying again";
  throw hasStatus(error, 404) ? new Error("The container was deleted. Press Start to follow its successor.") : error;
}

/** @param {AbortSignal} signal */
async function pause(signal) {
  await new Promise((resolve) => {
    signal.onabort = resolve;
    setTimeout(resolve, POLL_MS);
  });
  signal.throwIfAborted();
}

/**
 * @param {string} change
 * @param {FeedMode} mode
 */
function row(change, mode) {
  const value = JSON.parse(change);
  const { metadata, current } =
    mode === "versions" ? value : { metadata: { operationType: "write", crts: value._ts }, current: value };
  const operation = metadata.timeToLiveExpired ? "expired" : metadata.operationType;
  const members = [...membersOf(mode === "versions" ? (membersOf(change).get("current") ?? "{}") : change)];
  const content = members.filter(([name]) => !/^(id$|_)/.test(name)).map(([name, json]) => `${name}: ${json}`);
  const summary = h(
    "summary",
    {},
    h("time", "muted", timestamp(metadata.crts)),
    badge(operation, metadata.operationType === "delete" ? "warning" : ""),
    h("strong", {}, current.id ?? metadata.id),
    h("code", "muted", clipped(content.join(", "), PREVIEW_LENGTH)),
  );
  // An item may be large, so it is laid out only when it is opened.
  const body = h("div");
  const ontoggle = () => fill(body, codeBlock("Change", indent(change), "json"));
  return h("li", {}, h("details", { ontoggle }, summary, body));
}
