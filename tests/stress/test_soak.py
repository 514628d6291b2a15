"""Long loads that must leave memory flat."""

import time
from statistics import median

import pytest
from clients import Request
from server import CONTAINERS, MIB, QUERY, batch, definition, query

pytestmark = pytest.mark.slow

# The allocator alone moves the heap by about half of this.
GROWTH_MIB_MAX = 2
LOAD_SECONDS = 600
ROUNDS_PER_SECOND = 25
# A partition keeps 256 indexes, and must have them all before the first quarter ends.
ROUNDS_PER_PATH = 10
CYCLES = 10_000

ADD = "function (item) { __.createDocument(__.getSelfLink(), item); }"
TWICE = "function (n) { return 2 * n; }"
BUSY = f"{CONTAINERS}/busy"


def growth(samples, label):
    """From the second quarter of the samples to the last. The first is for warming up."""
    size = len(samples) // 4
    quarters = [median(samples[n * size : (n + 1) * size]) for n in range(4)]
    print(f"{label}, by quarter:", ", ".join(f"{mib:.2f}" for mib in quarters), "MiB")
    return quarters[3] - quarters[1]


def create_container(server, name, **settings):
    throughput = {"x-ms-offer-throughput": "10000"}
    server.client.expect(201, Request("POST", CONTAINERS, definition(name, **settings), more=throughput))
    server.store("sprocs", "add", ADD, f"{CONTAINERS}/{name}")
    server.store("udfs", "twice", TWICE, f"{CONTAINERS}/{name}")


def mixed_round(server, n):
    """Eleven requests, with ids, a key, a query text and an index path that are new."""
    key, items, expect = f"key {n}", f"{BUSY}/docs", server.client.expect
    new = [{"id": f"{n}-{at}", "pk": key, "n": n, "code": at, "text": "x" * 300} for at in range(5)]
    expect(201, Request("POST", items, new[0], key))
    expect(200, Request("GET", f"{items}/{n}-0", key=key))
    expect(200, Request("PATCH", f"{items}/{n}-0", {"operations": [{"op": "set", "path": "/ttl", "value": 3}]}, key))
    expect(200, batch(new[1:4], BUSY))
    expect(204, Request("DELETE", f"{items}/{n}-1", key=key))
    expect(200, Request("POST", f"{BUSY}/sprocs/add", [new[4]], key))
    expect(200, query(f"SELECT VALUE udf.twice(c.n) FROM c WHERE c.n = {n} ORDER BY c.code", BUSY, key))
    everywhere = query(f"SELECT * FROM c WHERE c.n = {n} OR c.path{n // ROUNDS_PER_PATH} = 1", BUSY)
    everywhere.more = QUERY | {
        "x-ms-documentdb-partitionkey": "[]",
        "x-ms-documentdb-query-enablecrosspartition": "true",
    }
    expect(200, everywhere)
    expect(200, Request("GET", items, key=key, more={"a-im": "Incremental Feed"}))
    expect(304, Request("GET", items, key=key, more={"a-im": "Full-Fidelity Feed", "if-none-match": "*"}))
    expect(404, Request("GET", f"{CONTAINERS}/absent-{n}"))


def test_mixed_load_with_short_lifetimes(start, tmp_path):
    # The load moves the clock, so that as many items are alive on a machine that cannot keep up.
    durable = start("--clock-frozen", "--data-path", tmp_path / "data")
    servers = {"heap": start("--clock-frozen"), "heap with a data folder": durable}
    policies = {"changeFeedPolicy": {"retentionDuration": 1}, "uniqueKeyPolicy": {"uniqueKeys": [{"paths": ["/code"]}]}}
    for server in servers.values():
        create_container(server, "busy", defaultTtl=10, **policies)
    samples, began = {label: [] for label in [*servers, "data file"]}, time.monotonic()
    for n in range(LOAD_SECONDS * ROUNDS_PER_SECOND):
        time.sleep(max(0, began + n / ROUNDS_PER_SECOND - time.monotonic()))
        for label, server in servers.items():
            mixed_round(server, n)
            if n % ROUNDS_PER_SECOND == 0:
                server.client.expect(200, Request("POST", "_cosmolite/clock", {"advanceSeconds": 1}))
            samples[label].append(server.heap_mib())
        samples["data file"].append((tmp_path / "data/cosmolite.redb").stat().st_size / MIB)
    print(f"{time.monotonic() - began:.0f} s")
    assert max([growth(series, label) for label, series in samples.items()]) < GROWTH_MIB_MAX


def cycle(server, n, *, deletes=True):
    container, expect = f"{CONTAINERS}/c{n}", server.client.expect
    create_container(server, f"c{n}", defaultTtl=60)
    expect(200, batch([{"id": str(at), "pk": "p", "n": at} for at in range(100)], container))
    expect(200, Request("POST", f"{container}/sprocs/add", [{"id": "last", "pk": "p"}]))
    expect(200, query("SELECT VALUE udf.twice(c.n) FROM c WHERE c.n < 3 ORDER BY c.n", container))
    if deletes:
        expect(204, Request("DELETE", container))
    return server.heap_mib()


def test_containers_that_come_and_go(server):
    assert growth([cycle(server, n) for n in range(CYCLES)], "heap") < GROWTH_MIB_MAX


def test_containers_that_stay_count_as_growth(server):
    assert growth([cycle(server, n, deletes=False) for n in range(200)], "heap") > GROWTH_MIB_MAX
