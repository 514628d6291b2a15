import assert from "node:assert/strict";
import { test } from "node:test";

import { Emulator } from "../node/emulator.js";
import { Explorer } from "./explorer.js";

const numbers = (count) => Array.from({ length: count }, (_, n) => n);

test("results are whole over several partitions", async (t) => {
  const emulator = await Emulator.start(t);
  const items = numbers(120).map((n) => ({ id: String(n), pk: `key ${n}`, n, third: n % 3 }));
  await emulator.container(items, { throughput: 24000 });
  const explorer = await Explorer.open(emulator, "db/items/query");
  await explorer.sees("4 partitions");
  const rows = async () => (await explorer.rows("Results")).map((cells) => cells.map((cell) => JSON.parse(cell)));
  for (const [query, expected, parameters] of [
    ["SELECT TOP 3 VALUE c.n FROM c ORDER BY c.n DESC", [[119], [118], [117]]],
    ["SELECT VALUE c.n FROM c ORDER BY c.n OFFSET 50 LIMIT 2", [[50], [51]]],
    ["SELECT COUNT(1) AS a, AVG(c.n) AS b, MAX(c.n) AS c FROM c", [[120, 59.5, 119]]],
    ["SELECT DISTINCT VALUE c.third FROM c ORDER BY c.third", [[0], [1], [2]]],
    ["SELECT VALUE COUNT(1) FROM c GROUP BY c.third", [[40], [40], [40]]],
    [
      "SELECT VALUE c.n FROM c WHERE c.n = @n OR c.pk = @key OR c.id = '@no' ORDER BY c.n",
      [[5], [9]],
      { "@n": "5", "@key": "key 9" },
    ],
  ]) {
    await explorer.run(query, parameters);
    assert.deepEqual(await rows(), expected, query);
  }

  const spentBefore = (await emulator.stats()).requestRu;
  await explorer.run("SELECT VALUE c.n FROM c ORDER BY c.n");
  await explorer.press("Load more");
  await explorer.sees(/^120$/, explorer.figure("Rows"));
  assert.deepEqual((await rows()).flat(), numbers(120));
  const spent = (await emulator.stats()).requestRu - spentBefore;
  assert.equal(parseFloat(await explorer.figure("Charge").textContent()).toFixed(2), spent.toFixed(2));
  await explorer.find("radio", "JSON").check();
  assert.deepEqual(JSON.parse(await explorer.find("region", "Results").textContent()), numbers(120));
});

test("an error is marked at its position", async (t) => {
  const emulator = await Emulator.start(t);
  await emulator.container();
  const explorer = await Explorer.open(emulator, "db/items/query");
  await explorer.run("SELECT * FROM c\nWHERE '😀' = nobody.a");
  await explorer.sees("Line 2, column 14: Identifier 'nobody' could not be resolved");
  assert.equal(await explorer.page.locator("mark").textContent(), "nobody");
});

test("a stored procedure can be written and run", async (t) => {
  const emulator = await Emulator.start(t);
  await emulator.container();
  const explorer = await Explorer.open(emulator, "db/items/procedures");
  await explorer.press("New stored procedure");
  await explorer.type("Id", "double");
  await explorer.press("Create");
  await explorer.type("Source", 'function (n) { console.log("got " + n); getContext().getResponse().setBody(n * 2); }');
  await explorer.press("Save");
  await explorer.sees("The stored procedure was saved");
  await explorer.type("Partition key /pk", "a");
  await explorer.type("Arguments, as a JSON array", "[21]");
  await explorer.press("Run");
  assert.equal(await explorer.find("region", "Result").textContent(), "42");
  await explorer.sees("got 21", explorer.find("region", "Log"));
});
