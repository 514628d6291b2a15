// The account as a whole.

import { changeSettings } from "../api/control.js";
import { h } from "../lib/dom.js";
import { counted, exactDuration, parseDuration } from "../lib/format.js";
import { account, live, refresh } from "../monitor.js";
import { badge, card, pageHeader } from "../ui/blocks.js";
import { field, form, input, submitButton } from "../ui/controls.js";
import { confirmed } from "../ui/dialog.js";
import { keepDraft } from "../ui/draft.js";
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
  const delay = input({ required: true, value: exactDuration(account.settings.purgeDelaySeconds) });
  const fields = h(
    "div",
    "stack",
    h("label", "row", throttle, "Answer 429 over the budget"),
    field("Purge delay", delay, "How long an expired item waits before the purge may take it."),
  );
  const draft = keepDraft("emulator settings", fields);
  const save = async () => {
    const change = { throttle: throttle.checked, purgeDelaySeconds: parseDuration(delay.value) };
    if (!(await acceptsPurge(change.purgeDelaySeconds))) return;
    await draft.save(() => changeSettings(change));
    toast("Settings saved");
    await refresh();
  };
  return form(save, fields, [submitButton("Save", ""), draft.status]);
}

/** @param {number} delay */
async function acceptsPurge(delay) {
  const waiting = account.containers.reduce((sum, container) => sum + container.expiredPending, 0);
  if (waiting === 0 || delay >= account.settings.purgeDelaySeconds) return true;
  const warning = `The purge may then take ${counted(waiting, "expired item")} that a longer time to live could still bring back.`;
  return confirmed("Shorten the purge delay", "Shorten it", warning);
}
