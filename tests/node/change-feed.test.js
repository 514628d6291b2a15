import assert from "node:assert/strict";
import { test } from "node:test";

import { ChangeFeedMode, ChangeFeedPolicy, ChangeFeedRetentionTimeSpan, ChangeFeedStartFrom } from "@azure/cosmos";

import { Emulator } from "./emulator.js";
import { drain, ids, numbered } from "./helpers.js";

test("the latest version of each item, from every range", async (t) => {
  const items = numbered(0, 12);
  const container = await (await Emulator.start(t)).container(items, { throughput: 12_000 });
  const changeFeedStartFrom = ChangeFeedStartFrom.Beginning();
  const feed = container.items.getChangeFeedIterator({ changeFeedStartFrom, maxItemCount: 5 });
  assert.deepEqual(ids(await drain(feed)), ids(items));

  for (const n of [100, 101]) await container.items.upsert({ ...items[3], n });
  const numbers = (await drain(feed)).map((change) => change.n);
  assert.deepEqual(numbers, [101]);
});

test("from a time, a key, each feed range and a token", async (t) => {
  const emulator = await Emulator.start(t);
  const [early, late] = [numbered(0, 6), numbered(6, 12)];
  const container = await emulator.container(early, { throughput: 18_000 });
  const from = (changeFeedStartFrom) => container.items.getChangeFeedIterator({ changeFeedStartFrom });
  const { continuationToken } = await from(ChangeFeedStartFrom.Beginning("key0")).readNext();
  await emulator.advance(100);
  for (const item of late) await container.items.create(item);
  const { resource } = await container.items.upsert({ id: "again", pk: "key0" });

  const between = new Date((resource._ts - 50) * 1000);
  assert.deepEqual(ids(await drain(from(ChangeFeedStartFrom.Time(between)))), [...ids(late), "again"]);
  assert.deepEqual(ids(await drain(from(ChangeFeedStartFrom.Continuation(continuationToken)))), ["again"]);
  const ranges = await container.getFeedRanges();
  const shares = await Promise.all(ranges.map((range) => drain(from(ChangeFeedStartFrom.Beginning(range)))));
  assert.deepEqual(ids(shares.flat()), ids([...early, ...late, resource]));
});

test("in all-versions mode a purge shows as timeToLiveExpired", async (t) => {
  const emulator = await Emulator.start(t);
  const changeFeedPolicy = new ChangeFeedPolicy(ChangeFeedRetentionTimeSpan.fromMinutes(10));
  const container = await emulator.container([], { defaultTtl: 5, changeFeedPolicy });
  const feed = container.items.getChangeFeedIterator({
    changeFeedStartFrom: ChangeFeedStartFrom.Now(),
    changeFeedMode: ChangeFeedMode.AllVersionsAndDeletes,
  });
  assert.deepEqual(await drain(feed), []);

  await container.items.create({ id: "a", pk: "p" });
  await emulator.advance(6);
  const events = (await drain(feed)).map(({ metadata }) => [metadata.operationType, !!metadata.timeToLiveExpired]);
  assert.deepEqual(events, [
    ["create", false],
    ["delete", true],
  ]);
});
