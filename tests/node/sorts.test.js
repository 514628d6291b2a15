import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { Emulator } from "./emulator.js";
import { ids } from "./helpers.js";

const everyType = JSON.parse(readFileSync(new URL("../fixtures/every-type.json", import.meta.url), "utf8"));
/** Each page comes from a new query, as it would in a web application. */
async function pageByToken(container, sql, options) {
  const found = [];
  let continuationToken;
  do {
    const page = await container.items.query(sql, { ...options, continuationToken }).fetchNext();
    found.push(...(page.resources ?? []));
    continuationToken = page.continuationToken;
  } while (continuationToken && found.length < 100);
  return found;
}

async function checkBothDirections(t, stored, options) {
  const container = await (await Emulator.start(t)).container(stored, { throughput: 18_000 });
  const ranks = stored.map((item) => item.rank).sort((a, b) => a - b);
  for (const [direction, expected] of Object.entries({ ASC: ranks, DESC: ranks.toReversed() })) {
    await t.test(direction, async () => {
      const found = await pageByToken(container, `SELECT * FROM c ORDER BY c.v ${direction}`, options);
      const foundRanks = found.map((item) => item.rank);
      assert.deepEqual(foundRanks, expected);
      assert.deepEqual(ids(found), ids(stored));
    });
  }
}

test("every type is paged by token in one key", (t) => {
  const stored = everyType.map((item) => ({ ...item, pk: "p" }));
  return checkBothDirections(t, stored, { partitionKey: "p", maxItemCount: 1 });
});

// Across ranges the SDK compares only scalars of one type.
for (const type of ["boolean", "number", "string"]) {
  test(`each ${type} is paged by token across ranges`, (t) => {
    const stored = everyType.filter(({ v }) => typeof v === type);
    return checkBothDirections(t, stored, { enableQueryControl: true, maxItemCount: 2 });
  });
}
