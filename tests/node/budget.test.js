// The budget helper of our npm package.

import assert from "node:assert/strict";
import { test } from "node:test";

import { BudgetError } from "../../packages/npm/index.js";
import { Emulator } from "./emulator.js";

test("a budget counts only its block, and names what broke it", async (t) => {
  const emulator = await Emulator.start(t);
  const { server } = emulator;
  const container = await emulator.container([{ id: "1", pk: "a" }]);
  const read = () => container.item("1", "a").read();
  await read();
  const spent = await server.budget(1, read, { allowScans: false });
  assert.deepEqual([spent.charge, spent.costs.map(({ count }) => count)], [1, [1]]);
  await assert.rejects(server.budget(0.99, read), BudgetError);
  await assert.rejects(server.budget(NaN, read), TypeError);

  const scan = () => container.items.query("SELECT * FROM c WHERE LENGTH(c.id) = 1").fetchAll();
  await server.budget(10, scan);
  await assert.rejects(server.budget(10, scan, { allowScans: false }), /db\/items SELECT \* FROM c WHERE LENGTH/);
});
