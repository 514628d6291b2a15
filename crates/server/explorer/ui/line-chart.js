// Lines over a period. The legend has their values at its end, or where the pointer or the arrow keys pick.

/** @import { Plot } from "../api/types.js" */

import { fill, h, svg } from "../lib/dom.js";
import { duration, number } from "../lib/format.js";
import { entry, roundUp, rule } from "./chart.js";

const KEY_STEPS = 30;

/**
 * @param {Plot} plot
 * @param {number} period In seconds.
 */
export function lineChart({ title, lines }, period) {
  const top = roundUp(Math.max(1, ...lines.flatMap(({ points }) => points.map(([, value]) => value))));
  const strokes = lines.map(({ points }, at) => {
    const corners = points.map(([second, value]) => `${(second / period) * 100},${100 - (value / top) * 100}`);
    return svg("polyline", { class: `line-${at}`, points: corners.join(" ") });
  });
  const [legend, cursor] = [h("figcaption", "legend"), svg("g", { class: "jump" })];
  const picture = svg(
    "svg",
    {},
    [0, top / 2, top].map((value) => rule("grid", value, top)),
    svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, strokes),
    cursor,
  );
  let picked = 1;
  const pick = (/** @type {number} */ share) => {
    picked = Math.min(Math.max(0, share), 1);
    const shown = lines.map(({ points }) => points.find(([second]) => second >= picked * period) ?? [period, 0]);
    const entries = lines.map(({ name }, at) => entry(`line-${at}`, name, number(shown[at][1])));
    fill(legend, entries, h("span", {}, `at ${duration(shown[0]?.[0] ?? period)}`));
    fill(cursor, svg("line", { x1: `${picked * 100}%`, x2: `${picked * 100}%`, y1: 0, y2: "100%" }));
  };
  pick(1);
  const plot = h("div", { className: "plot", role: "img", ariaLabel: title, tabIndex: 0 }, picture);
  plot.onpointermove = (event) => pick(event.offsetX / plot.clientWidth);
  plot.onpointerleave = plot.onblur = () => pick(1);
  plot.onkeydown = ({ key }) => {
    if (key === "ArrowLeft" || key === "ArrowRight") pick(picked + (key === "ArrowLeft" ? -1 : 1) / KEY_STEPS);
  };
  const ticks = [0, period / 2, period].map((second) => h("span", {}, duration(second)));
  return h("figure", "chart", h("h3", {}, title), legend, plot, h("div", "axis", ticks));
}
