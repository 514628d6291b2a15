// Importing and exporting a container's items. Neither is charged.

/** @import { Container } from "../account.js" */

import { exportLines } from "../api/control.js";
import { importItems, itemsIn } from "../api/import.js";
import { h } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { field, input } from "../ui/controls.js";
import { openDialog } from "../ui/dialog.js";
import { toast } from "../ui/notices.js";

/** The browser may ask where to save the file before it reads it. */
const DOWNLOAD_MS = 60_000;

/**
 * @param {Container} container
 * @param {() => unknown} imported
 */
export function askForImport(container, imported) {
  const file = input({ type: "file", required: true });
  const act = async () => {
    const items = itemsIn((await file.files?.[0].text()) ?? "");
    if (!items.length) throw new Error("The file holds no items.");
    await importItems(container, items);
    toast(`${counted(items.length, "item")} imported`);
    imported();
  };
  openDialog(
    { title: `Import into ${container.id}`, verb: "Import", act },
    field("File", file, "JSON Lines or a JSON array, in UTF-8. Each item needs an id."),
    h("p", "notice warning", "An item replaces the stored one that has its id and partition key."),
  );
}

/** @param {Container} container */
export async function exportItems(container) {
  const pages = [];
  for await (const lines of exportLines(container, false)) pages.push(lines);
  const href = URL.createObjectURL(new Blob(pages, { type: "application/jsonl" }));
  h("a", { href, download: `${container.id}.jsonl` }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
  const count = pages.reduce((sum, lines) => sum + lines.split("\n").length - 1, 0);
  toast(`${counted(count, "item")} exported`);
}
