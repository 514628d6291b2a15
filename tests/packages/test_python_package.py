import socket
import sys
from datetime import timedelta
from urllib.parse import urlsplit

import cosmolite
import pytest
from azure.cosmos import CosmosClient, PartitionKey
from azure.cosmos.exceptions import CosmosHttpResponseError
from support import ROOT, output_of


@pytest.fixture
def emulator():
    with cosmolite.start("--clock-frozen", "--clock-start", "1000") as emulator:
        yield emulator


@pytest.fixture
def items(emulator):
    with CosmosClient.from_connection_string(emulator.connection_string) as client:
        yield client.create_database("db").create_container("items", PartitionKey("/id"))


def test_the_port_is_free_once_it_has_stopped(emulator):
    emulator.stop()
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", urlsplit(emulator.endpoint).port))


def test_the_clock_and_settings(emulator):
    assert emulator.advance_clock(5) == {"now": 1005, "frozen": True}
    assert emulator.advance_clock(timedelta(minutes=1)) == emulator.clock() == {"now": 1065, "frozen": True}
    assert not emulator.resume_clock()["frozen"]
    assert emulator.freeze_clock()["frozen"]
    emulator.configure(throttle=True)
    assert emulator.configure(purge_delay_seconds=9) == {"throttle": True, "purgeDelaySeconds": 9}


def test_regions(emulator):
    def states(regions):
        return [(it["name"], it["status"], it["lagSeconds"]) for it in regions]

    home, east = "South Central US", "East US"
    assert states(emulator.add_region("eastus", lag=timedelta(minutes=1))) == [(home, "up", 0), (east, "up", 60)]
    emulator.set_region_lag(east, 0.5)
    assert states(emulator.take_region_down(home)) == [(home, "down", 0), (east, "up", 0.5)]
    with pytest.raises(cosmolite.ControlError, match="is down"):
        emulator.fail_over(east)
    emulator.fail_over(east, force=True)
    assert states(emulator.bring_region_up(home)) == [(east, "up", 0.5), (home, "up", 0)]
    assert emulator.remove_region(home) == emulator.regions()


def test_snapshots_splits_and_reset(emulator, items):
    emulator.save_snapshot("no-items")
    items.create_item({"id": "1"})
    assert emulator.container_stats("db", "items")["items"] == 1
    emulator.restore_snapshot("no-items")
    assert emulator.container_stats("db", "items")["items"] == 0
    assert len(emulator.split("db", "items")) == 2
    emulator.delete_snapshot("no-items")
    with pytest.raises(cosmolite.ControlError, match="no-items") as refusal:
        emulator.restore_snapshot("no-items")
    assert refusal.value.status == 404
    emulator.reset()
    assert emulator.stats()["containers"] == []


def test_faults_and_the_request_log(emulator, items):
    emulator.add_fault(status=500, operations=["create"], count=1)
    with pytest.raises(CosmosHttpResponseError):
        items.create_item({"id": "1"})
    struck = emulator.requests()[-1]
    assert (struck["status"], struck["fault"], emulator.faults()[0]["hits"]) == (500, True, 1)
    assert emulator.requests(after=struck["sequence"]) == []
    emulator.clear_faults()
    assert emulator.faults() == []


@pytest.mark.usefixtures("items")
def test_the_types_name_every_member_of_the_replies(emulator):
    for reply, declared in [
        (emulator.stats(), cosmolite.Stats),
        (emulator.regions()[0], cosmolite.Region),
        (emulator.container_stats("db", "items"), cosmolite.ContainerStats),
        (emulator.add_fault(status=429), cosmolite.Fault),
        (emulator.requests()[0], cosmolite.LoggedRequest),
    ]:
        assert reply.keys() == declared.__annotations__.keys()


def test_a_failed_start_says_why(monkeypatch):
    with pytest.raises(cosmolite.StartError, match="provisioned, serverless"):
        cosmolite.start("--billing", "free")
    monkeypatch.setenv("COSMOLITE_BIN", "./absent")
    with pytest.raises(cosmolite.StartError, match="cannot run absent"):
        cosmolite.start()


def test_it_leaves_the_developers_data_alone(monkeypatch, tmp_path):
    monkeypatch.setenv("COSMOLITE_DATA_PATH", str(tmp_path / "data"))
    cosmolite.start().stop()
    assert not (tmp_path / "data").exists()


def test_a_supplied_certificate_gets_a_file_without_its_key(emulator):
    pem = emulator.certificate_path
    with cosmolite.start("--cert-path", pem, "--cert-key-path", pem.with_suffix(".key")) as other:
        assert other.certificate_path.read_text() == emulator.certificate
    assert not other.certificate_path.exists()


PLUGIN_TESTS = """
import pytest

@pytest.mark.parametrize("turn", [1, 2])
def test_fresh_and_shared(cosmolite, cosmolite_session, turn):
    assert cosmolite.advance_clock(1)["now"] == 1
    assert cosmolite_session.advance_clock(1)["now"] == turn

@pytest.mark.cosmolite("--throttle")
def test_marked(cosmolite):
    assert cosmolite.configure()["throttle"] and cosmolite.clock()["frozen"]
"""


def test_the_plugin_takes_flags_from_the_configuration_and_from_marks(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "packages/python"))
    (tmp_path / "pytest.ini").write_text("[pytest]\ncosmolite_flags = --clock-frozen --clock-start 0\n")
    (tmp_path / "test_plugin.py").write_text(PLUGIN_TESTS)
    assert "3 passed" in output_of(sys.executable, "-m", "pytest", "-p", "cosmolite.pytest_plugin", cwd=tmp_path)
