"""Work on a large container holds up no read, and a query costs what its own keys hold.

Each check compares two amounts of the server's CPU, so it holds on a slow or a busy machine.
"""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from clients import Http1, Request
from server import CONTAINER, CONTAINERS, ITEMS, QUERY, READ, definition

pytestmark = pytest.mark.slow

COUNT = 200_000
LINES_IN_A_REQUEST = 10_000


def fill(server, container="c", count=COUNT, item=lambda n: {"pk": "large" if n % 2 else f"k{n % 999}"}):
    for first in range(0, count, LINES_IN_A_REQUEST):
        lines = (json.dumps({"id": str(n), "n": n, **item(n)}) for n in range(first, first + LINES_IN_A_REQUEST))
        server.client.expect(200, Request("POST", f"_cosmolite/items/d/{container}", "\n".join(lines).encode()))


def assert_no_stall(server, status, request, read=READ):
    reader, longest, start = Http1(server.connect()), 0, server.cpu_seconds()
    with ThreadPoolExecutor() as pool:
        work = pool.submit(server.client.expect, status, request)
        while not work.done():
            before = server.cpu_seconds()
            reader.expect(200, read)
            longest = max(longest, server.cpu_seconds() - before)
        work.result()
    total = server.cpu_seconds() - start
    assert longest < max(0.05, total / 10), f"{request.path}: one read took {longest:.3f} s of {total:.3f} s"


@pytest.mark.parametrize("durable", [False, True])
def test_reads_go_on_beside_long_work(start, tmp_path, durable):
    server = start(*(["--data-path", tmp_path / "data"] if durable else []))
    server.client.expect(201, Request("POST", CONTAINERS, definition("other")))
    server.client.expect(201, Request("POST", f"{CONTAINERS}/other/docs", {"id": "a", "pk": "p"}))
    fill(server)
    server.client.expect(200, Request("PUT", "_cosmolite/snapshots/full"))
    assert_no_stall(server, 200, Request("POST", "_cosmolite/split", {"database": "d", "container": "c"}))
    more = {"kind": "container", "database": "d", "body": definition("c", throughput=100_000)}
    assert_no_stall(server, 200, Request("POST", "_cosmolite/declarations", more))
    signed_as_the_container = Request("POST", CONTAINER, key="large").headers()
    delete_key = Request("POST", f"{CONTAINER}/operations/partitionkeydelete", more=signed_as_the_container)
    assert_no_stall(server, 200, delete_key)
    assert_no_stall(server, 200, Request("POST", "_cosmolite/snapshots/full/restore"))
    assert_no_stall(server, 204, Request("DELETE", CONTAINER), Request("GET", f"{CONTAINERS}/other/docs/a"))


def cpu_of_query(server, sql, items, scopes):
    """Runs every page in each scope twice, and counts the second time, when the indexes are there."""
    for _ in range(2):
        start = server.cpu_seconds()
        for scope in scopes:
            headers = {**QUERY, "x-ms-max-item-count": "1000", **scope}
            while token := server.client.expect(200, Request("POST", items, {"query": sql}, more=headers)).headers[
                "x-ms-continuation"
            ]:
                headers["x-ms-continuation"] = token
    return server.cpu_seconds() - start


@pytest.mark.parametrize(
    "sql", ["SELECT * FROM c WHERE CONTAINS(c.id, 'z')", "SELECT VALUE c.n FROM c ORDER BY c.n DESC"]
)
def test_fifty_key_ranges_cost_about_what_one_does(server, sql):
    def cost():
        ranges = server.client.expect(200, Request("GET", f"{CONTAINER}/pkranges")).json()["PartitionKeyRanges"]
        no_key = {"x-ms-documentdb-partitionkey": "[]"}
        scopes = [{**no_key, "x-ms-documentdb-partitionkeyrangeid": it["id"]} for it in ranges]
        return cpu_of_query(server, sql, ITEMS, scopes)

    fill(server, item=lambda n: {"pk": f"k{n % 999}"})
    one = cost()
    for _ in range(49):
        server.client.expect(200, Request("POST", "_cosmolite/split", {"database": "d", "container": "c"}))
    assert cost() < 3 * one


@pytest.mark.parametrize("sql", ["SELECT c.id FROM c", "SELECT VALUE c.n FROM c WHERE c.n > 0 ORDER BY c.n"])
def test_a_prefix_costs_its_own_items(server, sql):
    def cost(name, count):
        key = {"paths": ["/tenant", "/n"], "kind": "MultiHash", "version": 2}
        server.client.expect(201, Request("POST", CONTAINERS, {"id": name, "partitionKey": key}))
        fill(server, name, count, lambda n: {"tenant": n % (count // 2000)})
        return cpu_of_query(server, sql, f"{CONTAINERS}/{name}/docs", [{"x-ms-documentdb-partitionkey": "[0]"}] * 20)

    assert cost("crowded", COUNT) < 4 * cost("roomy", LINES_IN_A_REQUEST)
