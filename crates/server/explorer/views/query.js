// The query editor.

/** @import { Container } from "../account.js" */
/** @import { Query, Results } from "../api/query.js" */
/** @typedef {{ text: string, values: Map<string, string> }} Draft */

import { perContainer } from "../account.js";
import { explain } from "../api/control.js";
import { Refusal } from "../api/http.js";
import { fetchRows, noResults } from "../api/query.js";
import { fill, h, reveal } from "../lib/dom.js";
import { jsonOrString } from "../lib/json.js";
import { emptyState } from "../ui/blocks.js";
import { Editor, parameterNames } from "../ui/code.js";
import { button, field, form, input, stopper, submitButton } from "../ui/controls.js";
import { icon } from "../ui/icons.js";
import { errorNotice } from "../ui/notices.js";
import { explanationView } from "./explanation.js";
import { resultsView } from "./query-results.js";

const ROWS_AT_A_TIME = 100;

/** @type {(container: Container) => Draft} */
const draftFor = perContainer(() => ({ text: "SELECT * FROM c", values: new Map() }));

/** @param {Container} container */
export function queryTab(container) {
  const draft = draftFor(container);
  const editor = new Editor("Query", "sql", draft.text);
  const parameters = h("div", "slot parameters", parameterFields(draft));
  editor.area.addEventListener("input", () => {
    draft.text = editor.text;
    fill(parameters, parameterFields(draft));
  });
  const advice = "It runs over all partitions. Write @name in it to get a field for that parameter.";
  const [output, stop] = [h("div", {}, emptyState("play", "Run a query", advice)), stopper()];

  /**
   * @param {Query} query
   * @param {Results} earlier
   */
  const load = async (query, earlier) => {
    const results = await stop.run((signal) => fetchRows(container, query, ROWS_AT_A_TIME, earlier, signal));
    if (!results) return;
    const scrolled = output.querySelector(".results > *")?.scrollTop ?? 0;
    reveal(
      output,
      resultsView(results, () => load(query, results)),
    );
    output.querySelector(".results > *")?.scrollTo(0, scrolled);
  };
  /** @param {Query} query */
  const analyse = async (query) => {
    const found = await stop.run((signal) => explain(container, query, signal));
    if (found)
      reveal(
        output,
        explanationView(container, found, () => start(analyse, query)),
      );
  };
  /** @param {(query: Query) => Promise<void>} work */
  const start = (work, query = queryOf(draft)) => {
    fill(output);
    return work(query).catch((error) => reveal(output, errorNotice(located(error, query.text, editor))));
  };
  const run = () => start((query) => load(query, noResults()));
  const buttons = [
    submitButton([icon("play"), "Run"]),
    button("Explain", () => start(analyse)),
    stop.element,
    h("small", {}, "Ctrl+Enter runs it. Explain finds the indexes that it lacks."),
  ];
  return h("div", "stack", form(run, [editor.element, parameters], buttons), output);
}

/** @param {Draft} draft */
function parameterFields({ text, values }) {
  return parameterNames(text).map((name) => {
    const typed = input({ value: values.get(name) ?? "", placeholder: "JSON, or plain text" });
    typed.oninput = () => values.set(name, typed.value);
    return field(name, typed);
  });
}

/**
 * @param {Draft} draft
 * @returns {Query}
 */
function queryOf({ text, values }) {
  return { text, parameters: parameterNames(text).map((name) => [name, jsonOrString(values.get(name) ?? "")]) };
}

/**
 * Marks the first fault in the editor, and adds its line and column to each.
 * @param {unknown} error
 * @param {string} text
 * @param {Editor} editor
 */
function located(error, text, editor) {
  if (!(error instanceof Refusal)) return error;
  const first = error.faults.find((fault) => fault.location)?.location;
  if (first && editor.text === text) editor.mark(first);
  const faults = error.faults.map(({ message, location }) => {
    if (!location) return { message };
    const lines = text.slice(0, location.start).split("\n");
    return { message: `Line ${lines.length}, column ${lines[lines.length - 1].length + 1}: ${message}` };
  });
  return new Refusal(error.status, faults);
}
