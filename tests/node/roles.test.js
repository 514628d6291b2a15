// The real credentials of @azure/identity, with the variables of `cosmolite env` and keys turned off.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { dirname, join } from "node:path";
import { test } from "node:test";

import { ClientSecretCredential, ManagedIdentityCredential } from "@azure/identity";

import { Emulator } from "./emulator.js";

const TEMPLATE = join(import.meta.dirname, "..", "fixtures", "template.json");
const [READER, WRITER, STRANGER] = [1, 2, 3].map((n) => `0000000${n}-0000-4000-8000-000000000000`);

async function start(t) {
  const roles = [`--role=${READER}=reader@db/items`, `--role=${WRITER}=contributor`];
  const emulator = await Emulator.start(t, "--disable-local-auth", "--seed", TEMPLATE, ...roles);
  const place = ["--port", new URL(emulator.url).port, "--cert-dir", dirname(emulator.certificatePath)];
  const printed = execFileSync(process.env.COSMOLITE_BIN, ["env", "--shell", "sh", ...place], { encoding: "utf8" });
  for (const [, name, value] of printed.matchAll(/^export (\w+)='(.*)'$/gm)) process.env[name] = value;
  // Without these, the credentials would ask the cloud.
  assert.ok(process.env.AZURE_AUTHORITY_HOST && process.env.IDENTITY_ENDPOINT && process.env.IDENTITY_HEADER);
  return emulator;
}

const credentials = {
  // Node reads NODE_EXTRA_CA_CERTS only as it starts.
  ClientSecretCredential: (client, ca) =>
    new ClientSecretCredential(process.env.AZURE_TENANT_ID, client, process.env.AZURE_CLIENT_SECRET, {
      tlsOptions: { ca },
    }),
  ManagedIdentityCredential: (clientId) => new ManagedIdentityCredential({ clientId }),
};

for (const [name, credential] of Object.entries(credentials)) {
  test(`with ${name}, each principal may do what its role allows`, async (t) => {
    const emulator = await start(t);
    const [writer, reader, stranger] = [WRITER, READER, STRANGER].map((client) =>
      emulator
        .client({ key: undefined, aadCredentials: credential(client, emulator.certificate) })
        .database("db")
        .container("items"),
    );
    await writer.items.create({ id: "a", pk: "p" });
    assert.equal((await reader.item("a", "p").read()).statusCode, 200);
    await assert.rejects(reader.items.create({ id: "b", pk: "p" }), { code: 403, substatus: 5302 });
    assert.deepEqual((await reader.items.query("SELECT VALUE c.id FROM c").fetchAll()).resources, ["a"]);
    await assert.rejects(stranger.read(), { code: 403, substatus: 5301 });
    await assert.rejects(writer.delete(), { code: 403, substatus: 5300 });
    await assert.rejects(emulator.client().databases.readAll().fetchAll(), { code: 401, substatus: 5202 });
  });
}
