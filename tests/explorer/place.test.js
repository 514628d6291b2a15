// The page stays true to the emulator, and keeps the user's place in view.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Emulator } from "../node/emulator.js";
import { Explorer } from "./explorer.js";

const many = (count) => Array.from({ length: count }, (_, n) => ({ id: `item ${n}`, pk: "a", n }));

async function openItems(t, items, settings) {
  const emulator = await Emulator.start(t);
  const container = await emulator.container(items, settings);

  const explorer = await Explorer.open(emulator, "db/items");
  await explorer.sees("Page 1");
  return { emulator, container, explorer };
}

/** Whether the element's near and far corners can both be seen. */
function isInView(locator) {
  return locator.evaluate((element) => {
    const { left, top, right, bottom } = element.getBoundingClientRect();
    const shows = (x, y) => element.contains(element.ownerDocument.elementFromPoint(x, y));
    return shows(left + 4, top + 4) && shows(right - 4, bottom - 4);
  });
}

test("the view follows a container that is recreated with another key", async (t) => {
  const { emulator, container, explorer } = await openItems(t, many(1));
  await explorer.press("item 0");
  await explorer.type("Item JSON", '{"id": "item 0", "pk": "a", "user": "ann"}');
  await container.delete();
  await emulator.container([{ id: "theirs", user: "bob" }], { partitionKey: "/user" });
  await explorer.find("columnheader", "/user").waitFor();
  await explorer.press("Save");
  await explorer.press("Create it again");
  await explorer.sees('"ann"', explorer.find("table", "Items"));
  await explorer.press("theirs");
  await explorer.press("Delete");
  await explorer.press("Delete", explorer.dialog);
  await explorer.sees("Item deleted");
  assert.equal((await emulator.stats()).items, 1);
});

test("a purged row stays gone when TTL is turned off, and others' writes are flagged", async (t) => {
  const { emulator, container, explorer } = await openItems(t, many(1), { defaultTtl: 10 });
  await emulator.advance(60);
  await explorer.sees("1 item expired");
  await container.replace({ id: "items", partitionKey: { paths: ["/pk"] } });
  await explorer.sees("No items yet");
  const flag = explorer.page.getByText("Changed since");
  assert.equal(await flag.count(), 0);
  await container.items.create({ id: "later", pk: "a" });
  await flag.waitFor();
  await explorer.press("Load");
  await flag.waitFor({ state: "hidden" });
});

test("the editor and every column are in view, in a narrow window and a wide one", async (t) => {
  const items = many(50).map((item) => ({ ...item, id: item.id.padEnd(60, "-") }));
  const { explorer } = await openItems(t, items, { partitionKey: "/id", defaultTtl: 60 });
  assert.deepEqual(await explorer.page.getByRole("columnheader").allTextContents(), ["id", "Content", "Expires in"]);
  for (const [width, { id }] of [
    [1280, items[0]],
    [800, items[49]],
  ]) {
    await explorer.page.setViewportSize({ width, height: 800 });
    await explorer.press(id);
    assert.ok(await isInView(explorer.find("heading", id)), `the editor at ${width}`);
    assert.ok(await isInView(explorer.find("button", "Save")), `Save at ${width}`);
    const spare = await explorer
      .find("table", "Items")
      .evaluate(({ parentNode: box }) => box.clientWidth - box.scrollWidth);
    assert.equal(spare, 0);
  }
});

test("the focus, the filter and the page stay where they were", async (t) => {
  const { explorer } = await openItems(t, many(60));
  const focusIsIn = (selector) => explorer.page.locator(`${selector}:focus-within`).waitFor();
  await explorer.type("Filter", "c.n >= 5");
  await explorer.press("Load");
  await explorer.find("button", "item 0").waitFor({ state: "hidden" });
  await explorer.find("button", "Next").press("Enter");
  await explorer.sees("Page 2");
  await focusIsIn(".browser");

  await explorer.openTab("Query");
  await explorer.page.goBack();
  await explorer.sees("Page 2");
  const rows = await explorer.rows("Items");
  assert.deepEqual([await explorer.text("Filter"), rows.length], ["c.n >= 5", 5]);
  await explorer.press(rows[0][0]);
  await explorer.press("Delete");
  await explorer.press("Delete", explorer.dialog);
  await explorer.find("button", rows[0][0]).waitFor({ state: "hidden" });
  await focusIsIn(".items-tab");

  await explorer.openTab("Overview");
  await explorer.press("New container");
  await explorer.type("Container id", "other");
  await explorer.press("Create");
  await explorer.sees("No items yet");
  await focusIsIn("main");
});

test("a bare id finds its item, whose key can be changed only in a copy", async (t) => {
  const { emulator, explorer } = await openItems(t, [...many(1), { id: "bob", pk: "a" }]);
  await explorer.type("Filter", "bob");
  await explorer.press("Load");
  await explorer.find("button", "item 0").waitFor({ state: "hidden" });
  await explorer.press("bob");
  await explorer.type("Item JSON", '{"id": "bob", "pk": "b"}');
  await explorer.press("Save");
  await explorer.sees('partition key cannot change, and this edit changes "a" to "b"');
  await explorer.press("Save a copy");
  await explorer.sees("Item saved");
  assert.equal((await emulator.stats()).items, 3);
});
