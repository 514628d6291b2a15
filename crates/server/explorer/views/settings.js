// Changing and deleting containers and databases.

/** @import { Container } from "../account.js" */
/** @import { Throughput } from "../api/types.js" */

import { changeContainer, changeThroughput, deleteResource } from "../api/resources.js";
import { pathOf } from "../api/rest.js";
import { h } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { parseJson } from "../lib/json.js";
import { latest, live, refresh } from "../monitor.js";
import { link, navigate } from "../route.js";
import { card } from "../ui/blocks.js";
import { Editor } from "../ui/code.js";
import { button, form, submitButton } from "../ui/controls.js";
import { confirmDelete } from "../ui/dialog.js";
import { keepDraft } from "../ui/draft.js";
import { toast } from "../ui/notices.js";
import { throughputField, ttlField } from "./fields.js";
import { acceptsTtl } from "./ttl-warning.js";

/** @param {Container} container */
export function settingsTab(container) {
  const remove = deleteButton("container", pathOf(container), () => counted(latest(container).items, "item"));
  const left = h("div", "stack", ttlCard(container), containerThroughput(container), h("div", "row", remove));
  return h("div", "columns", left, indexingCard(container));
}

/**
 * A form for one setting, which follows the stored value unless it has been edited.
 * @template T
 * @param {string} title
 * @param {string[]} owner The path of a database or a container.
 * @param {() => T} select
 * @param {(value: T) => { element: HTMLElement, accepts?: () => Promise<boolean>, save: () => Promise<unknown> }} edit
 */
function settingCard(title, owner, select, edit) {
  const content = live(h("div"), select, (value) => {
    const { element, accepts, save } = edit(value);
    const draft = keepDraft([...owner, title].join("/"), element);
    const submit = async () => {
      if (accepts && !(await accepts())) return;
      await draft.save(save);
      toast(`${title} saved`);
      await refresh();
    };
    return form(submit, element, [submitButton("Save"), draft.status]);
  });
  return card(title, content);
}

/** @param {Container} container */
function ttlCard(container) {
  return settingCard(
    "Time to live",
    pathOf(container),
    () => latest(container).defaultTtl,
    (seconds) => {
      const { element, read } = ttlField(seconds);
      /** @type {number | undefined} What is saved is what was asked about, whatever is typed meanwhile. */
      let defaultTtl;
      const accepts = () => acceptsTtl(container, (defaultTtl = read()));
      return { element, accepts, save: () => changeContainer(container, { defaultTtl }) };
    },
  );
}

/** @param {Container} container */
function indexingCard(container) {
  return settingCard(
    "Indexing policy",
    pathOf(container),
    () => latest(container).definition.indexingPolicy,
    (policy) => {
      const editor = new Editor("Indexing policy", "json", JSON.stringify(policy, null, 2));
      return {
        element: editor.element,
        save: () => changeContainer(container, { indexingPolicy: parseJson(editor.text) }),
      };
    },
  );
}

/** @param {Container} container */
function containerThroughput(container) {
  if (container.throughput.mode === "serverless") {
    return card("Throughput", h("p", "muted", "A serverless account has no throughput to set."));
  }
  if (container.sharedThroughput) {
    const database = h("a", { href: link(container.database) }, container.database);
    return card("Throughput", h("p", "muted", "This container shares the throughput of its database, ", database, "."));
  }
  return throughputCard(pathOf(container), () => latest(container).throughput);
}

/**
 * @param {string[]} owner The path of a database or a container.
 * @param {() => Throughput} select
 */
export function throughputCard(owner, select) {
  return settingCard("Throughput", owner, select, (throughput) => {
    const { element, read } = throughputField(throughput);
    return { element, save: () => changeThroughput(owner, read() ?? throughput) };
  });
}

/**
 * @param {"database" | "container"} kind
 * @param {string[]} path
 * @param {() => string} contents
 */
export function deleteButton(kind, path, contents) {
  const remove = async () => {
    await deleteResource(path);
    navigate(...path.slice(1, -2));
    await refresh();
  };
  return button(`Delete ${kind}`, () => confirmDelete(kind, path[path.length - 1], remove, contents()), "danger");
}
