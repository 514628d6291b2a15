// Reading and editing stored procedures, triggers and user-defined functions.

/** @import { Container } from "../account.js" */
/** @import { Script } from "../api/types.js" */

import { fullName, perContainer } from "../account.js";
import { deleteResource } from "../api/resources.js";
import { createScript, replaceScript, scriptPath } from "../api/scripts.js";
import { h } from "../lib/dom.js";
import { latest, live, refresh, repaint, watch } from "../monitor.js";
import { card, emptyState } from "../ui/blocks.js";
import { Editor } from "../ui/code.js";
import { button, field, form, iconButton, input, select, submitButton } from "../ui/controls.js";
import { confirmDelete, openDialog } from "../ui/dialog.js";
import { hasDraft, keepDraft } from "../ui/draft.js";
import { toast } from "../ui/notices.js";
import { runCard } from "./script-run.js";

const KINDS = {
  storedProcedure: {
    noun: "stored procedure",
    heading: "Stored procedures",
    usage: "It runs as one transaction on the items of one partition key.",
    starter: { body: 'function greet(name) {\n  getContext().getResponse().setBody("Hello, " + name);\n}' },
  },
  trigger: {
    noun: "trigger",
    heading: "Triggers",
    usage: "It runs only for a write that names it, through an SDK's request options.",
    starter: {
      body: "function stamp() {\n  const request = getContext().getRequest();\n  request.setBody({ ...request.getBody(), stamped: true });\n}",
      triggerType: "Pre",
      triggerOperation: "Create",
    },
  },
  udf: {
    noun: "UDF",
    heading: "UDFs",
    usage: "A query calls it by its id, as in SELECT udf.double(c.n) FROM c.",
    starter: { body: "function double(n) {\n  return n * 2;\n}" },
  },
};
const KIND_NAMES = /** @type {Script["kind"][]} */ (Object.keys(KINDS));

/** @type {(container: Container) => { chosen?: string, opened: Map<string, Script> }} */
const stateOf = perContainer(() => ({ opened: new Map() }));

/** @type {(container: Container, script: Script) => string} */
const nameOf = (container, { kind, id }) => `${fullName(container)}/${kind}/${id}`;

/** @type {(container: Container, name: string) => Script | undefined} */
const storedScript = (container, name) => latest(container).scripts.find((one) => nameOf(container, one) === name);

/**
 * The stored scripts by name, and those that somebody has deleted while they had a draft.
 * @param {Container} container
 */
function allScripts(container) {
  const unsaved = [...stateOf(container).opened.values()].filter((script) => hasDraft(nameOf(container, script)));
  const gone = unsaved.filter((script) => !storedScript(container, nameOf(container, script)));
  return new Map([...latest(container).scripts, ...gone].map((script) => [nameOf(container, script), script]));
}

/** @param {Container} container */
export function scriptsTab(container) {
  const state = stateOf(container);
  const current = () => {
    const all = allScripts(container);
    if (!all.has(state.chosen ?? "")) [state.chosen] = all.keys();
    return all.get(state.chosen ?? "");
  };
  const detail = () => {
    const script = current();
    if (!script)
      return emptyState("play", "No scripts yet", "Add a stored procedure, a trigger or a UDF with its + button.");
    return [sourceCard(container, script), script.kind === "storedProcedure" && runCard(container, script)];
  };
  const sections = () => KIND_NAMES.map((kind) => menuSection(container, kind));
  const shown = live(h("div", "stack"), () => current() && state.chosen, detail);
  return h(
    "div",
    "with-menu",
    live(h("div", "menu"), () => [...allScripts(container).keys()], sections),
    shown,
  );
}

/**
 * @param {Container} container
 * @param {Script["kind"]} kind
 */
function menuSection(container, kind) {
  const state = stateOf(container);
  /** @param {[string, Script]} named */
  const entry = ([name, { id }]) => {
    const element = button(id, () => ((state.chosen = name), repaint()), "plain");
    return watch(element, () => {
      element.ariaCurrent = name === state.chosen ? "true" : null;
      element.classList.toggle("unsaved", hasDraft(name));
    });
  };
  const add = iconButton("add", `New ${KINDS[kind].noun}`, () => askForScript(container, kind));
  const scripts = [...allScripts(container)].filter(([, script]) => script.kind === kind);
  return [h("div", "row", h("h2", "grow", KINDS[kind].heading), add), scripts.map(entry)];
}

/**
 * @param {Container} container
 * @param {Script["kind"]} kind
 */
function askForScript(container, kind) {
  const id = input({ required: true });
  const act = async () => {
    const script = { kind, id: id.value, ...KINDS[kind].starter };
    await createScript(container, script);
    await refresh();
    stateOf(container).chosen = nameOf(container, script);
    repaint();
  };
  openDialog({ title: `New ${KINDS[kind].noun}`, verb: "Create", act }, field("Id", id, KINDS[kind].usage));
}

/**
 * @param {Container} container
 * @param {Script} script
 */
function sourceCard(container, script) {
  const name = nameOf(container, script);
  const known = () => (script = storedScript(container, name) ?? script);
  return card(
    script.id,
    live(h("div"), known, (stored) => sourceForm(container, stored)),
  );
}

/**
 * @param {Container} container
 * @param {Script} script
 */
function sourceForm(container, script) {
  const [name, { noun, usage }] = [nameOf(container, script), KINDS[script.kind]];
  stateOf(container).opened.set(name, script);
  const [editor, trigger] = [
    new Editor("Source", "script", script.body),
    script.kind === "trigger" && triggerFields(script),
  ];
  const fields = h("div", "stack", h("small", {}, usage), trigger && trigger.element, editor.element);
  const draft = keepDraft(name, fields);
  const save = async () => {
    const write = storedScript(container, name) ? replaceScript : createScript;
    await draft.save(() => write(container, { ...script, ...(trigger && trigger.read()), body: editor.text }));
    toast(`The ${noun} was saved`);
    await refresh();
  };
  const remove = async () => {
    if (storedScript(container, name)) await deleteResource(scriptPath(container, script));
    draft.forget();
    await refresh();
  };
  const gone = live(
    h("div", "slot"),
    () => !storedScript(container, name),
    (isGone) => isGone && h("p", "notice warning", `Another client has deleted this ${noun}. Save creates it again.`),
  );
  const deleting = button("Delete", () => confirmDelete(noun, script.id, remove), "danger");
  return form(save, [fields, gone], [submitButton("Save", ""), draft.status, h("span", "grow"), deleting]);
}

/** @param {Script} trigger */
function triggerFields({ triggerType, triggerOperation }) {
  // The service takes these names in any case.
  /** @type {(names: string[], stored?: string) => HTMLSelectElement} */
  const oneOf = (names, stored = "") => {
    const others = names.filter((name) => name.toLowerCase() !== stored.toLowerCase());
    return select(
      [stored, ...others].toSorted().map((name) => [name, name]),
      stored,
    );
  };
  const type = oneOf(["Pre", "Post"], triggerType);
  const operation = oneOf(["All", "Create", "Replace", "Delete"], triggerOperation);
  return {
    element: h("div", "parameters", field("Type", type), field("Operation", operation)),
    read: () => ({ triggerType: type.value, triggerOperation: operation.value }),
  };
}
