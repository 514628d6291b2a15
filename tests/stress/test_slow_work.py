"""More slow scripts and scans than there are threads. These wait for limits in real time."""

import select
from collections import Counter

import pytest
from clients import Http1, Request
from server import CONTAINER, ITEMS, query

pytestmark = pytest.mark.slow

CROWD = 300
SPIN = "function () { for (;;); }"
# QuickJS looks at the time only after thousands of these steps.
SORT = "function () { const all = new Float64Array(1e6).map(Math.random); for (;;) all.slice().sort(); }"


def statuses_of(server, requests):
    """Checks that ordinary requests do not wait their turn behind these."""
    crowd = [Http1(server.connect()) for _ in requests]
    answered = select.poll()
    for client, request in zip(crowd, requests, strict=True):
        client.send(request)
        answered.register(client.stream, select.POLLIN)
    answered.poll()
    server.assert_it_serves()
    assert len(answered.poll()) < len(crowd) / 2
    statuses = Counter(client.receive().status for client in crowd)
    print(dict(statuses))
    return statuses.keys()


def test_endless_scripts(server):
    server.store("sprocs", "spin", SPIN)
    calls = [Request("POST", f"{CONTAINER}/sprocs/spin", key=str(n)) for n in range(CROWD)]
    assert statuses_of(server, calls) == {408, 429}


def test_endless_scripts_on_one_key(server):
    # Those that wait for the key hold no thread, so none is refused for want of one.
    server.store("sprocs", "spin", SPIN)
    assert statuses_of(server, [Request("POST", f"{CONTAINER}/sprocs/spin")] * CROWD) == {408, 449}


def test_endless_udfs(server):
    server.store("udfs", "spin", SPIN)
    assert statuses_of(server, [query("SELECT VALUE udf.spin()")] * CROWD) == {408, 429}


def test_endless_scans(server):
    server.client.expect(201, Request("POST", ITEMS, {"id": "b", "pk": "p", "list": list(range(1000))}))
    joins = " ".join(f"JOIN {name} IN c.list" for name in "wxyz")
    assert statuses_of(server, [query(f"SELECT VALUE SUM(w + x + y + z) FROM c {joins}")] * CROWD) == {400, 429}


def test_slow_steps_get_their_408_on_time(server):
    server.store("sprocs", "sort", SORT)
    server.store("udfs", "sort", SORT)
    server.client.stream.settimeout(15)
    server.client.expect(408, Request("POST", f"{CONTAINER}/sprocs/sort"))
    server.client.expect(408, query("SELECT VALUE udf.sort()"))
