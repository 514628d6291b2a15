import { svg } from "../lib/dom.js";

/** Strokes on a grid of 16 by 16. */
const PATHS = {
  add: "M8 3v10M3 8h10",
  close: "M4 4l8 8M12 4l-8 8",
  container: "M2.5 5L8 2l5.5 3v6L8 14l-5.5-3zM2.5 5L8 8l5.5-3M8 8v6",
  database: "M3 4a5 2 0 1 0 10 0A5 2 0 1 0 3 4v8a5 2 0 0 0 10 0V4M3 8a5 2 0 0 0 10 0",
  fault: "M9 2L3.5 9H8l-1 5 5.5-7H8z",
  forecast: "M2.5 2.5v11h11M5 10l3-3 2 2 3.5-4.5",
  overview: "M2.5 2.5h4v4h-4zM9.5 2.5h4v4h-4zM2.5 9.5h4v4h-4zM9.5 9.5h4v4h-4z",
  pause: "M5.5 3.5v9M10.5 3.5v9",
  play: "M5 3l8 5-8 5z",
  reload: "M13 8a5 5 0 1 1-1.6-3.7M12 2v3H9",
  snapshot: "M2 5h3l1-2h4l1 2h3v8H2zM6 8.8a2 2 0 1 0 4 0 2 2 0 1 0-4 0",
  theme: "M13.5 9.5a5.8 5.8 0 1 1-7-7 5.5 5.5 0 0 0 7 7z",
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export function icon(name) {
  return svg("svg", { class: "icon", viewBox: "0 0 16 16", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));
}
