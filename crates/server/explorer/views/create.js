// The dialogs that create databases and containers.

import { findDatabase } from "../account.js";
import { createContainer, createDatabase, deleteResource } from "../api/resources.js";
import { fill, h } from "../lib/dom.js";
import { account, refresh } from "../monitor.js";
import { navigate } from "../route.js";
import { button, field, input } from "../ui/controls.js";
import { openDialog } from "../ui/dialog.js";
import { icon } from "../ui/icons.js";
import { throughputField, ttlField } from "./fields.js";

/**
 * @param {string} title
 * @param {Node} content
 */
function group(title, content) {
  return h("div", "field", h("span", {}, title), content);
}

export function askForDatabase() {
  const [id, throughput] = [input({ required: true }), throughputField(undefined, "None")];
  const act = async () => {
    await createDatabase(id.value, throughput.read());
    await refresh();
    navigate(id.value);
  };
  const offer =
    account.billing === "provisioned" && group("Throughput for its containers to share", throughput.element);
  openDialog({ title: "New database", verb: "Create", act }, field("Database id", id), offer);
}

/** @param {string} [parent] */
export function askForContainer(parent = account.databases[0]?.id ?? "") {
  const database = input({ required: true, value: parent });
  const id = input({ required: true, autofocus: parent !== "" });
  const [key, ttl, offer] = [input({ required: true, value: "/id" }), ttlField(null), containerOffer(database)];
  const act = async () => {
    const paths = key.value.split(",").map((path) => path.trim());
    const partitionKey = { paths, kind: paths.length > 1 ? "MultiHash" : "Hash", version: 2 };
    const definition = { id: id.value, partitionKey, defaultTtl: ttl.read() };
    const owner = database.value;
    await createWithDatabase(owner, definition, offer.read());
    await refresh();
    navigate(owner, definition.id);
  };
  openDialog(
    { title: "New container", verb: "Create", act },
    field("Database id", database, "It is created if it does not exist."),
    field("Container id", id),
    field("Partition key", key, "A path, or up to three with commas for a hierarchical key."),
    group("Time to live", ttl.element),
    offer.element,
  );
}

/**
 * A database that was made for the container does not outlive its refusal.
 * @type {typeof createContainer}
 */
async function createWithDatabase(database, definition, throughput) {
  const isNew = !findDatabase(account, database);
  if (isNew) await createDatabase(database);
  try {
    return await createContainer(database, definition, throughput);
  } catch (error) {
    // Another client may have put a container there by now.
    await refresh();
    if (isNew && findDatabase(account, database)?.containers.length === 0) await deleteResource(["dbs", database]);
    await refresh();
    throw error;
  }
}

/**
 * Offers to share the database's throughput, whenever the named database has some.
 * @param {HTMLInputElement} database
 */
function containerOffer(database) {
  if (account.billing === "serverless") return { element: undefined, read: () => undefined };
  const [own, shared] = [throughputField({ mode: "manual", ruPerSecond: 400 }), throughputField(undefined, "Shared")];
  const element = h("div");
  let shown = own;
  const update = () => {
    shown = findDatabase(account, database.value)?.throughput ? shared : own;
    fill(element, group("Throughput", shown.element));
  };
  database.oninput = update;
  update();
  return { element, read: () => shown.read() };
}

/** @param {string} [database] */
export function newContainerButton(database) {
  return button([icon("add"), "New container"], () => askForContainer(database), "primary");
}
