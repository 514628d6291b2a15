// The controls of our npm package. tests/packages covers its installation and its child process.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { ControlError, start } from "../../packages/npm/index.js";
import { Emulator } from "./emulator.js";

test("the clock and settings", async (t) => {
  const { server } = await Emulator.start(t, "--clock-start", "1000");
  await server.advanceClock(5);
  assert.deepEqual(await server.clock(), { now: 1005, frozen: true });
  await assert.rejects(server.advanceClock(NaN), TypeError);
  assert.equal((await server.resumeClock()).frozen, false);
  assert.equal((await server.freezeClock()).frozen, true);
  assert.deepEqual(await server.configure({ throttle: true }), { throttle: true, purgeDelaySeconds: 0 });
});

test("regions", async (t) => {
  const { server } = await Emulator.start(t, "--region", "West US");
  const states = (regions) => regions.map(({ name, status, lagSeconds }) => `${name} ${status} ${lagSeconds}`);
  assert.deepEqual(states(await server.addRegion("eastus", { lagSeconds: 60 })), ["West US up 0", "East US up 60"]);
  await server.setRegionLag("East US", 0.5);
  await assert.rejects(server.setRegionLag("East US", NaN), TypeError);
  assert.deepEqual(states(await server.takeRegionDown("West US")), ["West US down 0", "East US up 0.5"]);
  await assert.rejects(server.failOver("East US"), /is down/);
  await server.failOver("East US", { force: true });
  assert.deepEqual(states(await server.bringRegionUp("West US")), ["East US up 0.5", "West US up 0"]);
  assert.deepEqual(await server.removeRegion("West US"), await server.regions());
});

test("snapshots and reset", async (t) => {
  const emulator = await Emulator.start(t);
  const { server } = emulator;
  const container = await emulator.container([{ id: "1", pk: "a" }]);
  await server.saveSnapshot("one");
  await container.item("1", "a").delete();
  await server.restoreSnapshot("one");
  assert.equal((await server.containerStats("db", "items")).items, 1);
  await server.deleteSnapshot("one");
  await assert.rejects(server.restoreSnapshot("one"), (error) => error instanceof ControlError && error.status === 404);
  await server.reset();
  await assert.rejects(server.containerStats("db", "items"), /no container db\/items/);
});

test("faults and the request log", async (t) => {
  const emulator = await Emulator.start(t);
  const { server } = emulator;
  await server.addFault({ status: 429, retryAfterMs: 1, count: 1 });
  await emulator.container([{ id: "1", pk: "a" }]);
  const creates = (await server.requests()).filter(({ operation }) => operation === "create");
  assert.deepEqual(creates.map(({ status }) => status), [429, 201]);
  assert.equal((await server.faults())[0].hits, 1);
  await server.clearFaults();
  assert.deepEqual(await server.faults(), []);
});

test("the port is free once it has stopped", async (t) => {
  const { server } = await Emulator.start(t);
  await server[Symbol.asyncDispose]();
  await assert.rejects(server.clock(), { code: "ECONNREFUSED" });
});

test("a failed start says why", async () => {
  await assert.rejects(start("--billing", "free"), /provisioned, serverless/);
});

test("the command passes on the exit status, and names a missing binary", () => {
  const cli = fileURLToPath(new URL("../../packages/npm/cli.js", import.meta.url));
  assert.equal(spawnSync(process.execPath, [cli, "--no-such-flag"]).status, 2);
  const missing = spawnSync(process.execPath, [cli, "--version"], { env: { ...process.env, COSMOLITE_BIN: "" } });
  assert.match(String(missing.stderr), /set COSMOLITE_BIN/);
});
