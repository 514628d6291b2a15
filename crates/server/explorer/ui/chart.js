// A live bar chart of the last samples. The pointer or the arrow keys pick one to read.

/** @import { Sample } from "../history.js" */

import { WINDOW_SECS } from "../history.js";
import { fill, h, svg } from "../lib/dom.js";
import { compact, duration, number } from "../lib/format.js";
import { watch } from "../monitor.js";

/**
 * @typedef {{ label: string, key: keyof Sample }} Series The key is also its class, for the colour.
 * @typedef {{ label: string, value: number }} Limit
 * @typedef {object} Chart
 * @property {Series[]} series Stacked, with the first at the bottom.
 * @property {() => Sample[]} samples
 * @property {() => Limit} [limit]
 */

/** The least height of a bar that is not zero, in percent. */
const BAR_MIN = 1.5;
const LABEL_GAP_SECS = 6;

/**
 * @param {string} label
 * @param {Chart} chart
 */
export function barChart(label, { series, samples, limit }) {
  /** @type {number | undefined} How many seconds ago the picked sample ended. */
  let picked;
  const legend = h("figcaption", "legend");
  const plot = h("div", { className: "plot", role: "img", ariaLabel: label, tabIndex: 0 });
  const draw = () => {
    const [all, line] = [samples(), limit?.()];
    const peak = Math.max(0, ...all.map((sample) => series.reduce((sum, { key }) => sum + sample[key], 0)));
    // A limit far above the bars would flatten them, so it is left to the legend.
    const drawn = line && (peak === 0 || peak * 20 >= line.value) ? line.value : 0;
    const now = all.at(-1)?.end ?? 0;
    const shown = all.findLast((sample) => sample.start < now - (picked ?? 0));
    const entries = series.map(({ label, key }) => entry(key, label, shown ? number(shown[key]) : "–"));
    fill(
      legend,
      entries,
      line && entry("limit", drawn ? line.label : `${line.label}, above the chart`, number(line.value)),
    );
    fill(plot, picture(all, series, { top: roundUp(Math.max(peak, drawn, 2)), line: drawn }, picked));
  };
  const pick = (/** @type {number | undefined} */ age) => {
    picked = age === undefined ? age : Math.min(Math.max(0, age), WINDOW_SECS - 1);
    draw();
  };
  plot.onpointermove = (event) => pick(Math.floor((1 - event.offsetX / plot.clientWidth) * WINDOW_SECS));
  plot.onpointerleave = plot.onblur = () => pick(undefined);
  plot.onkeydown = ({ key }) => {
    if (key === "ArrowLeft" || key === "ArrowRight") pick((picked ?? 0) + (key === "ArrowLeft" ? 1 : -1));
  };
  const axis = h("div", "axis", h("span", {}, `${WINDOW_SECS} s ago`), h("span", {}, "now"));
  return watch(h("figure", "chart", legend, plot, axis), draw);
}

/**
 * @param {string} colour
 * @param {string} label
 * @param {string} value
 */
export function entry(colour, label, value) {
  return h("span", {}, h("i", colour), label, " ", h("b", {}, value));
}

/**
 * Lengths are in percent, so the picture fits any width and its text is not stretched.
 * @param {Sample[]} samples
 * @param {Series[]} series
 * @param {{ top: number, line: number }} scale
 * @param {number | undefined} picked
 */
function picture(samples, series, { top, line }, picked) {
  const now = samples.at(-1)?.end ?? 0;
  const x = (/** @type {number} */ second) => Math.max(0, 100 - ((now - second) / WINDOW_SECS) * 100);
  return svg(
    "svg",
    {},
    [0, top / 2, top].map((value) => rule("grid", value, top)),
    picked !== undefined && column("picked", x(now - picked - 1), x(now - picked), 0, 100),
    samples.map((sample) => stack(sample, series, x(sample.start), x(sample.end), top)),
    line > 0 && rule("limit", line, top),
    jumps(samples, x),
  );
}

/** @type {(kind: "grid" | "limit", value: number, top: number) => Node} */
export function rule(kind, value, top) {
  const y = `${100 - (value / top) * 100}%`;
  const label = kind === "grid" && svg("text", { x: -8, y, dy: 4, "text-anchor": "end" }, compact(value));
  return svg("g", { class: kind }, svg("line", { x1: 0, x2: "100%", y1: y, y2: y }), label);
}

/**
 * @param {Sample} sample
 * @param {Series[]} series
 * @param {number} left
 * @param {number} right
 * @param {number} top
 */
function stack(sample, series, left, right, top) {
  let base = 0;
  return series.map(({ key }) => {
    const height = sample[key] && Math.max(BAR_MIN, (sample[key] / top) * 100);
    base += height;
    return height > 0 && column(key, left, right, base - height, height);
  });
}

/** @type {(kind: string, left: number, right: number, base: number, height: number) => Node} */
function column(kind, left, right, base, height) {
  const width = Math.max(0, right - left - 0.2);
  return svg("rect", {
    class: kind,
    x: `${left}%`,
    width: `${width}%`,
    y: `${100 - base - height}%`,
    height: `${height}%`,
  });
}

/**
 * Marks where the clock was advanced.
 * @param {Sample[]} samples
 * @param {(second: number) => number} x
 */
function jumps(samples, x) {
  const skips = samples.filter((sample) => sample.skipped);
  return skips.map(({ start, skipped }, at) => {
    const [left, hasRoom] = [`${x(start)}%`, at === 0 || start - skips[at - 1].start >= LABEL_GAP_SECS];
    const label = hasRoom && svg("text", { x: left, y: -5, "text-anchor": "middle" }, `+${duration(skipped)}`);
    return svg("g", { class: "jump" }, svg("line", { x1: left, x2: left, y1: 0, y2: "100%" }), label);
  });
}

/** @param {number} value */
export function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([1, 2, 4, 6, 8].find((step) => step * power >= value) ?? 10);
}
