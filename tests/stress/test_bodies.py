"""Requests that are too long, too many or too deep."""

import json
from collections import Counter
from contextlib import suppress

import pytest
from clients import Http1, Request
from server import BATCH, CONTAINER, CONTAINERS, ITEMS, MIB, QUERY, READ, definition, query

LEVELS = 100_000
ARRAYS = "[" * LEVELS + "]" * LEVELS
OBJECTS = '{"a":' * LEVELS + "0" + "}" * LEVELS
DEEP = "the deep value"

ENDLESS = {
    "target": (b"GET /", b"x"),
    "header": (b"GET / HTTP/1.1\r\nname: ", b"x"),
    "headers": (b"GET / HTTP/1.1\r\n", b"name: value\r\n"),
    "blank lines": (b"", b"\r\n"),
    "announced body": (Request("POST", ITEMS).head(f"content-length: {1 << 60}"), b" "),
    "chunked body": (Request("POST", ITEMS).head("transfer-encoding: chunked"), b"10000\r\n%s\r\n" % (b" " * 65536)),
    "chunk extension": (Request("POST", ITEMS).head("transfer-encoding: chunked") + b"1;", b"x"),
    "trailers": (Request("POST", ITEMS).head("transfer-encoding: chunked") + b"0\r\n", b"name: value\r\n"),
}


@pytest.mark.parametrize("part", ENDLESS)
def test_a_request_that_never_ends_is_cut_off(server, part):
    start, filler = ENDLESS[part]
    stream, block, sent_mib = server.connect(), filler * (MIB // len(filler)), 0
    with suppress(ConnectionError):
        stream.sendall(start)
        while sent_mib < 1024:
            stream.sendall(block)
            sent_mib += 1
    assert sent_mib < 1024
    assert server.peak_mib() < 100


@pytest.mark.slow
def test_more_large_bodies_than_there_is_room_for(server):
    request = bytes(Request("POST", ITEMS, b'{"id": "a", "pk": "p"}'.ljust(2 * MIB)))
    crowd = [Http1(server.connect()) for _ in range(600)]
    for client in crowd:
        client.stream.sendall(request[:-1])
    server.assert_it_serves()

    for client in crowd:
        client.stream.sendall(request[-1:])
    statuses = Counter(client.receive().status for client in crowd)
    # They all write one key, so on a slow machine the last may have waited too long for it.
    assert statuses.keys() - {449} == {409, 429}, statuses
    crowd[-1].stream.sendall(request)
    assert crowd[-1].receive().status == 409


ITEM = {"id": "b", "pk": "p", "value": DEEP}
PATCH = [{"op": "set", "path": "/value", "value": DEEP}]
WITH_A_DEEP_VALUE = [
    Request("POST", "dbs", {"id": "e", "value": DEEP}),
    Request("POST", CONTAINERS, definition("e", indexingPolicy=DEEP)),
    Request("PUT", CONTAINER, definition("c", fullTextPolicy=DEEP)),
    Request("POST", "dbs/d/users", {"id": "u", "value": DEEP}),
    Request("POST", f"{CONTAINER}/sprocs", {"id": "t", "body": DEEP}),
    Request("POST", ITEMS, ITEM),
    Request("POST", ITEMS, ITEM, more={"x-ms-documentdb-pre-trigger-include": "t"}),
    Request("PUT", READ.path, ITEM),
    Request("PATCH", READ.path, {"operations": PATCH}),
    Request("POST", ITEMS, {"query": "SELECT VALUE @a", "parameters": [{"name": "@a", "value": DEEP}]}, more=QUERY),
    Request("POST", "dbs", {"query": "SELECT VALUE 1", "value": DEEP}, more=QUERY),
    Request("POST", f"{CONTAINER}/sprocs/s", [DEEP]),
    Request("POST", "_cosmolite/clock", {"frozen": DEEP}),
    Request("POST", "_cosmolite/faults", {"operations": DEEP}),
    Request("POST", "_cosmolite/declarations", {"kind": "database", "body": {"id": "e", "value": DEEP}}),
    Request("POST", "_cosmolite/items/d/c", ITEM),
]


def deepened(request, value):
    body = json.dumps(request.body).replace(json.dumps(DEEP), value).encode()
    return Request(request.verb, request.path, body, more=request.more)


@pytest.mark.parametrize("value", [ARRAYS, OBJECTS], ids=["arrays", "objects"])
def test_deep_bodies_are_refused(server, value):
    server.store("sprocs", "s", "function () {}")
    trigger = {"id": "t", "body": "function () {}", "triggerType": "Pre", "triggerOperation": "All"}
    server.client.expect(201, Request("POST", f"{CONTAINER}/triggers", trigger))
    [offer] = server.client.expect(200, Request("GET", "offers")).json()["Offers"]
    for request in [*WITH_A_DEEP_VALUE, Request("PUT", f"offers/{offer['id']}", {**offer, "content": DEEP})]:
        server.client.expect(400, deepened(request, value))


@pytest.mark.parametrize(("kind", "body"), [("Create", ITEM), ("Patch", {"operations": PATCH})])
def test_a_deep_operation_fails_its_batch(server, kind, body):
    operation = {"operationType": kind, "id": "a", "resourceBody": body}
    server.client.send(deepened(Request("POST", ITEMS, [operation], more=BATCH), ARRAYS))
    reply = server.client.receive()
    assert (reply.json()[0]["statusCode"] if reply.status == 207 else reply.status) == 400


def test_deep_headers_are_refused(server):
    for name in ["x-ms-documentdb-partitionkey", "x-ms-continuation", "x-ms-session-token"]:
        server.client.expect(400, Request("GET", ITEMS, more={name: ARRAYS}))
        server.client.expect(400, Request("POST", ITEMS, {"query": "SELECT * FROM c"}, more=QUERY | {name: ARRAYS}))
    autoscale = {"x-ms-cosmos-offer-autopilot-settings": ARRAYS}
    server.client.expect(400, Request("POST", CONTAINERS, definition("e"), more=autoscale))


NEST = f"let deep = []; for (let n = 0; n < {LEVELS}; n++) deep = [deep];"
DEEP_TEXT = f'\'{{"id": "b", "pk": "p", "value": \' + \'[\'.repeat({LEVELS}) + \']\'.repeat({LEVELS}) + \'}}\''


@pytest.mark.slow
def test_deep_scripts_and_results_are_refused(server):
    for source in [ARRAYS, "(" * LEVELS + "1" + ")" * LEVELS, "{" * LEVELS + "}" * LEVELS, "!" * LEVELS + "1"]:
        server.client.expect(400, Request("POST", f"{CONTAINER}/sprocs", {"id": "s", "body": f"() => {source}"}))
    for n, statements in enumerate(
        [
            f"{NEST} __.response.setBody(deep)",
            f"{NEST} throw deep",
            f"{NEST} __.createDocument(__.getSelfLink(), {{ id: 'b', pk: 'p', deep }})",
            f"{NEST} deep.flat(Infinity)",
            f"__.createDocument(__.getSelfLink(), {DEEP_TEXT}, {{ disableAutomaticIdGeneration: true }})",
            f"new RegExp('(?:'.repeat({LEVELS}) + ')'.repeat({LEVELS}))",
        ]
    ):
        server.store("sprocs", str(n), f"function () {{ {statements} }}")
        server.client.expect(400, Request("POST", f"{CONTAINER}/sprocs/{n}"))
    server.store("udfs", "deep", f"function () {{ {NEST} return deep; }}")
    server.client.expect(400, query("SELECT VALUE udf.deep()"))
