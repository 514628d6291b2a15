// Figures and times as people read and type them.

/** @import { Throughput } from "../api/types.js" */

/** @type {Record<string, number>} */
const UNIT_SECS = { w: 604800, d: 86400, h: 3600, m: 60, s: 1 };

export const number = new Intl.NumberFormat("en", { maximumFractionDigits: 2 }).format;
export const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;
const cents = new Intl.NumberFormat("en", { style: "currency", currency: "USD" }).format;
const fractions = new Intl.NumberFormat("en", { style: "currency", currency: "USD", maximumSignificantDigits: 2 })
  .format;

/** @param {number} amount */
export function money(amount) {
  return amount > 0 && amount < 0.01 ? fractions(amount) : cents(amount);
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} seconds */
function unitsOf(seconds) {
  return ["d", "h", "m", "s"].map((unit) => {
    const count = Math.floor(seconds / UNIT_SECS[unit]);
    seconds %= UNIT_SECS[unit];
    return count ? `${count}${unit}` : "";
  });
}

/**
 * The largest unit and the one after it, as in "2d 4h".
 * @param {number} seconds
 */
export function duration(seconds) {
  const parts = unitsOf(seconds);
  const first = parts.findIndex(Boolean);
  return first < 0 ? "0s" : `${parts[first]} ${parts[first + 1] ?? ""}`.trim();
}

/**
 * With every unit, so that `parseDuration` reads the same back.
 * @param {number} seconds
 */
export function exactDuration(seconds) {
  return unitsOf(seconds).filter(Boolean).join(" ") || "0s";
}

/**
 * Reads "90" or "1h30m" as seconds.
 * @param {string} typed
 */
export function parseDuration(typed) {
  const text = typed.trim();
  if (/^\d+$/.test(text)) return Number(text);
  if (!/^(\d+[wdhms]\s*)+$/.test(text)) {
    throw new Error("A duration is a number of seconds, or has units: 45s, 1h30m, 90d, 2w.");
  }
  return [...text.matchAll(/(\d+)(\D)/g)].reduce((sum, [, count, unit]) => sum + Number(count) * UNIT_SECS[unit], 0);
}

/** @param {number} seconds Since 1970. */
export function timestamp(seconds) {
  return `${new Date(seconds * 1000).toISOString().slice(0, 19).replace("T", " ")} UTC`;
}

/** @param {number | null} defaultTtl */
export function ttlSetting(defaultTtl) {
  if (defaultTtl === null) return "Off";
  return defaultTtl === -1 ? "On, no default" : exactDuration(defaultTtl);
}

/** @param {{ throughput: Throughput, sharedThroughput?: boolean }} owner */
export function throughputSetting({ throughput: { mode, ruPerSecond }, sharedThroughput }) {
  if (mode === "serverless") return "Serverless";
  return `${number(ruPerSecond)} RU/s${mode === "autoscale" ? " autoscale" : ""}${sharedThroughput ? ", shared" : ""}`;
}

/**
 * @param {string} text
 * @param {number} length
 */
export function clipped(text, length) {
  return text.length > length ? `${text.slice(0, length)}…` : text;
}
