import assert from "node:assert/strict";
import { test } from "node:test";

import { Emulator } from "../node/emulator.js";
import { Explorer } from "./explorer.js";

test("a region shows its lag, goes down, and is failed over from", async (t) => {
  const emulator = await Emulator.start(t, "--region", "West US", "--region", "East US", "--replication-lag", "1m");
  await emulator.container([{ id: "1", pk: "a" }]);
  const explorer = await Explorer.open(emulator);
  const row = (name) => explorer.find("table", "Regions").getByRole("row").filter({ hasText: name });
  await explorer.sees("1 write in", row("East US"));

  await explorer.press("Set lag…", row("East US"));
  await explorer.type("Duration", "2m");
  await explorer.press("Save", explorer.dialog);
  await explorer.sees("120s", row("East US"));

  await explorer.press("Take down", row("West US"));
  await explorer.sees("Down", row("West US"));
  await explorer.press("Fail over…", row("East US"));
  await explorer.sees("now 1 write", explorer.dialog);
  await explorer.press("Fail over", explorer.dialog);
  await explorer.sees("Hub", row("East US"));
  assert.equal((await emulator.stats()).items, 0);

  await explorer.sees("1 write out", row("West US"));
  await explorer.press("Bring back", row("West US"));
  await explorer.sees("Nothing", row("West US"));
});
