// Databases, containers and their throughput.

/** @import { ContainerName, Definition, Throughput } from "./types.js" */

import { declare, readDeclarations } from "./control.js";
import { pathOf, QUERY_HEADERS, readResource, rest } from "./rest.js";

/** @param {Throughput} [throughput] */
function offerHeaders(throughput) {
  if (!throughput) return {};
  return throughput.mode === "autoscale"
    ? { "x-ms-cosmos-offer-autopilot-settings": JSON.stringify({ maxThroughput: throughput.ruPerSecond }) }
    : { "x-ms-offer-throughput": String(throughput.ruPerSecond) };
}

/**
 * @param {string} id
 * @param {Throughput} [throughput]
 */
export function createDatabase(id, throughput) {
  return rest("POST", ["dbs"], { body: JSON.stringify({ id }), headers: offerHeaders(throughput) });
}

/**
 * @param {string} database
 * @param {Definition} definition
 * @param {Throughput} [throughput]
 */
export function createContainer(database, definition, throughput) {
  const body = JSON.stringify(definition);
  return rest("POST", ["dbs", database, "colls"], { body, headers: offerHeaders(throughput) });
}

/**
 * Changes some members of the definition, and keeps the others as they are now.
 * @param {ContainerName} container
 * @param {Partial<Definition>} change
 */
export async function changeContainer(container, change) {
  const current = await readResource(pathOf(container));
  const body = JSON.stringify({ ...current, ...change });
  await rest("PUT", pathOf(container), { body, headers: { "if-match": current._etag } });
}

/**
 * @param {string[]} owner The path of a database or a container.
 * @param {Throughput} throughput
 */
export async function changeThroughput(owner, { mode, ruPerSecond }) {
  const offer = await offerOf(owner);
  const [settings, toAutoscale] = [offer.content.offerAutopilotSettings, mode === "autoscale"];
  if (toAutoscale !== Boolean(settings)) return changeMode(owner, { mode, ruPerSecond });
  const autoscale = { offerAutopilotSettings: { ...settings, maxThroughput: ruPerSecond } };
  const body = JSON.stringify({ ...offer, content: toAutoscale ? autoscale : { offerThroughput: ruPerSecond } });
  await rest("PUT", ["offers", offer._rid], { byRid: true, body });
}

/**
 * REST takes two requests for a mode and a figure, of which the second may be refused. A
 * declaration sets both or neither.
 * @param {string[]} owner
 * @param {Throughput} throughput
 */
async function changeMode([, database, , container], { mode, ruPerSecond }) {
  const declared = (await readDeclarations()).find((one) =>
    container
      ? one.kind === "container" && one.database === database && one.body.id === container
      : one.kind === "database" && one.body.id === database,
  );
  if (!declared || !("body" in declared)) throw new Error("It has been deleted.");
  Object.assign(declared.body, {
    throughput: mode === "manual" ? ruPerSecond : undefined,
    autoscaleMaxThroughput: mode === "autoscale" ? ruPerSecond : undefined,
  });
  await declare(declared);
}

/** @param {string[]} owner */
async function offerOf(owner) {
  const { _rid } = await readResource(owner);
  const query = "SELECT * FROM o WHERE o.offerResourceId = @owner";
  const body = JSON.stringify({ query, parameters: [{ name: "@owner", value: _rid }] });
  return JSON.parse((await rest("POST", ["offers"], { body, headers: QUERY_HEADERS })).text).Offers[0];
}

/** @param {string[]} path */
export function deleteResource(path) {
  return rest("DELETE", path);
}
