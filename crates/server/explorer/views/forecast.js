// What a described workload would cost under each kind of billing.

/** @import { Forecast, Outlook } from "../api/types.js" */

import { forecast } from "../api/control.js";
import { fill, h, reveal } from "../lib/dom.js";
import { parseDuration } from "../lib/format.js";
import { card, pageHeader, table } from "../ui/blocks.js";
import { Editor } from "../ui/code.js";
import { form, input, submitButton } from "../ui/controls.js";
import { icon } from "../ui/icons.js";
import { lineChart } from "../ui/line-chart.js";

/** What was typed outlasts a visit to another view. */
const typed = {
  period: "30d",
  workload: `[[container]]
name = "iot/readings"
partition_key = "/device"
default_ttl = "7d"
item = { id = "1", device = "a", celsius = 21.5 }
creates_per_second = 40
throughput = 400 # An offer of your own, to compare with the cheapest.`,
};

export function forecastView() {
  const [editor, period] = [
    new Editor("Workload", "toml", typed.workload),
    input({ required: true, size: 8, value: typed.period }),
  ];
  const output = h("div", "slot stack");
  const run = async () => {
    fill(output);
    reveal(output, report(await forecast(editor.text, parseDuration(period.value))));
  };
  const content = form(run, editor.element, [
    h("label", "row", "Period", period),
    submitButton([icon("play"), "Forecast"]),
  ]);
  content.oninput = () => Object.assign(typed, { workload: editor.text, period: period.value });
  const command = h("code", {}, "cosmolite forecast --init");
  const advice = h(
    "p",
    "muted",
    "Describe your traffic in TOML, or paste what ",
    command,
    " drafts from this emulator's.",
  );
  return h("div", "page", pageHeader("Forecast"), advice, content, output);
}

/** @param {Forecast} forecast */
function report({ title, periodSeconds, recommendation, caveat, headings, containers }) {
  /** @type {[string, string][]} */
  const columns = headings.map((heading, at) => [heading, at ? "number" : ""]);
  const outlook = (/** @type {Outlook} */ { name, facts, rows, notes, charts }) =>
    card(name, [
      h(
        "dl",
        "facts",
        facts.map(([label, text]) => [h("dt", {}, label), h("dd", {}, text)]),
      ),
      table("Billing", columns, rows),
      notes.map((note) => h("p", "notice warning", note)),
      h(
        "div",
        "columns",
        charts.map((chart) => lineChart(chart, periodSeconds)),
      ),
    ]);
  return [card(title, [h("p", {}, h("strong", {}, recommendation)), h("small", {}, caveat)]), containers.map(outlook)];
}
