// Import and export, triggers and UDFs, the change feed, fault rules, snapshots, index advice and the forecast.

import assert from "node:assert/strict";
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";

import { Emulator } from "../node/emulator.js";
import { downloadsPath, Explorer } from "./explorer.js";

/** Firefox reports no download over BiDi, so this waits for a whole file. */
async function downloaded(explorer) {
  for (let tries = 0; tries < 30; tries++) {
    await explorer.polls(1);
    const [name] = (await readdir(downloadsPath)).filter((file) => !/\.(part|crdownload)$/.test(file));
    const text = name && (await readFile(join(downloadsPath, name), "utf8"));
    if (text) return text;
  }
}

test("items are imported whole or not at all, and exported as they are", async (t) => {
  const emulator = await Emulator.start(t);
  await emulator.container();
  const explorer = await Explorer.open(emulator, "db/items");
  const load = async (text) => {
    const file = { name: "items.json", mimeType: "application/json", buffer: Buffer.from(text) };
    await explorer.page.getByLabel("File", { exact: true }).setInputFiles(file);
    await explorer.press("Import", explorer.dialog);
  };
  // These take two requests.
  const large = ["1", "2"].map((id) => JSON.stringify({ id, pk: "a", text: "é".repeat(600_000) }));
  await explorer.press("Import…");
  await load([...large, '{"pk": "a"}'].join("\n"));
  await explorer.sees(/Item 3: .*Nothing was imported/s);
  assert.equal((await emulator.stats()).items, 0);

  await load('[\n  {"id": "a b", "pk": 1, "n": 9007199254740993, "_etag": "x"},\n  {"id": "c", "pk": [\n]}\n]');
  await explorer.sees("2 items imported");
  await explorer.find("button", "a b").waitFor();
  await explorer.press("Export");
  assert.equal(await downloaded(explorer), '{"id":"a b","pk":1,"n":9007199254740993}\n{"id":"c","pk":[]}\n');
});

test("a trigger and a UDF can be written, used and deleted", async (t) => {
  const emulator = await Emulator.start(t);
  const container = await emulator.container();
  const explorer = await Explorer.open(emulator, "db/items/procedures");
  for (const [kind, id] of [
    ["UDF", "double"],
    ["trigger", "stamp"],
  ]) {
    await explorer.press(`New ${kind}`);
    await explorer.type("Id", id);
    await explorer.press("Create");
    await explorer.find("heading", id).waitFor();
  }
  await explorer.find("combobox", "Operation").selectOption("All");
  await explorer.press("Save");
  await explorer.sees("The trigger was saved");
  assert.equal((await container.scripts.trigger("stamp").read()).resource.triggerOperation, "All");
  await container.items.create({ id: "1", pk: "a", n: 21 }, { preTriggerInclude: "stamp" });
  await explorer.press("Delete");
  await explorer.press("Delete", explorer.dialog);
  await explorer.find("heading", "double").waitFor();
  assert.deepEqual((await container.scripts.triggers.readAll().fetchAll()).resources, []);

  await explorer.openTab("Query");
  await explorer.run("SELECT udf.double(c.n) AS n, c.stamped FROM c");
  assert.deepEqual(await explorer.rows("Results"), [["42", "true"]]);
});

test("the change feed is followed across a split, and shows expiry", async (t) => {
  const emulator = await Emulator.start(t, "--continuous-backup");
  const container = await emulator.container([{ id: "before", pk: "a" }], { defaultTtl: -1 });
  const explorer = await Explorer.open(emulator, "db/items/feed");
  const changes = explorer.find("list", "Changes");
  await explorer.find("radio", "From the beginning").check();
  await explorer.press("Start");
  await explorer.sees("before", changes);
  await emulator.split();
  await container.items.create({ id: "after", pk: "b", ttl: 5 });
  await explorer.sees("2 changes");
  assert.deepEqual(await changes.locator("strong").allTextContents(), ["after", "before"]);

  await explorer.press("Stop");
  await explorer.find("radio", "All versions and deletes").check();
  await explorer.press("Start");
  await explorer.sees("0 changes");
  await emulator.advance(10);
  await explorer.sees(/expired\s*after/, changes);
});

test("a fault rule can be added, seen to strike, and removed", async (t) => {
  const emulator = await Emulator.start(t);
  const container = await emulator.container();
  const explorer = await Explorer.open(emulator);
  await explorer.openTab("Fault rules");
  await explorer.press("New rule");
  await explorer.typeNumber("Status", "409");
  await explorer.typeNumber("Times", "2");
  await explorer.find("combobox", "Operation").selectOption("create");
  await explorer.find("combobox", "Container").selectOption("db/items");
  await explorer.press("Add");
  assert.deepEqual(await explorer.rows("Fault rules"), [["answer 409", "create in db / items", "0 of 2", "Remove"]]);
  await assert.rejects(container.items.create({ id: "1", pk: "a" }), { code: 409 });
  await explorer.sees("1 of 2");
  await explorer.press("Remove rule 1");
  await explorer.sees("No fault rules");
  await container.items.create({ id: "1", pk: "a" });
});

test("a snapshot can be saved, restored and deleted", async (t) => {
  const emulator = await Emulator.start(t);
  const container = await emulator.container([{ id: "1", pk: "a" }]);
  const explorer = await Explorer.open(emulator);
  await explorer.openTab("Snapshots");
  await explorer.type("Snapshot name", "clean");
  await explorer.press("Save a snapshot");
  await explorer.sees("Snapshot saved");
  await container.items.create({ id: "2", pk: "a" });
  await explorer.press("Save a snapshot");
  await explorer.sees("clean exists, and will be lost");
  await explorer.press("Cancel");
  await explorer.press("Restore…");
  await explorer.press("Restore", explorer.dialog);
  await explorer.sees("Snapshot restored");
  assert.equal((await emulator.stats()).items, 1);
  await explorer.press("Delete…");
  await explorer.press("Delete", explorer.dialog);
  await explorer.sees("No snapshots");
});

test("the index that a query lacks can be applied", async (t) => {
  const emulator = await Emulator.start(t);
  await emulator.container([1, 2].map((n) => ({ id: String(n), pk: "a", n })));
  const explorer = await Explorer.open(emulator, "db/items/query");
  await explorer.run("SELECT VALUE c.n FROM c WHERE c.n > @least ORDER BY c.pk, c.n DESC", { "@least": "0" });
  await explorer.sees("400", explorer.page.getByRole("alert"));
  await explorer.press("Explain");
  await explorer.sees("compositeIndexes", explorer.find("region", "Suggested policy"));
  await explorer.press("Apply this policy");
  await explorer.sees("No other indexing policy would change this charge");
  await explorer.press("Run");
  assert.deepEqual(await explorer.rows("Results"), [["2"], ["1"]]);
});

test("a workload is forecast and charted", async (t) => {
  const explorer = await Explorer.open(await Emulator.start(t));
  await explorer.openTab("Forecast");
  await explorer.press("Forecast");
  await explorer.sees("Choose autoscale up to 1,000 RU/s for iot/readings");
  const backlog = explorer.page.getByRole("figure").filter({ hasText: "wait for the purge" });
  await explorer.sees("given manual 33,782,400", backlog);
  assert.equal(await backlog.locator("polyline").count(), 4);
  await backlog
    .getByRole("img")
    .first()
    .hover({ position: { x: 2, y: 2 } });
  await explorer.sees("given manual 0", backlog);

  await explorer.type("Workload", (await explorer.text("Workload")).replace("creates_", "create_"));
  await explorer.press("Forecast");
  await explorer.sees("Line 6", explorer.page.getByRole("alert"));
});
