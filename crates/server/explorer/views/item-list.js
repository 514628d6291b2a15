// One page of a container's items, and the way to the others. Reads cost RU, so none is made unasked.

/** @import { Container } from "../account.js" */
/** @import { Query } from "../api/query.js" */
/** @import { Item } from "../api/types.js" */

import { perContainer } from "../account.js";
import { Refusal } from "../api/http.js";
import { toItem } from "../api/items.js";
import { fetchRows, noResults } from "../api/query.js";
import { fill, h } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { latest, live, refresh, repaint } from "../monitor.js";
import { badge, emptyState } from "../ui/blocks.js";
import { button } from "../ui/controls.js";
import { itemTable } from "./item-table.js";

const PAGE_ITEMS = 50;

/**
 * @typedef {object} Place
 * @property {string} filter
 * @property {(string | undefined)[]} starts The continuation of each page up to the one shown.
 * @property {string} [key] That of the container which the continuations belong to.
 */

/** @type {(container: Container) => Place} */
const placeIn = perContainer(() => ({ filter: "", starts: [undefined] }));

export class ItemList {
  #container;
  #panel;
  #place;
  #rows = h("div", "item-list");
  #position = h("span", "muted");
  #previous = button("Previous", () => this.load(this.filter, this.#place.starts.slice(0, -1)));
  #next = button("Next", () => this.load(this.filter, [...this.#place.starts, this.#continuation]));
  /** @type {string | undefined} */
  #continuation;
  /** @type {Item[]} */
  #items = [];
  /** @type {Container | undefined} As it was when the page was read. */
  #seen;
  #loads = 0;

  /**
   * @param {Container} container
   * @param {Parameters<typeof itemTable>[2]} panel
   */
  constructor(container, panel) {
    this.#container = container;
    this.#panel = panel;
    this.#place = placeIn(container);
    const key = container.definition.partitionKey.paths.join();
    if (this.#place.key !== key) Object.assign(this.#place, { key, starts: [undefined] });
    this.#previous.disabled = this.#next.disabled = true;
    const staleness = live(
      h("span", { className: "grow", role: "status" }),
      () => this.#seen && changesTo(this.#seen) !== changesTo(latest(container)),
      (isStale) => isStale && badge("Changed since: press Load", "warning"),
    );
    this.element = h(
      "div",
      "stack",
      this.#rows,
      h("div", "row", this.#position, staleness, this.#previous, this.#next),
    );
  }

  get filter() {
    return this.#place.filter;
  }

  /**
   * With no arguments it reads the same page again.
   * @param {Place["starts"]} starts
   */
  async load(filter = this.filter, starts = this.#place.starts) {
    const turn = ++this.#loads;
    await refresh();
    const [seen, from] = [latest(this.#container), { ...noResults(), continuation: starts.at(-1) }];
    const page = await fetchRows(seen, queryFor(filter), PAGE_ITEMS, from);
    if (turn !== this.#loads) return;
    Object.assign(this.#place, { filter, starts });
    [this.#seen, this.#continuation, this.#items] = [seen, page.continuation, page.rows.map(toItem)];
    this.#previous.disabled = starts.length === 1;
    this.#next.disabled = !page.continuation;
    fill(this.#position, `Page ${number(starts.length)} · read for ${number(page.charge)} RU`);
    this.#draw(seen);
    repaint();
  }

  /**
   * Reads the page again after a change. That has succeeded whatever becomes of the read, so a
   * failure only leaves a note.
   * @param {(items: Item[]) => Item[]} [change] What it did to the page, as far as we know.
   */
  async reload(change = (items) => items) {
    this.#items = change(this.#items);
    await this.load().catch((error) => {
      this.#draw(this.#seen ?? this.#container);
      const cause = error instanceof Refusal ? `status ${error.status}` : "no answer";
      const note = `The list could not be read again (${cause}), and may be out of date. Press Load to try again.`;
      this.#rows.prepend(h("div", { className: "notice warning", role: "status" }, note));
    });
  }

  /** @param {Container} seen */
  #draw(seen) {
    fill(this.#rows, this.#items.length ? itemTable(seen, this.#items, this.#panel) : this.#nothing());
  }

  #nothing() {
    if (this.#place.starts.length > 1)
      return emptyState("container", "No more items", "The last of them were on the page before.");
    if (!this.filter)
      return emptyState("container", "No items yet", "Add one with New item, or a file of them with Import.");
    const title = queryFor(this.filter).parameters ? `No item has the id “${this.filter}”` : "No items match";
    return emptyState("container", title, "Change the filter, or clear it to see all items.");
  }
}

/**
 * A filter is SQL clauses, a condition on `c`, or else an id.
 * @param {string} filter
 * @returns {Query}
 */
function queryFor(filter) {
  if (/^$|^(where|order\s+by|offset|join)[\s(]/i.test(filter)) return { text: `SELECT * FROM c ${filter}`.trim() };
  if (/(^|[\s(])c[.[]/.test(filter)) return { text: `SELECT * FROM c WHERE ${filter}` };
  return { text: "SELECT * FROM c WHERE c.id = @id", parameters: [["@id", JSON.stringify(filter)]] };
}

/**
 * Figures that move when the items do.
 * @param {Container} container
 */
function changesTo({ items, defaultTtl, traffic: { operations } }) {
  return [items, defaultTtl, operations.creates, operations.updates, operations.deletes].join();
}
