// One page of items, whose lifetimes run down with the emulator's clock.

/** @import { Container } from "../account.js" */
/** @import { Item } from "../api/types.js" */

import { keyOf } from "../api/items.js";
import { h } from "../lib/dom.js";
import { expiryOf } from "../lib/expiry.js";
import { clipped, counted, duration, timestamp } from "../lib/format.js";
import { membersOf } from "../lib/json.js";
import { account, live, watch } from "../monitor.js";
import { table } from "../ui/blocks.js";
import { button } from "../ui/controls.js";

const PREVIEW_LENGTH = 200;
/** Members that have a column of their own, or that every item has. */
const UNPREVIEWED = ["id", "_rid", "_self", "_etag", "_attachments", "_ts"];

/**
 * @param {Container} container As it was when the items were read, so that none which has expired comes back.
 * @param {Item[]} items
 * @param {{ open: (item: Item) => unknown, isOpen: (item: Item) => boolean }} panel
 */
export function itemTable(container, items, { open, isOpen }) {
  const { paths } = container.definition.partitionKey;
  const remaining = (/** @type {Item} */ item) => {
    const expiry = expiryOf(container, item);
    return expiry && { ...expiry, seconds: expiry.at - account.clock.now };
  };
  const hasExpired = (/** @type {Item} */ item) => (remaining(item)?.seconds ?? 1) <= 0;
  const hasKeyColumn = paths.join() !== "/id";
  const openers = items.map((item) =>
    Object.assign(
      button(item.value.id, () => open(item), "plain"),
      { title: item.value.id },
    ),
  );
  const cells = items.map((item, at) => [
    openers[at],
    ...(hasKeyColumn ? [key(container, item)] : []),
    h("code", "muted", preview(item, paths)),
    live(h("span", "lifetime"), () => remaining(item), lifetime),
  ]);
  /** @type {[string, string][]} */
  const keyColumn = hasKeyColumn ? [[paths.join(", "), "key"]] : [];
  const list = table("Items", [["id", "opener"], ...keyColumn, ["Content"], ["Expires in", "expiry"]], cells);
  watch(list, () =>
    list.querySelectorAll("tbody tr").forEach((row, at) => {
      row.toggleAttribute("hidden", hasExpired(items[at]));
      openers[at].ariaCurrent = isOpen(items[at]) ? "true" : null;
    }),
  );
  const gone = live(
    h("div", { className: "slot", role: "status" }),
    () => items.filter(hasExpired).length,
    (count) => count > 0 && h("div", "notice warning", `${counted(count, "item")} expired since this page was loaded.`),
  );
  return [gone, list];
}

/**
 * As JSON, since 5 and "5" are different keys.
 * @param {Container} container
 * @param {Item} item
 */
function key(container, item) {
  const parts = keyOf(container, item.text).map((part) => (part === "{}" ? "(none)" : part));
  return h("code", { title: parts.join(", ") }, parts.join(", "));
}

/**
 * @param {Item} item
 * @param {string[]} keyPaths
 */
function preview({ text }, keyPaths) {
  const members = [...membersOf(text)].filter(
    ([name]) => !UNPREVIEWED.includes(name) && !keyPaths.includes(`/${name}`),
  );
  return clipped(members.map(([name, json]) => `${name}: ${json}`).join(", "), PREVIEW_LENGTH);
}

/** @param {{ at: number, lifetime: number, seconds: number } | undefined} left */
function lifetime(left) {
  if (!left) return h("span", "muted", "never");
  const seconds = Math.max(0, left.seconds);
  const className = seconds * 5 <= left.lifetime ? "ending" : "";
  const bar = h("progress", { className, max: left.lifetime, value: seconds, ariaHidden: "true" });
  return [bar, h("span", { title: timestamp(left.at) }, duration(seconds))];
}
