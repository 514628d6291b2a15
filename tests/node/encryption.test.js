import assert from "node:assert/strict";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import { EncryptionAlgorithm, EncryptionQueryBuilder, EncryptionType } from "@azure/cosmos";

import { Emulator } from "./emulator.js";

const ALGORITHM = EncryptionAlgorithm.AEAD_AES_256_CBC_HMAC_SHA256;
const ITEM = { id: "1", pk: "ada", card: "4111", note: "private" };

// It stands in for a key vault, and each of its keys is a letter.
const flip = async (name, _, key) => key.map((byte) => byte ^ name.charCodeAt(0));
const keyEncryptionKeyResolver = { encryptionKeyResolverName: "local", wrapKey: flip, unwrapKey: flip };
const wrappedBy = (value) => ({ type: "local", name: value, value, algorithm: "RSA-OAEP" });
const encrypting = (emulator) => emulator.client({ clientEncryptionOptions: { keyEncryptionKeyResolver } });

function encrypted(path, encryptionType) {
  return { path, encryptionType, clientEncryptionKeyId: "key", encryptionAlgorithm: ALGORITHM };
}

test("a client encrypts, finds and decrypts an item, across a restart and a restore", async (t) => {
  const folder = await mkdtemp(join(tmpdir(), "cosmolite-"));
  const first = await Emulator.start(t, "--data-path", folder);
  const { database } = await encrypting(first).databases.create({ id: "db" });
  await database.createClientEncryptionKey("key", ALGORITHM, wrappedBy("a"));
  const includedPaths = [
    encrypted("/pk", EncryptionType.DETERMINISTIC),
    encrypted("/card", EncryptionType.DETERMINISTIC),
    encrypted("/note", EncryptionType.RANDOMIZED),
  ];
  const clientEncryptionPolicy = { includedPaths, policyFormatVersion: 2 };
  const created = await database.containers.create({ id: "items", partitionKey: "/pk", clientEncryptionPolicy });
  await created.container.items.create(ITEM);
  await database.rewrapClientEncryptionKey("key", wrappedBy("b"));
  await first.server.stop();

  const second = await Emulator.start(t, "--data-path", folder);
  t.after(() => rm(folder, { recursive: true }));
  await second.server.saveSnapshot("saved");
  await second.client().database("db").delete();
  await second.server.restoreSnapshot("saved");

  const container = encrypting(second).database("db").container("items");
  const query = new EncryptionQueryBuilder("SELECT c.id, c.pk, c.card, c.note FROM c WHERE c.card = @card");
  query.addParameter("@card", "4111", "/card");
  assert.deepEqual((await (await container.items.getEncryptionQueryIterator(query)).fetchAll()).resources, [ITEM]);
  assert.equal((await container.item("1", "ada").read()).resource.note, "private");

  const plain = await second.client().database("db").container("items").items.readAll().fetchAll();
  for (const name of ["pk", "card", "note"]) assert.notEqual(plain.resources[0][name], ITEM[name]);
});
