// The list of a container's items beside the editor of one.

/** @import { Container } from "../account.js" */
/** @import { Item } from "../api/types.js" */
/** @import { Edit } from "./item-editor.js" */

import { perContainer } from "../account.js";
import { fill, h, reveal } from "../lib/dom.js";
import { latest, live, repaint, watch } from "../monitor.js";
import { button, form, input, submitButton } from "../ui/controls.js";
import { hasDraft } from "../ui/draft.js";
import { icon } from "../ui/icons.js";
import { toast } from "../ui/notices.js";
import { itemEditor, startEdit } from "./item-editor.js";
import { ItemList } from "./item-list.js";
import { askForImport, exportItems } from "./transfer.js";

/**
 * @typedef {object} Desk
 * @property {Edit[]} edits The open one, and those that are unsaved.
 * @property {Edit} [opened]
 * @property {ItemBrowser} [browser] The latest, which may not be the one that began a slow write.
 */

/** @type {(container: Container) => Desk} */
const deskOf = perContainer(() => ({ edits: [] }));

/** @param {Container} container */
export function itemsTab(container) {
  return (deskOf(container).browser = new ItemBrowser(container)).element;
}

class ItemBrowser {
  #container;
  #desk;
  #list;
  #filter = input({
    className: "grow",
    ariaLabel: "Filter",
    placeholder: "An id, or WHERE c.n > 1 ORDER BY c._ts DESC",
  });
  #panel = h("div", "slot panel");

  /** @param {Container} container */
  constructor(container) {
    this.#container = container;
    this.#desk = deskOf(container);
    const isOpen = (/** @type {Item} */ item) => item.value._self === this.#desk.opened?.item?.value._self;
    this.#list = new ItemList(container, { isOpen, open: (item) => this.#open(this.#editOf(item)) });
    const body = h("div", "browser", this.#list.element, this.#panel);
    this.element = h("div", "stack items-tab", this.#toolbar(), this.#unsaved(), body);
    // An item that was not edited may have changed since, so only a draft is reopened.
    if (!hasDraft(this.#desk.opened?.name ?? "")) this.#desk.opened = undefined;
    this.#show();
    let { defaultTtl } = container;
    watch(this.element, () => {
      if (defaultTtl === latest(container).defaultTtl) return;
      defaultTtl = latest(container).defaultTtl;
      this.#list.reload();
    });
  }

  #toolbar() {
    this.#filter.value = this.#list.filter;
    const bar = h(
      "div",
      "row filter",
      this.#filter,
      submitButton([icon("reload"), "Load"], ""),
      button("Import…", () => askForImport(this.#container, () => this.#list.reload())),
      button("Export", () => exportItems(this.#container)),
      button([icon("add"), "New item"], () => this.#open(startEdit(this.#container)), "primary"),
    );
    // The first load returns to the page that was left, and the user's own start from the top.
    let isFirst = true;
    const search = form(
      () => (isFirst ? this.#list.load() : this.#list.load(this.#filter.value.trim(), [undefined])),
      bar,
    );
    // A form can be submitted only once it is on the page.
    queueMicrotask(() => {
      search.requestSubmit();
      isFirst = false;
    });
    return search;
  }

  /** The way back to each draft, whose row may be on another page, or gone. */
  #unsaved() {
    const others = () => this.#desk.edits.filter((edit) => edit !== this.#desk.opened && hasDraft(edit.name));
    const opener = (/** @type {Edit} */ edit) => button(edit.item?.value.id ?? "A new item", () => this.#open(edit));
    return live(
      h("div", { className: "slot row", role: "group", ariaLabel: "Unsaved items" }),
      () => others().map(({ name }) => name),
      (names) => names.length > 0 && [h("span", "muted", "Unsaved:"), others().map(opener)],
    );
  }

  /** @param {Item} item */
  #editOf(item) {
    const unsaved = this.#desk.edits.find((edit) => edit.item?.value._self === item.value._self && hasDraft(edit.name));
    return unsaved ?? startEdit(this.#container, item);
  }

  /** @param {Edit} edit */
  #open(edit) {
    this.#desk.edits = [...this.#desk.edits.filter((other) => other !== edit && hasDraft(other.name)), edit];
    this.#desk.opened = edit;
    this.#show();
    const area = this.#panel.querySelector("textarea");
    area?.setSelectionRange(0, 0);
    area?.focus({ preventScroll: true });
    repaint();
  }

  #close() {
    const opener = this.#list.element.querySelector("button[aria-current]");
    this.#desk.opened = undefined;
    this.#show();
    (opener instanceof HTMLElement ? opener : this.#filter).focus();
    repaint();
  }

  #show() {
    const edit = this.#desk.opened;
    if (!edit) return fill(this.#panel);
    /** @type {(stored: Item | undefined, outcome?: string) => unknown} */
    const settle = (stored, outcome) => (this.#desk.browser ?? this).#settle(edit, stored, outcome);
    reveal(this.#panel, itemEditor(this.#container, edit, { settle, close: () => this.#close() }));
  }

  /**
   * The panel may show another item by now, and is then left alone.
   * @param {Edit} edit
   * @param {Item | undefined} stored
   * @param {string} [outcome]
   */
  async #settle(edit, stored, outcome) {
    const self = (stored ?? edit.item)?.value._self;
    if (outcome) toast(outcome);
    if (stored) Object.assign(edit, startEdit(this.#container, stored), { name: edit.name });
    if (!this.element.isConnected) return;
    if (this.#desk.opened === edit && stored) this.#show();
    else if (this.#desk.opened === edit) this.#close();
    await this.#list.reload((items) => {
      const at = items.findIndex((item) => item.value._self === self);
      return items.toSpliced(at < 0 ? items.length : at, 1, ...(stored ? [stored] : []));
    });
  }
}
