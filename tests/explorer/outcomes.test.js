// What the page says of an action is what happened, and it happened once.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Emulator } from "../node/emulator.js";
import { Explorer } from "./explorer.js";

const INSERT = `function () {
  __.createDocument(__.getSelfLink(), { pk: "a" });
  getContext().getResponse().setBody("inserted");
}`;

async function runs(emulator) {
  return (await emulator.control("GET", "requests")).requests.filter(({ operation }) => operation === "execute").length;
}

async function openProcedure(t, body, scheme) {
  const emulator = await Emulator.start(t);
  await (await emulator.container()).scripts.storedProcedures.create({ id: "p", body });
  const explorer = await Explorer.open(emulator, "db/items/procedures", "localhost", scheme);
  await explorer.type("Partition key /pk", "a");
  return { emulator, explorer };
}

test("a write is shown as done, even if the list cannot be read after it", async (t) => {
  const emulator = await Emulator.start(t);
  await emulator.container([{ id: "1", pk: "a" }]);
  const explorer = await Explorer.open(emulator, "db/items");
  await explorer.press("1");
  await emulator.control("POST", "faults", { status: 429, operations: ["query"] });
  await explorer.type("Item JSON", '{"id": "1", "pk": "a", "n": 2}');
  await explorer.press("Save");
  await explorer.sees("Item saved");
  await explorer.sees("The list could not be read again (status 429)");
  assert.equal((await explorer.rows("Items"))[0][2], "n: 2");
  assert.equal(await explorer.page.getByRole("alert").count(), 0);

  await explorer.press("Delete");
  await explorer.press("Delete", explorer.dialog);
  await explorer.sees("Item deleted");
  await explorer.sees("No items yet");
  assert.equal(await explorer.page.getByRole("alert").count(), 0);
  assert.equal((await emulator.stats()).items, 0);
});

test("a form that is refused changes nothing, and keeps its message", async (t) => {
  const emulator = await Emulator.start(t);
  await emulator.container([], { throughput: 30_000 });
  const declared = () => emulator.control("GET", "declarations");
  const before = await declared();
  const explorer = await Explorer.open(emulator, "db/items/settings");
  const throughput = explorer.find("region", "Throughput");
  await explorer.find("radio", "Autoscale").check();
  await explorer.typeNumber("RU/s", "1000");
  await explorer.press("Save", throughput);
  await explorer.sees("minimum throughput 3000", throughput);
  await explorer.polls(2);
  assert.ok(await throughput.getByRole("alert").isVisible());
  assert.deepEqual(await declared(), before);

  await explorer.press("New container in db");
  await explorer.type("Database id", "fresh");
  await explorer.type("Container id", "c");
  await explorer.type("Partition key", "no slash");
  await explorer.press("Create");
  await explorer.sees("400", explorer.dialog.getByRole("alert"));
  assert.deepEqual(await declared(), before);
});

for (const scheme of ["http", "https"]) {
  test(`over ${scheme} one Run is one request, even if it times out or loses its connection`, async (t) => {
    const { emulator, explorer } = await openProcedure(t, INSERT, scheme);
    await explorer.find("button", "Run").dblclick();
    await explorer.sees("inserted", explorer.find("region", "Result"));
    await emulator.control("POST", "faults", { drop: "after", count: 1 });
    await explorer.press("Run");
    await explorer.sees("may have taken effect");
    assert.deepEqual([await runs(emulator), (await emulator.stats()).items], [2, 2]);

    await explorer.press("Run");
    await explorer.sees("inserted", explorer.find("region", "Result"));
    await emulator.control("POST", "faults", { status: 408 });
    await explorer.press("Run");
    // Over HTTP/2 Firefox tells the page of a network error, and not of the 408.
    const says = scheme === "https" && process.env.FIREFOX ? "may have taken effect" : "408";
    await explorer.sees(says, explorer.page.getByRole("alert"));
    assert.equal(await runs(emulator), 4);
  });
}

test("a run can be stopped", async (t) => {
  const { explorer } = await openProcedure(t, "function () { for (;;); }");
  await explorer.press("Run");
  await explorer.press("Stop");
  await explorer.sees("Stopped waiting");
});

test("a failed procedure shows its log and its charge", async (t) => {
  const { emulator, explorer } = await openProcedure(t, 'function () { console.log("so far"); throw "no"; }');
  await explorer.press("Run");
  await explorer.sees("so far", explorer.find("region", "Log"));
  const { requestRu } = await emulator.stats();
  assert.ok(requestRu > 0);
  await explorer.sees(`${requestRu} RU`, explorer.find("region", "Run the saved version"));
});

test("only a 429 counts as refused", async (t) => {
  const emulator = await Emulator.start(t);
  await emulator.container(["1", "2", "3"].map((id) => ({ id, pk: "a", text: "x".repeat(900_000) })));
  const explorer = await Explorer.open(emulator, "db/items/activity");
  const figures = () => Promise.all(["Over budget", "Refused with 429"].map((it) => explorer.figure(it).textContent()));
  const { throttled } = await emulator.stats();
  assert.ok(throttled > 0);
  assert.deepEqual(await figures(), [String(throttled), "0"]);
  await emulator.control("PATCH", "settings", { throttle: true });
  await explorer.openTab("Items");
  await explorer.sees("429", explorer.page.getByRole("alert"));
  await explorer.openTab("Activity");
  await explorer.sees(/^1$/, explorer.figure("Refused with 429"));
});

test("a key is shown exactly, with its type", async (t) => {
  const emulator = await Emulator.start(t);
  await emulator.container([{ id: "number", pk: 5 }, { id: "text", pk: "5" }, { id: "none" }]);
  const explorer = await Explorer.open(emulator, "db/items");
  await explorer.addItem('{"id": "large", "pk": 9007199254740993}');
  assert.deepEqual(
    (await explorer.rows("Items")).map(([, key]) => key),
    ["5", '"5"', "(none)", "9007199254740993"],
  );
});

test("a time to live that would expire items says how many, and asks", async (t) => {
  const emulator = await Emulator.start(t);
  const old = [
    { id: "1", pk: "a" },
    { id: "2", pk: "a" },
    { id: "own", pk: "a", ttl: -1 },
  ];
  const container = await emulator.container(old, { defaultTtl: 90 * 86_400 });
  await emulator.advance(100);
  await container.items.create({ id: "young", pk: "a" });
  const explorer = await Explorer.open(emulator, "db/items/settings");
  const save = () => explorer.press("Save", explorer.find("region", "Time to live"));
  assert.equal(await explorer.text("Default lifetime"), "90d");
  await explorer.type("Default lifetime", "90");
  await save();
  await explorer.sees("2 items will expire at once. 1 item will expire sooner than before, within 1m 30s.");
  await explorer.press("Cancel");
  assert.equal((await emulator.stats()).items, 4);

  await explorer.type("Default lifetime", "100d1s");
  await save();
  await explorer.sees("TTL: 100d 1s");
  await explorer.type("Default lifetime", "90");
  await save();
  await explorer.press("Shorten their lives");
  await explorer.sees("TTL: 1m 30s");
  assert.equal((await emulator.stats()).items, 2);
});

test("a hung emulator gets a notice", async (t) => {
  const explorer = await Explorer.open(await Emulator.start(t));
  await explorer.sees("No containers yet");
  const release = await explorer.hold("GET", "**/_cosmolite/stats");
  await explorer.sees("The emulator is not answering");
  release();
  await explorer.page.getByText("The emulator is not answering").waitFor({ state: "hidden" });
});
