"""Two regions, ten seconds apart. West US takes the writes."""

import json

import pytest
from helpers import item, make, refusal

WEST, EAST = "West US", "East US"
REGIONS = ("--region", WEST, "--region", EAST, "--replication-lag", "10")
ADD_UP = """function (incoming, existing, isTombstone, conflicting) {
  const kept = conflicting[0];
  getContext().getCollection().replaceDocument(kept._self, { ...kept, n: kept.n + incoming.n });
}"""


def items_from(emulator, *regions, **options):
    client = emulator.client(preferred_locations=list(regions), **options)
    return client.get_database_client("db").get_container_client("items")


def served_by(emulator, operation):
    """The region that last did this with success."""
    log = emulator.control("GET", "requests")["requests"]
    return [entry["region"] for entry in log if entry["operation"] == operation and entry["status"] < 400][-1]


@pytest.mark.flags(*REGIONS)
def test_a_second_client_misses_a_write_unless_it_has_the_token(emulator, db):
    written = make(db).create_item(item("a"))
    token = written.get_response_headers()["x-ms-session-token"]

    assert refusal(items_from(emulator, EAST, WEST).read_item, "a", "p") == 404
    assert items_from(emulator, EAST, WEST).read_item("a", "p", session_token=token) == written
    assert served_by(emulator, "read") == WEST

    emulator.advance(10)
    assert items_from(emulator, EAST, WEST).read_item("a", "p") == written
    assert served_by(emulator, "read") == EAST


@pytest.mark.flags(*REGIONS)
def test_a_client_carries_on_through_an_outage_and_a_failover(emulator, db):
    make(db)
    items = items_from(emulator, WEST, EAST)
    items.create_item(item("a"))
    emulator.advance(10)

    emulator.control("PATCH", "regions/westus", {"status": "down"})
    assert items.read_item("a", "p")["id"] == "a"
    assert served_by(emulator, "read") == EAST
    assert refusal(items.create_item, item("b")) == 503

    emulator.control("POST", "failover", {"region": EAST, "force": True})
    emulator.control("PATCH", "regions/westus", {"status": "up"})
    items.create_item(item("b"))
    assert served_by(emulator, "create") == EAST


@pytest.mark.flags(*REGIONS, "--multi-write")
@pytest.mark.parametrize("outage", ["unavailable", "refused"])
def test_writes_move_to_the_other_write_region(emulator, db, outage):
    make(db)
    items = items_from(emulator, EAST, WEST, multiple_write_locations=True, retry_backoff_factor=0.001)
    items.create_item(item("a"))
    emulator.advance(20)
    emulator.control("PATCH", "regions/eastus", {"status": "down", "outage": outage})
    items.create_item(item("b"))
    assert served_by(emulator, "create") == WEST


@pytest.mark.flags(*REGIONS)
def test_a_forced_failover_loses_what_had_not_replicated(emulator, db):
    make(db, [item("lost")])
    emulator.control("PATCH", "regions/westus", {"status": "down"})
    emulator.control("POST", "failover", {"region": EAST, "force": True})
    items = items_from(emulator, EAST)
    assert refusal(items.read_item, "lost", "p") == 404

    emulator.control("PATCH", "regions/westus", {"status": "up"})
    assert [json.loads(conflict["content"])["id"] for conflict in items.list_conflicts()] == ["lost"]


@pytest.mark.flags(*REGIONS)
def test_a_client_leaves_a_region_that_has_been_removed(emulator, db):
    make(db, [item("a")])
    items = items_from(emulator, EAST, WEST)
    emulator.control("DELETE", "regions/eastus")
    assert items.read_item("a", "p")["id"] == "a"
    assert 1008 in [entry["substatus"] for entry in emulator.control("GET", "requests")["requests"]]


@pytest.mark.flags(*REGIONS, "--multi-write")
@pytest.mark.parametrize(
    ("policy", "winner", "in_feed"),
    [
        ({"mode": "LastWriterWins", "conflictResolutionPath": "/_ts"}, 3, []),
        ({"mode": "LastWriterWins", "conflictResolutionPath": "/n"}, 5, []),
        ({"mode": "Custom", "conflictResolutionProcedure": "dbs/db/colls/items/sprocs/addUp"}, 8, []),
        ({"mode": "Custom"}, 5, [3]),
    ],
)
def test_a_conflict_is_resolved_by_the_policy(emulator, db, policy, winner, in_feed):
    make(db, conflict_resolution_policy=policy).scripts.create_stored_procedure({"id": "addUp", "body": ADD_UP})
    west, east = (items_from(emulator, region, multiple_write_locations=True) for region in (WEST, EAST))
    west.create_item(item("a", n=5))
    emulator.advance(1)
    east.create_item(item("a", n=3))
    emulator.advance(60)
    assert [each.read_item("a", "p")["n"] for each in (west, east)] == [winner, winner]

    conflicts = list(east.list_conflicts())
    assert [json.loads(conflict["content"])["n"] for conflict in conflicts] == in_feed
    assert list(east.query_conflicts("SELECT * FROM c", partition_key="p")) == conflicts
    for conflict in conflicts:
        assert east.get_conflict(conflict["id"], "p") == conflict
        east.delete_conflict(conflict, "p")
    assert list(west.list_conflicts()) == []
