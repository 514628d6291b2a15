"""The real credentials of azure-identity, with the variables of `cosmolite env` and keys turned off."""

import os
import shlex
import subprocess
from pathlib import Path

import pytest
from azure.cosmos.exceptions import CosmosHttpResponseError
from azure.identity import ClientSecretCredential, EnvironmentCredential, ManagedIdentityCredential
from cosmolite.process import find_binary
from helpers import ask, item

TEMPLATE = Path(__file__).parents[1] / "fixtures" / "template.json"
READER, WRITER, STRANGER = (f"0000000{n}-0000-4000-8000-000000000000" for n in (1, 2, 3))

pytestmark = pytest.mark.flags(
    "--disable-local-auth", "--seed", TEMPLATE, f"--role={READER}=reader@db/items", f"--role={WRITER}=contributor"
)


@pytest.fixture(autouse=True)
def variables(emulator, monkeypatch):
    port = emulator.url.rpartition(":")[2]
    place = ["--port", port, "--cert-dir", emulator.certificate.parent]
    command = [find_binary(), "env", "--shell", "sh", "--client-id", READER, *place]
    printed = dict(word.split("=", 1) for word in shlex.split(subprocess.check_output(command, text=True))[1::2])
    # Without these, the credentials would ask the cloud.
    assert printed.keys() >= {"AZURE_AUTHORITY_HOST", "IDENTITY_ENDPOINT", "IDENTITY_HEADER"}
    for name, value in printed.items():
        monkeypatch.setenv(name, value)


def client_secret(client):
    return ClientSecretCredential(os.environ["AZURE_TENANT_ID"], client, os.environ["AZURE_CLIENT_SECRET"])


def managed_identity(client):
    return ManagedIdentityCredential(client_id=client)


def refusal(call, *arguments):
    with pytest.raises(CosmosHttpResponseError) as refused:
        call(*arguments)
    return refused.value.status_code, refused.value.sub_status


@pytest.mark.parametrize("credential", [client_secret, managed_identity])
def test_each_principal_may_do_what_its_role_allows(emulator, credential):
    writer, reader = (
        emulator.client(credential(client)).get_database_client("db").get_container_client("items")
        for client in (WRITER, READER)
    )
    writer.create_item(item("a"))
    assert reader.read_item("a", "p")["id"] == "a"
    assert refusal(reader.create_item, item("b")) == (403, 5302)
    assert ask(reader, "SELECT VALUE c.id FROM c") == ["a"]
    assert refusal(emulator.client, credential(STRANGER)) == (403, 5301)
    assert refusal(emulator.client(credential(WRITER)).create_database, "more") == (403, 5300)


@pytest.mark.parametrize("credential", [EnvironmentCredential, ManagedIdentityCredential])
def test_a_credential_that_names_no_client_is_the_one_of_the_flag(emulator, credential):
    items = emulator.client(credential()).get_database_client("db").get_container_client("items")
    assert ask(items, "SELECT * FROM c") == []
    with pytest.raises(CosmosHttpResponseError, match=READER):
        items.create_item(item("a"))


def test_the_key_is_refused(emulator):
    assert refusal(emulator.client) == (401, 5202)
