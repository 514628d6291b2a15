// What was typed stays until it is saved or discarded.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Emulator } from "../node/emulator.js";
import { Explorer } from "./explorer.js";

const ITEMS = [
  { id: "1", pk: "a" },
  { id: "2", pk: "a" },
];
const EDITED = '{"id": "1", "pk": "a", "by": "me"}';

test("an item's draft outlasts another row and another tab, and still meets a conflict", async (t) => {
  const emulator = await Emulator.start(t);
  const container = await emulator.container(ITEMS);
  const explorer = await Explorer.open(emulator, "db/items");
  await explorer.press("1");
  await explorer.type("Item JSON", EDITED);
  await explorer.press("2");
  await explorer.openTab("Query");
  await container.items.upsert({ id: "1", pk: "a", by: "other" });
  await explorer.openTab("Items");
  await explorer.press("1", explorer.find("table", "Items"));
  assert.equal(await explorer.text("Item JSON"), EDITED);
  await explorer.press("Save");
  await explorer.sees("has changed since it was loaded");
  await explorer.press("Discard");
  assert.equal(JSON.parse(await explorer.text("Item JSON")).by, undefined);
});

test("a slow save leaves alone what was typed meanwhile", async (t) => {
  const emulator = await Emulator.start(t);
  await emulator.container(ITEMS);
  const explorer = await Explorer.open(emulator, "db/items");
  await explorer.press("1");
  await explorer.type("Item JSON", EDITED);
  const release = await explorer.hold("PUT", "**/docs/*");
  await explorer.press("Save");
  await explorer.type("Item JSON", "more of the first");
  await explorer.press("New item");
  await explorer.type("Item JSON", "half a new one");
  release();
  await explorer.sees('by: "me"', explorer.find("table", "Items"));
  assert.equal(await explorer.text("Item JSON"), "half a new one");
  await explorer.press("1", explorer.find("group", "Unsaved items"));
  assert.equal(await explorer.text("Item JSON"), "more of the first");
});

test("a script's draft outlasts whatever another client does", async (t) => {
  const emulator = await Emulator.start(t);
  const { scripts } = await emulator.container();
  const [body, mine] = ["function () {}", "function mine() {}"];
  await scripts.storedProcedures.create({ id: "first", body });
  const explorer = await Explorer.open(emulator, "db/items/procedures");
  await explorer.type("Source", mine);
  await scripts.storedProcedures.create({ id: "second", body });
  await explorer.press("second");
  assert.equal(await explorer.text("Source"), body);
  await explorer.press("first");
  await scripts.storedProcedure("first").replace({ id: "first", body: "function theirs() {}" });
  await explorer.sees("changed elsewhere");
  await scripts.storedProcedure("first").delete();
  await explorer.sees("Another client has deleted");
  assert.equal(await explorer.text("Source"), mine);
  await explorer.press("Save");
  await explorer.sees("was saved");
  assert.equal((await scripts.storedProcedure("first").read()).resource.body, mine);
});

test("unsaved settings outlast another tab, and are marked", async (t) => {
  const emulator = await Emulator.start(t);
  await emulator.container();
  const explorer = await Explorer.open(emulator, "db/items/settings");
  await explorer.find("radio", "On").check();
  await explorer.type("Default lifetime", "3d");
  await explorer.type("Indexing policy", "{ half");
  await explorer.openTab("Query");
  await explorer.openTab("Settings");
  assert.deepEqual([await explorer.text("Default lifetime"), await explorer.text("Indexing policy")], ["3d", "{ half"]);
  await explorer.press("Discard", explorer.find("region", "Time to live"));
  assert.ok(await explorer.find("radio", "Off").isChecked());
  assert.equal(await explorer.page.getByText("Unsaved").count(), 1);
});
