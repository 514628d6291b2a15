// The emulator's clock and its controls.

import { changeClock } from "../api/control.js";
import { h } from "../lib/dom.js";
import { parseDuration, timestamp } from "../lib/format.js";
import { account, live, refresh } from "../monitor.js";
import { badge } from "../ui/blocks.js";
import { button, field, input } from "../ui/controls.js";
import { openDialog } from "../ui/dialog.js";
import { icon } from "../ui/icons.js";
import { toastError } from "../ui/notices.js";

const STEPS = ["10s", "1m", "1h", "1d"];

/** @param {string} typed */
function advance(typed) {
  return changeClock({ advanceSeconds: parseDuration(typed) }).then(refresh);
}

function askHowFar() {
  const typed = input({ required: true, placeholder: "90d" });
  const hint = "Seconds, or with units: 45s, 1h30m, 90d, 2w. The clock cannot be turned back.";
  openDialog(
    { title: "Advance the clock", verb: "Advance", act: () => advance(typed.value) },
    field("Duration", typed, hint),
  );
}

export function clockControls() {
  const reading = live(
    h("span", "row"),
    () => account.clock,
    ({ now, frozen }) => [frozen && badge("Frozen", "warning"), h("time", {}, timestamp(now))],
  );
  const toggle = live(
    button("", () => changeClock({ frozen: !account.clock.frozen }).then(refresh)),
    () => account.clock.frozen,
    (frozen) => (frozen ? [icon("play"), "Resume"] : [icon("pause"), "Freeze"]),
  );
  // These buttons do not wait for their step, so that every click counts.
  const steps = STEPS.map((step) => button(`+${step}`, () => void advance(step).catch(toastError)));
  return h(
    "div",
    { className: "clock row", role: "group", ariaLabel: "Emulator clock" },
    h("span", "muted", "Emulator clock"),
    reading,
    toggle,
    h("span", "joined", steps, button("Advance…", askHowFar)),
  );
}
