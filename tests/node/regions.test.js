// Two regions, ten seconds apart. West US takes the writes.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Emulator } from "./emulator.js";

const [WEST, EAST] = ["West US", "East US"];
const REGIONS = ["--region", WEST, "--region", EAST, "--replication-lag", "10"];
const ADD_UP = `function (incoming, existing, isTombstone, conflicting) {
  const kept = conflicting[0];
  getContext().getCollection().replaceDocument(kept._self, { ...kept, n: kept.n + incoming.n });
}`;

/** The SDK sends session tokens only if it is told the level. */
function itemsFrom(emulator, ...preferredLocations) {
  const client = emulator.client({ consistencyLevel: "Session", connectionPolicy: { preferredLocations } });
  return client.database("db").container("items");
}

async function lastRequest(emulator, operation) {
  const { requests } = await emulator.control("GET", "requests");
  return requests.findLast((entry) => entry.operation === operation);
}

test("a second client misses a write unless it has the token", async (t) => {
  // The SDK never takes a token to another region, so here it is a replica of the one region that lags.
  const emulator = await Emulator.start(t, "--region", WEST, "--stale-reads", "1");
  const { headers } = await (await emulator.container()).items.create({ id: "a", pk: "p" });
  const read = (options) => itemsFrom(emulator, WEST).item("a", "p").read(options);

  assert.equal((await read()).statusCode, 404);
  assert.equal((await read({ sessionToken: headers["x-ms-session-token"] })).statusCode, 200);
});

test("in a region that lags the SDK drops the token, and misses the write until it arrives", async (t) => {
  const emulator = await Emulator.start(t, ...REGIONS);
  const { headers } = await (await emulator.container()).items.create({ id: "a", pk: "p" });
  const sessionToken = headers["x-ms-session-token"];
  const read = () => itemsFrom(emulator, EAST, WEST).item("a", "p").read({ sessionToken });

  assert.equal((await read()).statusCode, 404);
  assert.ok((await emulator.control("GET", "requests")).requests.some((entry) => entry.substatus === 1002));
  await emulator.advance(10);
  assert.equal((await read()).statusCode, 200);
});

test("a client carries on through an outage and a failover", async (t) => {
  const emulator = await Emulator.start(t, ...REGIONS);
  await emulator.container();
  const container = itemsFrom(emulator, WEST, EAST);
  await container.items.create({ id: "a", pk: "p" });
  await emulator.advance(10);

  await emulator.control("PATCH", "regions/westus", { status: "down" });
  assert.equal((await container.item("a", "p").read()).statusCode, 200);
  assert.equal((await lastRequest(emulator, "read")).region, EAST);
  await assert.rejects(container.items.create({ id: "b", pk: "p" }), { code: 503 });

  await emulator.control("POST", "failover", { region: EAST, force: true });
  await emulator.control("PATCH", "regions/westus", { status: "up" });
  await container.items.create({ id: "b", pk: "p" });
  assert.equal((await lastRequest(emulator, "create")).region, EAST);
});

for (const [conflictResolutionPolicy, winner, inFeed] of [
  [{ mode: "LastWriterWins", conflictResolutionPath: "/_ts" }, 3, []],
  [{ mode: "LastWriterWins", conflictResolutionPath: "/n" }, 5, []],
  [{ mode: "Custom", conflictResolutionProcedure: "dbs/db/colls/items/sprocs/addUp" }, 8, []],
  [{ mode: "Custom" }, 5, [3]],
]) {
  test(`a conflict is resolved by ${JSON.stringify(conflictResolutionPolicy)}`, async (t) => {
    const emulator = await Emulator.start(t, ...REGIONS, "--multi-write");
    const { scripts } = await emulator.container([], { conflictResolutionPolicy });
    await scripts.storedProcedures.create({ id: "addUp", body: ADD_UP });
    const [west, east] = [itemsFrom(emulator, WEST), itemsFrom(emulator, EAST)];
    await west.items.create({ id: "a", pk: "p", n: 5 });
    await emulator.advance(1);
    await east.items.create({ id: "a", pk: "p", n: 3 });
    await emulator.advance(60);
    for (const each of [west, east]) assert.equal((await each.item("a", "p").read()).resource.n, winner);

    const { resources: conflicts } = await east.conflicts.readAll().fetchAll();
    assert.deepEqual(
      conflicts.map((conflict) => JSON.parse(conflict.content).n),
      inFeed,
    );
    assert.deepEqual((await east.conflicts.query("SELECT * FROM c").fetchAll()).resources, conflicts);
    // The SDK's read of one conflict asks for a path that does not exist, so it is left out.
    for (const conflict of conflicts) await east.conflict(conflict.id, "p").delete();
    assert.deepEqual((await west.conflicts.readAll().fetchAll()).resources, []);
  });
}
