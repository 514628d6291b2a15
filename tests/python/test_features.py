"""The service's newer features. Each is checked after a restart, and again after a restore."""

import os
from contextlib import contextmanager

import pytest
from azure.core.credentials import AccessToken
from azure.cosmos import GlobalSecondaryIndexDefinition, PartitionKey, ThroughputProperties
from azure.cosmos.exceptions import CosmosHttpResponseError
from helpers import ask, charge, ids, item, make, refusal


@pytest.fixture
def lasting(start, tmp_path):
    """Runs `arrange` on one emulator. Yields another on the same folder, as it starts and once restored."""

    def lasting(arrange, *flags):
        flags = ("--data-path", tmp_path, "--clock-frozen", "--clock-start", "2030-01-01", *flags)
        first = start(*flags)
        arrange(first, first.client().create_database("db"))
        first.server.stop()
        second = start(*flags)
        second.server.save_snapshot("saved")
        yield second, second.client().get_database_client("db")
        second.server.restore_snapshot("saved")
        yield second, second.client().get_database_client("db")

    return lasting


@contextmanager
def refused(status, substatus):
    with pytest.raises(CosmosHttpResponseError) as caught:
        yield
    assert (caught.value.status_code, caught.value.sub_status) == (status, substatus)


def impatient(emulator, **options):
    """The container, through a client that gives up on a 429 where others would wait."""
    client = emulator.client(retry_throttle_total=1, retry_throttle_backoff_max=1, retry_fixed_interval=1, **options)
    return client.get_database_client("db").get_container_client("items")


def costly(name):
    """An item whose write costs between 100 and 200 RU."""
    return item(name, numbers=list(range(350)))


def writes_admitted(container, **options):
    return next(n for n in range(100) if refusal(container.create_item, costly(os.urandom(4).hex()), **options))


def test_a_global_secondary_index_follows_its_source_after_a_lag(lasting):
    def arrange(_, db):
        make(db, [item(1, email="a@x", ttl=60), item(2, email="b@x")], default_ttl=-1)
        definition = GlobalSecondaryIndexDefinition("items", "SELECT c.id, c.email FROM c")
        throughput = ThroughputProperties(auto_scale_max_throughput=2000)
        db.create_container(
            "by-email", PartitionKey("/email"), global_secondary_index=definition, offer_throughput=throughput
        )

    for emulator, db in lasting(arrange, "--secondary-index-lag", "5s"):
        source, index = db.get_container_client("items"), db.get_container_client("by-email")

        def shown(index=index):
            status = index.read()["globalSecondaryIndexDefinition"]["status"]
            return status, sorted(each["_id"] for each in index.read_all_items())

        assert shown() == ("InitialBuildAfterCreate", [])
        emulator.advance(5)
        source.delete_item("2", "p")
        assert shown() == ("Active", ["1", "2"])
        assert ask(index, "SELECT VALUE c._id FROM c", key="b@x") == ["2"]
        emulator.advance(5)
        assert shown() == ("Active", ["1"])
        emulator.advance(60)
        assert shown() == ("Active", [])
        assert refusal(index.create_item, {"id": "x", "email": "c@x"}) == 403
        assert index.get_throughput().auto_scale_max_throughput == 2000


def test_a_token_without_unmask_reads_masked_values(lasting):
    def arrange(emulator, db):
        policy = {"includedPaths": [{"path": "/email", "strategy": "Email"}, {"path": "/n"}]}
        definition = {"id": "items", "partitionKey": {"paths": ["/pk"]}, "dataMaskingPolicy": policy}
        assert emulator.rest("POST", "dbs/db/colls", definition).status_code == 201
        for n in range(6):
            db.get_container_client("items").create_item(item(n, pk=f"k{n}", n=-n, email="ada@x.org"))
        emulator.split()

    for emulator, _ in lasting(arrange, "--role=clerk=reader", "--role=admin=contributor"):

        def items_for(principal, emulator=emulator):
            token = emulator.control("POST", "tokens", {"principal": principal})
            credential = type("Credential", (), {"get_token": lambda *_, **__: AccessToken(token["token"], 2**32)})
            return emulator.client(credential()).get_database_client("db").get_container_client("items")

        assert items_for("admin").read_item("1", "k1")["email"] == "ada@x.org"
        assert items_for("clerk").read_item("1", "k1")["email"] == "aXX@X.org"
        rows = items_for("clerk").query_items("SELECT c.id, c.n FROM c ORDER BY c.n", enable_cross_partition_query=True)
        assert list(rows) == [{"id": str(n), "n": 0} for n in reversed(range(6))]


def test_a_bucket_is_throttled_while_the_container_has_room(lasting):
    def arrange(emulator, db):
        offer = make(db).get_throughput().properties
        offer["content"]["throughputBuckets"] = [{"id": 1, "maxThroughputPercentage": 10}]
        assert emulator.rest("PUT", f"offers/{offer['id']}", offer).status_code == 200

    for emulator, _ in lasting(arrange, "--throttle"):
        items = impatient(emulator)
        items.create_item(costly(1), throughput_bucket=1)
        with refused(429, 3212):
            items.create_item(item(2), throughput_bucket=1)
        items.create_item(item(2))
        assert refusal(items.create_item, item(3), throughput_bucket=9) == 400


def test_high_priority_gets_through_when_low_has_spent_the_budget(lasting):
    for emulator, _ in lasting(lambda _, db: make(db), "--throttle", "--priority-execution"):
        items = impatient(emulator)
        assert [writes_admitted(items, priority=level) for level in ("Low", "High", "Low")] == [3, 3, 0]


def test_idle_seconds_pay_for_a_burst(lasting):
    for emulator, _ in lasting(lambda _, db: make(db), "--throttle", "--burst-capacity"):
        emulator.advance(60)
        items = impatient(emulator)
        items.create_item(costly("first"))
        assert (1 + writes_admitted(items)) * 140 == pytest.approx(3000, abs=140)


def test_dynamic_autoscale_lowers_the_bill_of_a_hot_key(start):
    def bill(*flags):
        emulator = start(*flags)
        throughput = ThroughputProperties(auto_scale_max_throughput=20_000)
        make(emulator.client().create_database("db"), map(costly, range(20)), offer_throughput=throughput)
        return emulator.stats()["estimatedBill"]["autoscale"]

    assert bill("--dynamic-autoscale") == pytest.approx(bill() / 2 + 1000 * 0.012 / 100)


def test_slow_operations_take_emulator_time(lasting):
    composite = {"compositeIndexes": [[{"path": "/a"}, {"path": "/b"}]]}

    def arrange(_, db):
        items = make(db, [item(1), item(2), item(3, pk="q")])
        db.replace_container(items, PartitionKey("/pk"), indexing_policy=composite)
        items.replace_throughput(20_000)
        items.delete_all_items_by_partition_key("p")

    for emulator, db in lasting(arrange, "--slow-operations"):
        items = db.get_container_client("items")

        def state(items=items):
            headers = items.read(populate_quota_info=True).get_response_headers()
            return (
                headers["x-ms-documentdb-collection-index-transformation-progress"],
                refusal(ask, items, "SELECT * FROM c ORDER BY c.a, c.b"),
                ask(items, "SELECT VALUE COUNT(1) FROM c"),
                items.get_throughput().offer_throughput,
            )

        assert (state(), ids(items.read_all_items())) == (("0", 400, [2], 400), ["3"])
        offer = items.get_throughput().properties["id"]
        assert emulator.rest("GET", f"offers/{offer}").headers["x-ms-offer-replace-pending"] == "true"
        assert refusal(items.replace_throughput, 500) == 423
        emulator.advance(30)
        assert state() == ("50", 400, [0], 400)
        emulator.advance(4 * 3600)
        assert state() == ("100", None, [0], 20_000)


def test_a_full_partition_key_refuses_more(lasting):
    for _, db in lasting(lambda _, db: make(db, [item(1, text="x" * 2000)]), "--key-storage-limit", "2KB"):
        items = db.get_container_client("items")
        with refused(403, 1014):
            items.create_item(item(2))
        items.delete_item("1", "p")
        items.create_item(item(2))


def test_a_unique_key_may_lead_through_an_array(lasting):
    policy = {"uniqueKeys": [{"paths": ["/emails/[]"]}]}
    for _, db in lasting(lambda _, db: make(db, [item(1, emails=["a", "b"])], unique_key_policy=policy)):
        items = db.get_container_client("items")
        assert [refusal(items.create_item, item(2, emails=[email])) for email in "bc"] == [409, None]


def test_a_write_outside_the_index_costs_less_and_is_still_found(db):
    items = make(db, [item(1, a=1)])
    usual = charge(items)
    # The service numbers Exclude 2. The SDK's constants have the two directives the other way round.
    items.create_item(item(2, a=1), indexing_directive=2)
    assert charge(items) < usual
    assert ids(ask(items, "SELECT * FROM c WHERE c.a = 1")) == ["1", "2"]


def test_the_dedicated_gateway_is_refused_by_name(db):
    with pytest.raises(CosmosHttpResponseError, match="does not support the dedicated gateway"):
        make(db, [item(1)]).read_item("1", "p", max_integrated_cache_staleness_in_ms=5000)
