// Saving the whole account under a name, and going back to it.

import { deleteSnapshot, readSnapshots, restoreSnapshot, saveSnapshot } from "../api/control.js";
import { h } from "../lib/dom.js";
import { polled, refresh } from "../monitor.js";
import { emptyState, pageHeader, table } from "../ui/blocks.js";
import { button, form, input, submitButton } from "../ui/controls.js";
import { confirmDelete, confirmed, openDialog } from "../ui/dialog.js";
import { toast } from "../ui/notices.js";

/** @type {[string, string][]} */
const COLUMNS = [
  ["Name", "wide"],
  ["Actions", "number"],
];

export function snapshotsView() {
  const typed = input({ required: true, ariaLabel: "Snapshot name", placeholder: "A name" });
  const save = async () => {
    const name = typed.value;
    const isTaken = (await readSnapshots()).includes(name);
    if (
      isTaken &&
      !(await confirmed("Replace snapshot", "Replace", h("strong", {}, name), " exists, and will be lost."))
    )
      return;
    await saveSnapshot(name);
    toast("Snapshot saved");
    await refresh();
  };
  const advice = "A snapshot holds all data, the settings and the clock. It lasts until the emulator stops.";
  return h(
    "div",
    "page",
    pageHeader("Snapshots"),
    form(save, h("div", "row", typed, submitButton("Save a snapshot"))),
    polled(readSnapshots, (names) =>
      names.length ? table("Snapshots", COLUMNS, names.map(row)) : emptyState("snapshot", "No snapshots", advice),
    ),
  );
}

/** @param {string} name */
function row(name) {
  const remove = () => confirmDelete("snapshot", name, () => deleteSnapshot(name).then(refresh));
  const actions = [button("Restore…", () => confirmRestore(name)), " ", button("Delete…", remove, "danger")];
  return [name, actions];
}

/** @param {string} name */
function confirmRestore(name) {
  const act = async () => {
    await restoreSnapshot(name);
    toast("Snapshot restored");
    await refresh();
  };
  openDialog(
    { title: "Restore snapshot", verb: "Restore", look: "primary danger", act },
    h(
      "p",
      {},
      "Every database, the settings and the clock go back to ",
      h("strong", {}, name),
      ". All later changes are lost.",
    ),
  );
}
