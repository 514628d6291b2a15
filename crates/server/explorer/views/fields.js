// The fields that creating a resource and changing its settings share.

/** @import { Throughput } from "../api/types.js" */

import { h } from "../lib/dom.js";
import { exactDuration, parseDuration } from "../lib/format.js";
import { choice, field, input } from "../ui/controls.js";

const TTL_HINTS = {
  off: "Nothing expires, not even an item with a ttl of its own.",
  on: "Only items with a ttl of their own expire.",
  timed: "Items expire this long after their last write. An item's ttl wins.",
};

/** The least RU/s, and the step. */
const OFFER_LIMITS = { manual: [400, 100], autoscale: [1000, 1000] };

/** @param {number | null} initial */
export function ttlField(initial) {
  /** @type {keyof typeof TTL_HINTS} */
  let mode = initial === null ? "off" : initial === -1 ? "on" : "timed";
  const seconds = input({ required: true, value: exactDuration(initial && initial > 0 ? initial : 3600) });
  const [lifetime, hint] = [
    field("Default lifetime", seconds, "With units, as in 90d or 1h30m. A bare number is seconds."),
    h("small"),
  ];
  const show = (/** @type {keyof typeof TTL_HINTS} */ chosen) => {
    mode = chosen;
    lifetime.hidden = seconds.disabled = mode !== "timed";
    hint.textContent = TTL_HINTS[mode];
  };
  show(mode);
  const modes = choice(
    "Time to live",
    [
      ["off", "Off"],
      ["on", "On, no default"],
      ["timed", "On"],
    ],
    mode,
    show,
  );
  return {
    element: h("div", "stack", h("div", "field", modes, hint), lifetime),
    read: () => (mode === "timed" ? parseDuration(seconds.value) : mode === "on" ? -1 : undefined),
  };
}

/**
 * @param {Throughput | undefined} initial
 * @param {string} [without] The name of the option to have none, if there is one.
 */
export function throughputField(initial, without) {
  /** @typedef {"none" | keyof typeof OFFER_LIMITS} Mode */
  /** @type {Mode} */
  let mode = !initial ? "none" : initial.mode === "autoscale" ? "autoscale" : "manual";
  const figure = input({ type: "number", required: true, value: String(initial?.ruPerSecond ?? 0) });
  const amount = field("RU/s", figure, "Under autoscale, the maximum.");
  const show = (/** @type {Mode} */ chosen) => {
    mode = chosen;
    amount.hidden = figure.disabled = mode === "none";
    if (mode === "none") return;
    const [min, step] = OFFER_LIMITS[mode];
    Object.assign(figure, { min, step, value: Math.max(min, Math.ceil(Number(figure.value) / step) * step) });
  };
  show(mode);
  /** @type {[Mode, string][]} */
  const options = [
    ["manual", "Manual"],
    ["autoscale", "Autoscale"],
  ];
  if (without) options.unshift(["none", without]);
  return {
    element: h("div", "stack", choice("Throughput", options, mode, show), amount),
    /** @returns {Throughput | undefined} */
    read: () => (mode === "none" ? undefined : { mode, ruPerSecond: figure.valueAsNumber }),
  };
}
