import assert from "node:assert/strict";
import { test } from "node:test";

import { Emulator } from "../node/emulator.js";
import { Explorer } from "./explorer.js";

const lifetimes = async (explorer) => (await explorer.rows("Items")).map((cells) => [cells[0], cells.at(-1)]);

test("items expire by the emulator's clock, and the charts show it", async (t) => {
  const emulator = await Emulator.start(t, "--clock-start", "2001-01-01", "--purge-delay", "30");
  const explorer = await Explorer.open(emulator);
  await explorer.sees("No containers yet");
  await explorer.press("New container");
  await explorer.type("Database id", "shop");
  await explorer.type("Container id", "carts");
  await explorer.type("Partition key", "/user");
  await explorer.find("radio", "On").check();
  await explorer.type("Default lifetime", "1m");
  await explorer.press("Create");
  await explorer.sees("No items yet");
  // The charts show only what is spent after their first reading.
  await explorer.polls(2);
  await explorer.addItem({ id: "default", user: "Zoë" });
  await explorer.addItem({ id: "longer", user: "b", ttl: 7200 });
  await explorer.addItem({ id: "forever", ttl: -1 });
  assert.deepEqual(await lifetimes(explorer), [
    ["default", "1m"],
    ["longer", "2h"],
    ["forever", "never"],
  ]);

  await explorer.openTab("Query");
  await explorer.run("SELECT VALUE c.id FROM c");
  assert.deepEqual((await explorer.rows("Results")).flat(), ['"default"', '"longer"', '"forever"']);

  await explorer.openTab("Items");
  await explorer.sees("Page 1");
  await explorer.press("+1m");
  await explorer.sees("1 item expired");
  assert.deepEqual(await lifetimes(explorer), [
    ["longer", "1h 59m"],
    ["forever", "never"],
  ]);

  await explorer.openTab("Activity");
  const [spending, backlog] = ["Request units per second", "Expiry backlog"].map((name) =>
    explorer.find("region", name),
  );
  await explorer.sees("Waiting for the purge 1", backlog);
  await explorer.sees(/^Budget.* 400$/, spending);
  assert.ok(await spending.locator("rect.requestRate").count());
  assert.equal(await spending.locator("rect.purgeRate").count(), 0);
  await explorer.press("+1m");
  await spending.locator("rect.purgeRate").waitFor();
  await explorer.sees("Waiting for the purge 0", backlog);
  assert.equal(await explorer.figure("Purged").textContent(), "1");

  await explorer.openTab("Query");
  await explorer.press("Run");
  assert.deepEqual((await explorer.rows("Results")).flat(), ['"longer"', '"forever"']);
});

test("markup stays text wherever it is shown", async (t) => {
  const [name, value] = ["<img src=x onerror=alert(1)>", "</textarea><script>alert(2)</script><u>bold</u>"];
  const emulator = await Emulator.start(t);
  const client = emulator.client();
  const declare = (place, body) => emulator.control("POST", "declarations", { ...place, body });
  const database = "<u>db";
  await declare({ kind: "database" }, { id: database });
  await declare({ kind: "container", database }, { id: "<u>c", partitionKey: { paths: ["/pk"] } });
  await client
    .database(database)
    .container("<u>c")
    .items.create({ id: name, pk: value, [name]: value });

  const explorer = await Explorer.open(emulator, [database, "<u>c"].map(encodeURIComponent).join("/"));
  const hasNoMarkup = async () =>
    assert.equal(await explorer.page.locator("body :is(u, script, img:not(.logo))").count(), 0);
  assert.deepEqual(await explorer.rows("Items"), [[name, `"${value}"`, `${name}: "${value}"`, "never"]]);
  await explorer.press(name);
  assert.equal(JSON.parse(await explorer.find("textbox", "Item JSON").inputValue())[name], value);
  await explorer.press("Delete");
  await explorer.sees(name, explorer.dialog);
  await hasNoMarkup();
  await explorer.press("Cancel");

  await explorer.openTab("Query");
  await explorer.run(`SELECT c.id FROM c WHERE c.pk = '${value}'`);
  assert.deepEqual(await explorer.rows("Results"), [[`"${name}"`]]);
  await hasNoMarkup();
  await explorer.openTab("Overview");
  await explorer.sees(value, explorer.find("table", "Requests"));
  await hasNoMarkup();
});

test("a write over a newer version is shown as a conflict, and the user decides", async (t) => {
  const emulator = await Emulator.start(t);
  const container = await emulator.container([{ id: "1", pk: "a", by: "first" }]);
  const stored = async () => (await container.item("1", "a").read()).resource?.by;
  const explorer = await Explorer.open(emulator, "db/items");
  await explorer.press("1");
  await container.items.upsert({ id: "1", pk: "a", by: "other" });
  await explorer.type("Item JSON", '{"id": "1", "pk": "a", "by": "me"}');
  await explorer.press("Save");
  await explorer.sees('"by": "other"', explorer.find("region", "Stored version"));
  assert.equal(await stored(), "other");
  await explorer.press("Overwrite it");
  await explorer.sees('by: "me"');
  assert.equal(await stored(), "me");

  await container.items.upsert({ id: "1", pk: "a", by: "last" });
  await explorer.press("Delete");
  await explorer.press("Delete", explorer.dialog);
  await explorer.press("Load the stored version");
  assert.match(await explorer.find("textbox", "Item JSON").inputValue(), /"by": "last"/);
  await explorer.press("Delete");
  await explorer.press("Delete", explorer.dialog);
  await explorer.sees("No items yet");
  assert.equal(await stored(), undefined);
});

test("an edit keeps large integers and the order of names, whatever the id and the key", async (t) => {
  const emulator = await Emulator.start(t);
  await emulator.container([], { partitionKey: { paths: ["/a/b", "/c"], kind: "MultiHash", version: 2 } });
  const members = String.raw`"id":"50%25 off","a":{"b":"日本"},"c":null,"n":9007199254740993,"2":[{},[]],"1":"\",:{ "`;
  const explorer = await Explorer.open(emulator, "db/items");
  await explorer.addItem(`{${members}}`);
  const editor = explorer.find("textbox", "Item JSON");
  await editor.fill((await editor.inputValue()).replace('"2"', '"3"'));
  await explorer.press("Save");
  await explorer.sees("3: [{},[]]");
  assert.equal((await emulator.control("GET", "items/db/items")).lines, `{${members.replace('"2"', '"3"')}}\n`);

  await editor.fill("{");
  await explorer.press("Save");
  await explorer.sees("not valid JSON");
});

test("items come a page at a time, and can be filtered", async (t) => {
  const emulator = await Emulator.start(t);
  await emulator.container(Array.from({ length: 60 }, (_, n) => ({ id: String(n), pk: n % 7, n })));
  const explorer = await Explorer.open(emulator, "db/items");
  const ids = async () => (await explorer.rows("Items")).map(([id]) => id);
  const first = await ids();
  await explorer.press("Next");
  await explorer.sees("Page 2");
  assert.deepEqual([first.length, new Set([...first, ...(await ids())]).size], [50, 60]);
  assert.ok(await explorer.find("button", "Next").isDisabled());
  await explorer.press("Previous");
  await explorer.sees("Page 1");
  assert.deepEqual(await ids(), first);

  await explorer.type("Filter", "WHERE c.n > 56 ORDER BY c.n DESC");
  await explorer.page.keyboard.press("Enter");
  await explorer.find("button", "59").waitFor();
  assert.deepEqual(await ids(), ["59", "58", "57"]);
});
