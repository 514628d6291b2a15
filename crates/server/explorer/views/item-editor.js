// Creating, editing and deleting one item, without overwriting what somebody else wrote meanwhile.

/** @import { Container } from "../account.js" */
/** @import { Item } from "../api/types.js" */
/** @import { Child } from "../lib/dom.js" */

import { hasStatus } from "../api/http.js";
import { createItem, deleteItem, keyOf, replaceItem, rereadItem } from "../api/items.js";
import { fill, h, reveal } from "../lib/dom.js";
import { timestamp } from "../lib/format.js";
import { indent, namesIn, parseJson } from "../lib/json.js";
import { latest, refresh } from "../monitor.js";
import { card } from "../ui/blocks.js";
import { codeBlock, Editor } from "../ui/code.js";
import { button, form, iconButton, submitButton } from "../ui/controls.js";
import { confirmDelete } from "../ui/dialog.js";
import { keepDraft } from "../ui/draft.js";

const GONE = "This item is no longer stored. It has expired, or it or its container was deleted.";

/**
 * @typedef {object} Edit
 * @property {string} name That of its draft.
 * @property {string} text What the editor starts from.
 * @property {Item} [item] The version that it is based on. A new item has none.
 */

/**
 * @typedef {object} Browser
 * @property {() => void} close
 * @property {(stored: Item | undefined, outcome?: string) => unknown} settle Hears what is stored now, and of any write.
 */

/**
 * @param {Container} container
 * @param {Item} [item]
 * @returns {Edit}
 */
export function startEdit(container, item) {
  return { name: crypto.randomUUID(), text: item ? indent(item.text) : template(container), item };
}

/**
 * @param {Container} container
 * @param {Edit} edit
 * @param {Browser} browser
 */
export function itemEditor(container, { name, text, item }, { close, settle }) {
  const editor = new Editor("Item JSON", "json", text);
  const [draft, question] = [keepDraft(name, editor.element), h("div", "slot")];

  /** @type {(message: Child, ...choices: Node[]) => void} */
  const ask = (message, ...choices) => {
    if (!question.isConnected) throw new Error(`${item?.value.id} has changed or gone, so nothing was written.`);
    reveal(question, h("div", { className: "notice warning stack", role: "alert" }, message, h("div", "row", choices)));
  };
  const create = async () => {
    const typed = editor.text;
    parseJson(typed);
    // The container may have just been recreated with another key.
    const stored = await draft.save(() => refresh().then(() => createItem(latest(container), typed)));
    await settle(stored, "Item saved");
  };
  /** @param {Item} version */
  const replace = async (version) => {
    parseJson(editor.text);
    const [before, after] = [version.text, editor.text].map((json) => keyOf(container, json).join(", "));
    if (JSON.stringify(parseJson(`[${before}]`)) === JSON.stringify(parseJson(`[${after}]`))) {
      return settle(await draft.save(() => replaceItem(container, version, editor.text)), "Item saved");
    }
    // The item may instead have gone with a container that had another key.
    await rereadItem(container, version);
    const message = `An item's partition key cannot change, and this edit changes ${before} to ${after}. You can save a copy under the new key, and then delete the original.`;
    ask(h("p", {}, message), button("Save a copy", create));
  };
  /** @param {Item} version */
  const remove = async (version) => {
    await deleteItem(container, version);
    draft.forget();
    await settle(undefined, "Item deleted");
  };

  /**
   * Writes over `version`. If that is no longer the stored one, it lets the user choose.
   * @param {Item} version
   * @param {string} insist
   * @param {(version: Item) => Promise<unknown>} write
   */
  const guarded = async (version, insist, write) => {
    fill(question);
    try {
      await write(version);
    } catch (error) {
      if (hasStatus(error, 404) && write === remove) return settle(undefined, "The item had already gone");
      if (hasStatus(error, 404)) return ask(h("p", {}, GONE), button("Create it again", create));
      if (!hasStatus(error, 412)) throw error;
      const stored = await rereadItem(container, version);
      ask(
        conflict(stored),
        button("Load the stored version", () => (draft.forget(), settle(stored))),
        button(insist, () => guarded(stored, insist, write), "danger"),
      );
    }
  };

  const buttons = [
    submitButton("Save"),
    draft.status,
    h("span", "grow"),
    item &&
      button(
        "Delete",
        () => confirmDelete("item", item.value.id, () => guarded(item, "Delete anyway", remove)),
        "danger",
      ),
  ];
  const written = item && h("small", {}, `Written ${timestamp(item.value._ts)}`);
  const save = () => (item ? guarded(item, "Overwrite it", replace) : create());
  const content = form(save, [editor.element, written, question], buttons);
  return card(item ? item.value.id : "New item", content, iconButton("close", "Close the item", close));
}

/** @param {Item} stored */
function conflict(stored) {
  return [
    h("p", {}, h("strong", {}, "412 "), "This item has changed since it was loaded. It now reads:"),
    codeBlock("Stored version", indent(stored.text), "json"),
  ];
}

/**
 * An item with a fresh id and a place for each part of the partition key.
 * @param {Container} container
 */
function template(container) {
  // Without a prototype, no name in a path can be special.
  const item = Object.assign(Object.create(null), { id: crypto.randomUUID() });
  for (const names of container.definition.partitionKey.paths.map(namesIn)) {
    const parent = names.slice(0, -1).reduce((outer, name) => (outer[name] ??= Object.create(null)), item);
    if (typeof parent === "object") parent[names[names.length - 1]] ??= "";
  }
  return JSON.stringify(item, null, 2);
}
