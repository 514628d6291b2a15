// The rules that make chosen requests fail or wait.

/** @import { FaultRule } from "../api/types.js" */

import { fullName } from "../account.js";
import { addFault, readFaults, removeFault } from "../api/control.js";
import { h } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { account, polled, refresh } from "../monitor.js";
import { badge, emptyState, pageHeader, table } from "../ui/blocks.js";
import { button, field, input, select } from "../ui/controls.js";
import { openDialog } from "../ui/dialog.js";
import { icon } from "../ui/icons.js";

const OPERATIONS =
  "create upsert read replace patch delete batch deleteByKey readFeed changeFeed query execute queryPlan keyRanges metadata account addresses barrier";

/** @type {[string, string?][]} */
const COLUMNS = [
  ["Effect", "wrap"],
  ["Strikes", "wrap"],
  ["Hits", "number"],
  ["Actions", "number"],
];

export function faultsView() {
  const advice = "A rule makes chosen requests fail or wait, so that you can see how an application copes.";
  return h(
    "div",
    "page",
    pageHeader("Fault rules", button([icon("add"), "New rule"], askForRule, "primary")),
    polled(readFaults, (rules) =>
      rules.length ? table("Fault rules", COLUMNS, rules.map(row)) : emptyState("fault", "No fault rules", advice),
    ),
    h("small", {}, "The oldest rule that strikes a request decides. Rules strike this page's reads and writes too."),
  );
}

/** @param {FaultRule} rule */
function row({ id, hits, count, rate, operations, database, container, region, status, substatus, delayMs, drop }) {
  const effects = [
    delayMs !== null && `wait ${number(delayMs)} ms`,
    status !== null && `answer ${status}${substatus === null ? "" : `/${substatus}`}`,
    drop && `drop the connection ${drop} it runs`,
  ];
  const targets = [
    rate !== null && `${number(rate * 100)}% of`,
    operations.join(", ") || "all operations on items",
    (database ?? container) && `in ${database ?? "any database"} / ${container ?? "any container"}`,
    region && `in ${region}`,
  ];
  const remove = button("Remove", () => removeFault(id).then(refresh));
  return [
    effects.filter(Boolean).join(", then "),
    targets.filter(Boolean).join(" "),
    [hits === count && badge("spent"), h("span", {}, number(hits), count !== null && ` of ${number(count)}`)],
    Object.assign(remove, { ariaLabel: `Remove rule ${id}` }),
  ];
}

function askForRule() {
  /** @type {(names: string[], all: string) => HTMLSelectElement} */
  const oneOrAll = (names, all) =>
    select([["", all], ...names.map((name) => /** @type {[string, string]} */ ([name, name]))]);
  /** @type {(min: number, max: number, placeholder: string) => HTMLInputElement} */
  const figure = (min, max, placeholder) => input({ type: "number", min: String(min), max: String(max), placeholder });
  const effect = select([
    ["status", "Answer with an error"],
    ["before", "Drop the connection before it runs"],
    ["after", "Drop the connection after it runs"],
    ["delay", "Only wait"],
  ]);
  const [status, substatus] = [
    Object.assign(figure(400, 599, ""), { value: "503", required: true }),
    figure(0, 99_999, "The usual"),
  ];
  const [delay, count, share] = [figure(0, 600_000, "None"), figure(1, 1e9, "Until removed"), figure(0, 100, "100")];
  const [operation, container] = [
    oneOrAll(OPERATIONS.split(" "), "All on items"),
    oneOrAll(account.containers.map(fullName), "All"),
  ];
  const region = oneOrAll(
    account.regions.map(({ name }) => name),
    "All",
  );
  const answer = h("div", "pair", field("Status", status), field("Substatus", substatus));
  effect.onchange = () => (answer.hidden = status.disabled = substatus.disabled = effect.value !== "status");

  const read = (/** @type {HTMLInputElement} */ typed) => (typed.value && !typed.disabled ? typed.valueAsNumber : null);
  const act = async () => {
    const [database, id] = container.value ? container.value.split("/") : [];
    await addFault({
      status: read(status),
      substatus: read(substatus),
      drop: ["before", "after"].find((point) => point === effect.value),
      delayMs: read(delay),
      operations: operation.value ? [operation.value] : [],
      database,
      container: id,
      region: region.value || null,
      count: read(count),
      rate: share.value ? share.valueAsNumber / 100 : null,
    });
    await refresh();
  };
  openDialog(
    { title: "New fault rule", verb: "Add", act },
    field("Effect", effect),
    answer,
    field("Wait first, in ms", delay),
    h("div", "pair", field("Operation", operation), field("Container", container)),
    account.regions.length > 1 && field("Region", region),
    h("div", "pair", field("Times", count), field("Percent of requests", share)),
  );
}
