// Running a stored procedure.

/** @import { Container } from "../account.js" */
/** @import { Script } from "../api/types.js" */
/** @import { Child } from "../lib/dom.js" */

import { perContainer } from "../account.js";
import { Refusal } from "../api/http.js";
import { chargeOf } from "../api/rest.js";
import { logOf, runProcedure } from "../api/scripts.js";
import { fill, h, reveal } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { indent, jsonOrString, parseJson } from "../lib/json.js";
import { badge, card } from "../ui/blocks.js";
import { codeBlock } from "../ui/code.js";
import { field, form, input, stopper, submitButton } from "../ui/controls.js";
import { icon } from "../ui/icons.js";
import { errorNotice } from "../ui/notices.js";

const STOPPED = "Stopped waiting. The emulator gives a run five seconds, and commits one that ends in time.";

/** @type {(container: Container) => Map<string, string>} What each field held last. */
const typedFor = perContainer(() => new Map());

/**
 * @param {Container} container
 * @param {Script} procedure
 */
export function runCard(container, procedure) {
  const [{ paths }, typed] = [container.definition.partitionKey, typedFor(container)];
  /** @type {(name: string, properties: Partial<HTMLInputElement>) => HTMLInputElement} */
  const remembered = (name, properties) => {
    const element = input({ ...properties, value: typed.get(name) ?? properties.value ?? "" });
    element.oninput = () => typed.set(name, element.value);
    return element;
  };
  const key = paths.map((path) => remembered(path, { placeholder: "JSON, or plain text" }));
  const values = remembered(procedure.id, { value: "[]", required: true });
  const [output, stop] = [h("div", "slot stack"), stopper()];
  const run = async () => {
    fill(output);
    if (!Array.isArray(parseJson(values.value))) throw new Error('The arguments are a JSON array, such as ["a", 1].');
    const parts = key.map((part) => jsonOrString(part.value));
    try {
      const reply = await stop.run((signal) => runProcedure(container, procedure, parts, values.value, signal));
      const result = reply?.text ? codeBlock("Result", indent(reply.text), "json") : h("p", "muted", "It set no body.");
      reveal(output, reply ? outcome("Result", result, reply) : h("p", "notice warning", STOPPED));
    } catch (error) {
      if (!(error instanceof Refusal && output.isConnected)) throw error;
      reveal(output, outcome("Failed", errorNotice(error), error));
    }
  };
  const fields = [
    paths.map((path, at) => field(`Partition key ${path}`, key[at])),
    field("Arguments, as a JSON array", values),
  ];
  const buttons = [submitButton([icon("play"), "Run"]), stop.element];
  return card("Run the saved version", [form(run, h("div", "parameters", fields), buttons), output]);
}

/**
 * @param {string} title
 * @param {Child} content
 * @param {{ headers: Headers }} reply
 */
function outcome(title, content, reply) {
  const log = logOf(reply);
  return [
    h("div", "row", h("h2", {}, title), badge(`${number(chargeOf(reply))} RU`)),
    content,
    log ? [h("h2", {}, "Log"), codeBlock("Log", log)] : undefined,
  ];
}
