// A page whose host name is pointed at the emulator shares its origin, and knows the public key.

import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { test } from "node:test";

import { Emulator, KEY } from "../node/emulator.js";
import { browser, INSECURE_HOST } from "./explorer.js";

const ITEM = "dbs/db/colls/items/docs/a";

/** What a page can do to look like an SDK. */
const DISGUISES = [
  {},
  { referrerPolicy: "no-referrer" },
  { referrerPolicy: "no-referrer", headers: { "user-agent": "azsdk-python-cosmos/4.17.1", "accept-language": "" } },
];

function reads() {
  const date = new Date().toUTCString();
  const signer = createHmac("sha256", Buffer.from(KEY, "base64"));
  const signature = signer.update(`get\ndocs\n${ITEM}\n${date.toLowerCase()}\n\n`).digest("base64");
  const bearer = { authorization: `Bearer ${KEY}` };
  return {
    [ITEM]: {
      authorization: encodeURIComponent(`type=master&ver=1.0&sig=${signature}`),
      "x-ms-date": date,
      "x-ms-version": "2020-07-15",
      "x-ms-documentdb-partitionkey": '["p"]',
    },
    "_cosmolite/items/db/items": bearer,
    "_cosmolite/declarations": bearer,
  };
}

/**
 * The distinct statuses that a page on `INSECURE_HOST` gets for its reads.
 * @param {import("node:test").TestContext} t
 * @param {...string} flags
 */
async function statusesSeenByPage(t, ...flags) {
  const emulator = await Emulator.start(t, ...flags);
  await emulator.container([{ id: "a", pk: "p" }]);
  const page = await browser.newPage();
  t.after(() => page.close());
  // Any document of that origin will do for the page, even a refusal.
  await page.goto(`http://${INSECURE_HOST}:${new URL(emulator.url).port}/_cosmolite/health`);

  const statuses = new Set();
  for (const [path, headers] of Object.entries(reads())) {
    for (const disguise of DISGUISES) {
      const options = { ...disguise, headers: { ...disguise.headers, ...headers }, cache: "no-store" };
      statuses.add(await page.evaluate(async ([url, init]) => (await fetch(url, init)).status, [`/${path}`, options]));
    }
  }
  return [...statuses];
}

test("a page on a name that points at loopback reads nothing", async (t) => {
  assert.deepEqual(await statusesSeenByPage(t), [403]);
});

test("the same page reads everything once its name is one of the emulator's", async (t) => {
  assert.deepEqual(await statusesSeenByPage(t, "--cert-name", INSECURE_HOST), [200]);
});
