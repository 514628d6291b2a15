// Each region's state and lag, with its outage and failover.

/** @import { Region } from "../api/types.js" */

import { changeRegion, failOver } from "../api/control.js";
import { h } from "../lib/dom.js";
import { counted, number, parseDuration } from "../lib/format.js";
import { account, live, refresh } from "../monitor.js";
import { badge, card, table } from "../ui/blocks.js";
import { button, field, input } from "../ui/controls.js";
import { openDialog } from "../ui/dialog.js";

/** @type {[string, string?][]} */
const COLUMNS = [["Region"], ["State"], ["Lag", "number"], ["On its way", "number"], ["Actions"]];

/** It is empty while the account has one region. */
export function regionsCard() {
  // The figures change each second, so they are left out here, and a button keeps its focus.
  const shape = () => account.regions.map(({ name, hub, writable, up }) => ({ name, hub, writable, up }));
  return live(h("div"), shape, () =>
    account.regions.length > 1 ? card("Regions", table("Regions", COLUMNS, account.regions.map(row))) : undefined,
  );
}

/** @param {Region} region */
function row(region) {
  const { name, hub, writable, up } = region;
  const latest = () => account.regions.find((other) => other.name === name) ?? region;
  const role = hub ? "Hub" : writable ? "Writes" : "Reads";
  const actions = [
    button(up ? "Take down" : "Bring back", () => changeRegion(name, { status: up ? "down" : "up" }).then(refresh)),
    !hub && button("Set lag…", () => askForLag(latest())),
    !hub && up && button("Fail over…", () => confirmFailover(latest())),
  ];
  return [
    name,
    h("span", "row", badge(role), up ? badge("Up") : badge("Down", "error")),
    hub ? "" : live(h("span"), latest, ({ lagSeconds }) => `${number(lagSeconds)}s`),
    hub ? "" : live(h("span"), latest, onItsWay),
    h("span", "row", actions),
  ];
}

/** @param {Region} region */
function onItsWay({ incomingWrites, unconfirmedWrites, behindSeconds }) {
  const parts = [
    incomingWrites > 0 && `${counted(incomingWrites, "write")} in, ${number(Math.floor(behindSeconds))}s behind`,
    unconfirmedWrites > 0 && `${counted(unconfirmedWrites, "write")} out`,
  ];
  return parts.filter(Boolean).join("; ") || "Nothing";
}

/** @param {Region} region */
function askForLag({ name, lagSeconds }) {
  const typed = input({ required: true, value: String(lagSeconds) });
  // A lag may be a fraction of a second.
  const seconds = () => Number(typed.value) || parseDuration(typed.value);
  const act = () => changeRegion(name, { lagSeconds: seconds() }).then(refresh);
  openDialog(
    { title: `Lag of ${name}`, verb: "Save", act },
    field("Duration", typed, "How long a write takes between this region and the hub, on the emulator's clock."),
  );
}

/** @param {Region} region */
function confirmFailover({ name, incomingWrites }) {
  const hubIsDown = account.regions.some(({ hub, up }) => hub && !up);
  const force = input({ type: "checkbox", checked: hubIsDown, disabled: hubIsDown });
  openDialog(
    { title: `Fail over to ${name}`, verb: "Fail over", act: () => failOver(name, force.checked).then(refresh) },
    h("p", {}, hubIsDown ? "The hub is down, so it must be forced." : "A planned failover first delivers every write."),
    h("label", "row", force, `Force it, and lose what has not arrived (now ${counted(incomingWrites, "write")})`),
  );
}
