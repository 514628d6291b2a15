// The account as a whole.

import { changeSettings } from "../api/control.js";
import { h } from "../lib/dom.js";
import { parseDuration } from "../lib/format.js";
import { account, live, refresh } from "../monitor.js";
import { badge, card, pageHeader } from "../ui/blocks.js";
import { field, form, input, submitButton } from "../ui/controls.js";
import { toast } from "../ui/notices.js";
import { billCard } from "./bill.js";
import { containerTable } from "./container-table.js";
import { newContainerButton } from "./create.js";
import { regionsCard } from "./regions.js";
import { requestsCard } from "./requests.js";

export function overview() {
  const bill = billCard(() => ({ bill: account.estimatedBill }), "the whole account");
  const settings = card(
    "Emulator settings",
    live(h("div"), () => account.settings, settingsForm),
  );
  return h(
    "div",
    "page",
    pageHeader("Overview", badge(`${account.billing} billing`), newContainerButton()),
    containerTable(),
    regionsCard(),
    h("div", "with-aside", requestsCard(), h("div", "stack", bill, settings)),
  );
}

function settingsForm() {
  const throttle = input({ type: "checkbox", checked: account.settings.throttle });
  const delay = input({ required: true, value: String(account.settings.purgeDelaySeconds) });
  const save = async () => {
    await changeSettings({ throttle: throttle.checked, purgeDelaySeconds: parseDuration(delay.value) });
    toast("Settings saved");
    await refresh();
  };
  const fields = [
    h("label", "row", throttle, "Answer 429 over the budget"),
    field("Purge delay", delay, "Seconds that an expired item waits before the purge may take it."),
  ];
  return form(save, fields, submitButton("Save", ""));
}
