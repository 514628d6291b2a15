// A query's rows, with what they cost.

/** @import { Results } from "../api/query.js" */

import { fill, h } from "../lib/dom.js";
import { clipped, number } from "../lib/format.js";
import { indent, membersOf } from "../lib/json.js";
import { badge, table, tiles } from "../ui/blocks.js";
import { codeBlock } from "../ui/code.js";
import { button, choice } from "../ui/controls.js";

const COLUMNS_MAX = 30;
const CELL_LENGTH_MAX = 200;

/** @type {"table" | "json"} The choice holds for later queries. */
let layout = "table";

/**
 * @param {Results} results
 * @param {() => unknown} loadMore
 */
export function resultsView({ rows, continuation, charge, requests, metrics, indexes }, loadMore) {
  const list = h("div", "results");
  const show = (/** @type {typeof layout} */ chosen) => {
    layout = chosen;
    if (!rows.length) return fill(list, h("p", "notice", "The query returned no rows."));
    return fill(
      list,
      layout === "table" ? rowTable(rows) : codeBlock("Results", indent(`[${rows.join(",")}]`), "json"),
    );
  };
  const figures = tiles([
    ["Rows", `${number(rows.length)}${continuation ? "+" : ""}`],
    ["Charge", `${number(charge)} RU`],
    ["Items read", number(metrics.retrievedDocumentCount)],
    ["Bytes read", number(metrics.retrievedDocumentSize)],
    ["Engine time", `${number(metrics.totalExecutionTimeInMs)} ms`],
    ["Requests", number(requests)],
  ]);
  const indexUse = [
    indexes.used.map((path) => badge(`Index: ${path}`)),
    indexes.missing.map((path) => badge(`Not indexed: ${path}`, "warning")),
  ];
  const layouts = choice(
    "Layout",
    [
      ["table", "Table"],
      ["json", "JSON"],
    ],
    layout,
    show,
  );
  const bar = h("div", "row", layouts, h("span", "row grow", indexUse), continuation && button("Load more", loadMore));
  return h("div", "stack", figures, bar, show(layout));
}

/** @param {string[]} rows */
function rowTable(rows) {
  const areObjects = rows.every((row) => row.startsWith("{"));
  const records = rows.map((row) => (areObjects ? membersOf(row) : new Map([["Value", row]])));
  const names = [...new Set(records.flatMap((record) => [...record.keys()]))];
  const shown = names.slice(0, COLUMNS_MAX);
  const cells = records.map((record) =>
    shown.map((name) => h("code", {}, clipped(record.get(name) ?? "", CELL_LENGTH_MAX))),
  );
  const cut =
    names.length > shown.length &&
    h("small", {}, `These are ${shown.length} of ${names.length} columns. JSON shows all.`);
  return [
    table(
      "Results",
      shown.map((name) => [name]),
      cells,
    ),
    cut,
  ];
}
