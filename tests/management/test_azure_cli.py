import json

from emulator import KEY
from planes import ADMIN, APP, CARTS, TENANT

ACCOUNT = "-g rg -a acct"
CONTAINER = f"{ACCOUNT} -d shop -n carts"
ACTIONS = "Microsoft.DocumentDB/databaseAccounts"


def test_signing_in_by_hand(emulator, planes, terminal):
    (terminal.home / ".azure").mkdir()
    terminal.skip_version_check(terminal.home / ".azure")
    terminal.variables |= {
        "REQUESTS_CA_BUNDLE": str(emulator.certificate),
        "AZURE_CORE_INSTANCE_DISCOVERY": "false",
        "AZURE_CORE_COLLECT_TELEMETRY": "false",
        "AZURE_CORE_SURVEY_MESSAGE": "false",
    }
    terminal.run(f"""
        az cloud register -n cosmolite --endpoint-resource-manager {emulator.url}
        az cloud set -n cosmolite
        az login --service-principal -t {TENANT} -u {ADMIN} -p secret
        az group create -n rg -l westus""")
    assert planes.manage("GET", planes.group_path()).status_code == 200


def test_an_account_has_regions_and_fails_over(planes, terminal):
    planes.create_group()
    regions = "--locations regionName=westus failoverPriority=0 --locations regionName=eastus failoverPriority=1"
    assert terminal.az(f"cosmosdb create -g rg -n acct {regions}")["provisioningState"] == "Succeeded"
    terminal.az("cosmosdb failover-priority-change -g rg -n acct --failover-policies eastus=0 westus=1")
    assert terminal.az("cosmosdb show -g rg -n acct")["writeLocations"][0]["locationName"] == "East US"


def test_the_endpoint_and_the_keys(emulator, shop, terminal):
    assert terminal.az("cosmosdb show -g rg -n acct")["documentEndpoint"] == f"{emulator.url}/"
    assert terminal.az("cosmosdb keys list -g rg -n acct")["primaryMasterKey"] == KEY
    first = terminal.az("cosmosdb keys list -g rg -n acct --type connection-strings")["connectionStrings"][0]
    assert first["connectionString"] == f"AccountEndpoint={emulator.url}/;AccountKey={KEY};"


def test_creating_a_container(planes, terminal):
    planes.create_account()
    terminal.az(f"cosmosdb sql database create {ACCOUNT} -n shop")
    made = terminal.az(f"cosmosdb sql container create {CONTAINER} -p /pk --ttl 7776000 --throughput 400")
    assert made["resource"]["defaultTtl"] == planes.ttl() == 7776000
    assert planes.offer() == ("manual", 400)


def test_a_new_ttl_makes_items_expire(shop, terminal):
    terminal.az(f"cosmosdb sql container update {CONTAINER} --ttl 120")
    assert terminal.az(f"cosmosdb sql container show {CONTAINER}")["resource"]["defaultTtl"] == 120
    assert shop.carts_expire_after(120)


def test_ttl_may_be_on_with_no_default(shop, terminal):
    terminal.az(f"cosmosdb sql container update {CONTAINER} --ttl=-1")
    assert shop.ttl() == -1


def test_a_bad_ttl_is_refused(shop, terminal):
    assert "BadRequest" in terminal.signed_in(f"az cosmosdb sql container update {CONTAINER} --ttl=-2", status=1)
    assert shop.ttl() == 3600


def test_throughput_changes_and_migrates_both_ways(shop, terminal):
    throughput = "cosmosdb sql container throughput"
    assert terminal.az(f"{throughput} update {CONTAINER} --throughput 2000")["resource"]["throughput"] == 2000
    assert shop.offer() == ("manual", 2000)
    migrated = terminal.az(f"{throughput} migrate {CONTAINER} -t autoscale")
    assert migrated["resource"]["autoscaleSettings"]["maxThroughput"] == 2000
    terminal.az(f"{throughput} update {CONTAINER} --max-throughput 4000")
    assert shop.offer() == ("autoscale", 4000)
    terminal.az(f"{throughput} migrate {CONTAINER} -t manual")
    assert shop.offer() == ("manual", 4000)


def test_a_custom_role_allows_only_its_actions(shop, terminal):
    actions = [f"{ACTIONS}/readMetadata", f"{ACTIONS}/sqlDatabases/containers/items/create"]
    terminal.write("role.json", json.dumps({"RoleName": "creator", "AssignableScopes": ["/"], "DataActions": actions}))
    terminal.az(f"cosmosdb sql role definition create {ACCOUNT} --body @role.json")
    terminal.az(f"cosmosdb sql role assignment create {ACCOUNT} -n creator -s /dbs/shop -p {APP}")
    assert shop.app_can_write()
    assert shop.data("GET", f"{CARTS}/docs/from-app", token=shop.token(APP)).status_code == 403


def test_a_deleted_container_does_not_exist(shop, terminal):
    terminal.az(f"cosmosdb sql container delete {CONTAINER} --yes")
    assert shop.data("GET", CARTS).status_code == 404
    assert terminal.az(f"cosmosdb sql container exists {CONTAINER}") is False


def test_the_sdk_takes_its_token_from_the_cli(emulator, shop, terminal):
    program = f"""
from azure.cosmos import CosmosClient
from azure.identity import AzureCliCredential
client = CosmosClient("{emulator.url}", AzureCliCredential(process_timeout=120))
print([database["id"] for database in client.list_databases()])"""
    terminal.write("program.py", program)
    terminal.run("cosmolite role assign cosmolite reader")
    assert terminal.signed_in("python program.py") == "['shop']\n"
