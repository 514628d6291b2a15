import assert from "node:assert/strict";
import { test } from "node:test";

import { Emulator } from "../node/emulator.js";
import { Explorer, INSECURE_HOST } from "./explorer.js";

test("a container's settings can be changed, and the container deleted", async (t) => {
  const emulator = await Emulator.start(t);
  const container = await emulator.container();
  const explorer = await Explorer.open(emulator, "db/items/settings");
  const [ttl, throughput, policy] = ["Time to live", "Throughput", "Indexing policy"].map((name) =>
    explorer.find("region", name),
  );
  for (const [option, shown, stored] of [
    ["On", "1h", 3600],
    ["On, no default", "On, no default", -1],
    ["Off", "Off", null],
  ]) {
    await explorer.find("radio", option).check();
    await explorer.press("Save", ttl);
    await explorer.sees(`TTL: ${shown}`);
    assert.equal((await emulator.stats()).defaultTtl, stored);
  }
  for (const [option, ruPerSecond, shown] of [
    ["Autoscale", 4000, "4,000 RU/s autoscale"],
    ["Manual", 700, "700 RU/s"],
  ]) {
    await explorer.find("radio", option).check();
    await explorer.typeNumber("RU/s", String(ruPerSecond));
    await explorer.press("Save", throughput);
    await explorer.sees(shown);
    assert.deepEqual((await emulator.stats()).throughput, { mode: option.toLowerCase(), ruPerSecond });
  }
  await explorer.type("Indexing policy", '{"indexingMode": "sometimes"}');
  await explorer.press("Save", policy);
  await explorer.sees("400", policy.getByRole("alert"));
  await explorer.type("Indexing policy", '{"indexingMode": "none", "automatic": false}');
  await explorer.press("Save", policy);
  await explorer.sees("Indexing policy saved");
  assert.equal((await container.read()).resource.indexingPolicy.indexingMode, "none");

  await explorer.press("Delete container");
  await explorer.press("Delete", explorer.dialog);
  await explorer.sees("No containers yet");
  assert.equal(await emulator.stats(), undefined);
});

test("a database with shared throughput can be made and deleted by keyboard", async (t) => {
  const emulator = await Emulator.start(t);
  const explorer = await Explorer.open(emulator);
  const keys = async (...names) => {
    for (const name of names) await explorer.page.keyboard.press(name);
  };
  await explorer.find("button", "New database").press("Enter");
  await keys("d", "Tab", "ArrowRight", "Enter");
  await explorer.find("button", "New container in d").press("Enter");
  await keys("c", "Enter");
  await explorer.sees("400 RU/s, shared");

  await explorer.find("link", "d").first().press("Enter");
  await explorer.find("button", "Delete database").press("Enter");
  await explorer.sees("d and its 1 container will be deleted");
  await keys("Tab", "Enter");
  await explorer.sees("None yet");
  assert.deepEqual((await emulator.control("GET", "declarations")).declarations, []);
});

test("an open page spends nothing, logs nothing, and lists the costliest request first", async (t) => {
  const emulator = await Emulator.start(t);
  const items = [10, 50_000, 10].map((size, n) => ({ id: String(n), pk: "a", text: "x".repeat(size) }));
  await emulator.container(items, { defaultTtl: 60 });
  const explorer = await Explorer.open(emulator, "db/items");
  await explorer.sees("Page 1");
  const traffic = async () => [
    (await emulator.stats()).requestRu,
    (await emulator.control("GET", "requests")).requests,
  ];
  const before = await traffic();
  await explorer.polls(2);
  await explorer.openTab("Activity");
  await explorer.polls(2);
  assert.deepEqual(await traffic(), before);
  const costliest = Math.max(...before[1].map((request) => request.charge));
  assert.equal((await explorer.rows("Requests"))[0].at(-1), `${costliest} RU`);
});

test("with a custom key the page asks for it", async (t) => {
  const emulator = await Emulator.start(t, "--key", "c2VjcmV0+/8=", "--billing", "serverless");
  await emulator.container([{ id: "mine", pk: "a" }]);
  const explorer = await Explorer.open(emulator, "db/items");
  const field = explorer.page.getByLabel("Account key");
  await field.fill("d3Jvbmc=");
  await field.press("Enter");
  await explorer.sees("not this emulator's account key");
  await field.fill(`AccountEndpoint=${emulator.url};AccountKey=${emulator.key};`);
  await field.press("Enter");
  await explorer.find("button", "mine").waitFor();
  await explorer.page.reload();
  await explorer.find("button", "mine").waitFor();
});

test("where the browser will not sign, the page leads to HTTPS", async (t) => {
  const emulator = await Emulator.start(t, "--gateway-endpoint", `https://${INSECURE_HOST}`);
  const explorer = await Explorer.open(emulator, "", INSECURE_HOST);
  await explorer.sees("Open the explorer over HTTPS");
  await explorer.page.getByRole("link").click();
  await explorer.press("New database");
  await explorer.type("Database id", "signed");
  await explorer.press("Create");
  await explorer.find("heading", "signed").waitFor();
});
