"""Python's azure-mgmt-cosmosdb. The suite `python` has more about what each role may do."""

import uuid

import pytest
from azure.cosmos.exceptions import CosmosHttpResponseError
from azure.identity import ClientSecretCredential
from azure.mgmt.cosmosdb import CosmosDBManagementClient
from helpers import item
from planes import ADMIN, APP, CARTS, TENANT, ok

READER, CONTRIBUTOR = (f"00000000-0000-0000-0000-00000000000{n}" for n in (1, 2))


@pytest.fixture
def credential(emulator, monkeypatch):
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(emulator.certificate))
    options = {"authority": emulator.url, "disable_instance_discovery": True}
    return lambda client: ClientSecretCredential(TENANT, client, "secret", **options)


@pytest.fixture
def manager(emulator, planes, credential):
    with CosmosDBManagementClient(credential(ADMIN), planes.subscription(), base_url=emulator.url) as client:
        yield client


@pytest.fixture
def app(emulator, shop, manager, credential):
    """Gives the application a role, and returns the database as it sees it."""

    def with_role(role, scope=""):
        account = shop.account_path()
        grant = {"roleDefinitionId": f"{account}/sqlRoleDefinitions/{role}", "principalId": APP}
        body = {"properties": {**grant, "scope": account + scope}}
        manager.sql_resources.begin_create_update_sql_role_assignment(str(uuid.uuid4()), "rg", "acct", body).result()
        return emulator.client(credential(APP)).get_database_client("shop")

    return with_role


def put_container(manager, resource):
    body = {"properties": {"resource": {"partitionKey": {"paths": ["/pk"], "kind": "Hash"}, **resource}}}
    return manager.sql_resources.begin_create_update_sql_container("rg", "acct", "shop", resource["id"], body).result()


def refusal(call, *arguments):
    with pytest.raises(CosmosHttpResponseError) as refused:
        call(*arguments)
    return refused.value.status_code, refused.value.sub_status


def test_creating_an_account_and_containers(planes, manager):
    properties = {"databaseAccountOfferType": "Standard", "locations": [{"locationName": "westus"}]}
    account = {"location": "westus", "properties": properties}
    manager.database_accounts.begin_create_or_update("rg", "acct", account).result()
    database = {"properties": {"resource": {"id": "shop"}, "options": {"autoscaleSettings": {"maxThroughput": 1000}}}}
    manager.sql_resources.begin_create_update_sql_database("rg", "acct", "shop", database).result()
    assert put_container(manager, {"id": "carts", "defaultTtl": 60}).resource.default_ttl == planes.ttl() == 60
    put_container(manager, {"id": "orders"})
    listed = manager.sql_resources.list_sql_containers("rg", "acct", "shop")
    assert sorted(container.name for container in listed) == ["carts", "orders"]
    assert planes.offer("dbs/shop") == ("autoscale", 1000)


def test_what_was_read_can_be_written_back_with_a_new_ttl(shop, manager):
    read = manager.sql_resources.get_sql_container("rg", "acct", "shop", "carts").resource.as_dict()
    put_container(manager, {**read, "defaultTtl": 120})
    assert shop.carts_expire_after(120)


def test_leaving_the_ttl_out_turns_it_off(shop, manager):
    put_container(manager, {"id": "carts"})
    assert shop.ttl() is None


def test_a_principal_with_no_role_is_refused(emulator, credential):
    assert refusal(emulator.client, credential(APP)) == (403, 5301)


def test_a_reader_reads_its_own_container(shop, app):
    ok(shop.data("POST", f"{CARTS}/docs", item(1)))
    database = app(READER, f"/{CARTS}")
    carts = database.get_container_client("carts")
    assert carts.read_item("1", "p")["id"] == "1"
    assert list(carts.query_items("SELECT VALUE c.id FROM c", enable_cross_partition_query=True)) == ["1"]
    assert refusal(carts.create_item, item(2)) == (403, 5302)
    assert refusal(database.get_container_client("orders").read) == (403, 5301)


def test_a_contributor_writes_items_but_not_containers(app):
    database = app(CONTRIBUTOR)
    assert database.get_container_client("orders").upsert_item(item(2))["id"] == "2"
    assert refusal(database.replace_container, "carts", {"paths": ["/pk"], "kind": "Hash"}) == (403, 5300)


def test_disabling_local_auth_stops_keys_only(emulator, manager, app):
    manager.database_accounts.begin_update("rg", "acct", {"properties": {"disableLocalAuth": True}}).result()
    assert refusal(emulator.client) == (401, 5202)
    assert app(READER).read()["id"] == "shop"
