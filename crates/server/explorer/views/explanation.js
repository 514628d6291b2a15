// What a query costs, and the indexing policy under which it would cost less.

/** @import { Container } from "../account.js" */
/** @import { Explanation } from "../api/types.js" */

import { changeContainer } from "../api/resources.js";
import { h } from "../lib/dom.js";
import { counted, number } from "../lib/format.js";
import { latest, refresh } from "../monitor.js";
import { badge, card, tiles } from "../ui/blocks.js";
import { codeBlock } from "../ui/code.js";
import { form, submitButton } from "../ui/controls.js";
import { toast } from "../ui/notices.js";

/**
 * @param {Container} container
 * @param {Explanation} found
 * @param {() => unknown} explainAgain
 */
export function explanationView(container, found, explainAgain) {
  const figures = tiles([
    ["Charge", `${number(found.charge ?? 0)} RU`],
    ["Items read", number(found.itemsLoaded)],
    ["Rows", number(found.itemsReturned)],
    ["Scan", found.scanned ? "Yes" : "No"],
  ]);
  const indexes = [
    found.indexesUsed.map((path) => badge(`Index: ${path}`)),
    found.potentialIndexes.map((path) => badge(`Not indexed: ${path}`, "warning")),
  ];
  return h(
    "div",
    "stack",
    found.refusal === null ? figures : h("p", "notice error", `The query is refused. ${found.refusal}`),
    h("div", "slot row", indexes),
    found.advice.map((text) => h("p", "notice", text)),
    card("Index advice", suggestion(container, found, explainAgain)),
  );
}

/** @type {(...args: Parameters<typeof explanationView>) => Node} */
function suggestion(container, { suggestedPolicy, suggestedCharge, suggestedItemsLoaded }, explainAgain) {
  if (!suggestedPolicy) return h("p", {}, "No other indexing policy would change this charge.");
  const policy = () => JSON.stringify(latest(container).definition.indexingPolicy);
  const explained = policy();
  const apply = async () => {
    await refresh();
    if (policy() !== explained) throw new Error("The indexing policy has changed since. Press Explain again.");
    await changeContainer(container, { indexingPolicy: suggestedPolicy });
    toast("Indexing policy saved");
    await refresh();
    await explainAgain();
  };
  const gain = `Under this policy it costs ${number(suggestedCharge)} RU and reads ${counted(suggestedItemsLoaded, "item")}.`;
  const offer = h(
    "div",
    "row",
    h("p", "grow", gain, " Each index makes writes dearer."),
    submitButton("Apply this policy"),
  );
  return form(apply, [offer, codeBlock("Suggested policy", JSON.stringify(suggestedPolicy, null, 2), "json")]);
}
