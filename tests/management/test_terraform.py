import json

from emulator import KEY
from planes import APP, CARTS, ORDERS, ok


def apply(terminal, ttl, throughput):
    terminal.write("terraform.tfvars.json", json.dumps({"ttl": ttl, "throughput": throughput, "principal": APP}))
    terminal.signed_in("terraform apply -auto-approve -no-color")


# This is one test, since Terraform waits 30 seconds for each new account.
def test_the_life_of_an_account(emulator, planes, terminal):
    terminal.copy("terraform")
    terminal.run("terraform init")

    apply(terminal, ttl=7776000, throughput=400)
    assert (planes.ttl(), planes.offer()) == (7776000, ("manual", 400))
    assert planes.offer(ORDERS) == ("autoscale", 1000)
    assert planes.app_can_write()
    outputs = json.loads(terminal.run("terraform output -json"))
    assert (outputs["endpoint"]["value"], outputs["key"]["value"]) == (f"{emulator.url}/", KEY)
    assert "No changes." in terminal.signed_in("terraform plan -detailed-exitcode -no-color")

    rid = ok(planes.data("GET", CARTS))["_rid"]
    apply(terminal, ttl=120, throughput=500)
    assert ok(planes.data("GET", CARTS))["_rid"] == rid
    assert planes.offer() == ("manual", 500)
    assert planes.carts_expire_after(120)

    apply(terminal, ttl=None, throughput=500)
    assert planes.ttl() is None

    terminal.signed_in("terraform destroy -auto-approve -no-color")
    assert planes.data("GET", "dbs/shop").status_code == 404
    assert planes.manage("GET", planes.group_path()).status_code == 404


def test_exec_applies_to_an_emulator_of_its_own_each_time(bare_terminal):
    bare_terminal.copy("terraform-data")
    bare_terminal.run("terraform init")
    # The second run starts with the state of an emulator that is gone.
    for _ in range(2):
        printed = bare_terminal.run("echo yes | cosmolite exec --azure -- terraform apply -no-color")
        assert "Apply complete! Resources: 2 added" in printed
        assert "ttl = 60" in printed
