// Saying what a new time to live would do to the items, before it is saved.

/** @import { Container } from "../account.js" */

import { exportLines } from "../api/control.js";
import { toItem } from "../api/items.js";
import { h } from "../lib/dom.js";
import { expiryOf } from "../lib/expiry.js";
import { counted, duration, ttlSetting } from "../lib/format.js";
import { account, latest, refresh } from "../monitor.js";
import { confirmed } from "../ui/dialog.js";

/**
 * Asks only if some item would expire sooner than it does now.
 * @param {Container} container
 * @param {number | undefined} defaultTtl
 */
export async function acceptsTtl(container, defaultTtl) {
  if (defaultTtl === undefined) return true;
  await refresh();
  const { sooner, atOnce, last } = await losses(latest(container), defaultTtl);
  if (sooner === 0) return true;
  const later = `${counted(sooner - atOnce, "item")} will expire sooner than before, within ${duration(last)}.`;
  return confirmed(
    `Set the time to live to “${ttlSetting(defaultTtl)}”`,
    "Shorten their lives",
    atOnce > 0 && h("strong", {}, `${counted(atOnce, "item")} will expire at once. `),
    sooner > atOnce && `${later} `,
    "What the purge has taken does not come back.",
  );
}

/**
 * It reads an export, which unlike a query is free and cannot be throttled.
 * @param {Container} container
 * @param {number} defaultTtl
 */
async function losses(container, defaultTtl) {
  const changed = { ...container, defaultTtl };
  let [sooner, atOnce, last] = [0, 0, 0];
  for await (const lines of exportLines(container, true)) {
    for (const item of lines.split("\n").filter(Boolean).map(toItem)) {
      const [before, after] = [container, changed].map((setting) => expiryOf(setting, item)?.at ?? Infinity);
      if (after >= before) continue;
      sooner += 1;
      if (after <= account.clock.now) atOnce += 1;
      last = Math.max(last, after - account.clock.now);
    }
  }
  return { sooner, atOnce, last };
}
