import json

import pytest
from emulator import KEY
from planes import APP, ORDERS

DEPLOY = "deployment group create -g rg"


@pytest.fixture
def project(planes, terminal):
    planes.create_group()
    terminal.copy("bicep")
    return terminal


def test_the_cli_deploys_modules_in_a_loop_and_again_from_json(emulator, planes, project):
    outputs = project.az(f"{DEPLOY} -f main.bicep")["properties"]["outputs"]
    values = {name: output["value"] for name, output in outputs.items()}
    assert values == {"endpoint": f"{emulator.url}/", "first": "carts", "key": KEY}
    assert (planes.ttl(), planes.ttl(ORDERS), planes.offer()) == (3600, None, ("manual", 400))
    assert not planes.app_can_write()

    compiled = project.run("bicep build --no-restore --stdout main.bicep")
    project.write("main.json", compiled.replace("{", "{ // The CLI sends comments as they are.\n", 1))
    project.az(f"{DEPLOY} -f main.json -p ttlMinutes=2 throughput=500 principal={APP}")
    assert planes.offer() == ("manual", 500)
    assert planes.app_can_write()
    assert planes.carts_expire_after(120)

    errors = project.signed_in(f"az {DEPLOY} -f main.json -p ttlMinutes=-1", status=1)
    assert "BadRequest" in errors
    assert "Traceback" not in errors
    assert planes.ttl() == 120


def test_the_cli_deploys_to_the_subscription(planes, terminal):
    terminal.copy("bicep")
    terminal.az("deployment sub create -l westus -f subscription.bicep")
    assert planes.manage("GET", planes.group_path()).status_code == 200
    assert planes.ttl() == 3600


@pytest.mark.parametrize("arguments", ["main.bicepparam", "main.bicep --parameters main.bicepparam"])
def test_import_takes_a_bicepparam_file(planes, project, arguments):
    project.run(f"cosmolite import {arguments}")
    assert (planes.ttl(), planes.offer()) == (300, ("manual", 700))
    assert planes.app_can_write()


def test_a_bicepparam_file_is_a_seed_and_a_flag_beats_it(bare_terminal):
    bare_terminal.copy("bicep")
    program = """
import os
from azure.cosmos import CosmosClient
client = CosmosClient.from_connection_string(os.environ["COSMOS_CONNECTION_STRING"])
carts = client.get_database_client("shop").get_container_client("carts")
print([carts.read()["defaultTtl"], carts.get_throughput().offer_throughput])"""
    bare_terminal.write("program.py", program)
    printed = bare_terminal.run(
        "cosmolite exec --seed main.bicepparam --parameters throughput=900 -- python program.py"
    )
    assert json.loads(printed) == [300, 900]
