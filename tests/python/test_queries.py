import json
from itertools import islice
from pathlib import Path
from types import NoneType

import pytest
from azure.cosmos import PartitionKey
from helpers import ask, ids, item, make, refusal

EVERY_TYPE = json.loads((Path(__file__).parents[1] / "fixtures/every-type.json").read_text("utf-8"))


def test_order_by_honours_the_page_size(db):
    items = make(db, [item(n, n=n * 7 % 11) for n in range(11)])
    query = items.query_items("SELECT * FROM c ORDER BY c.n DESC", partition_key="p", max_item_count=4)
    pages = [[row["n"] for row in page] for page in islice(query.by_page(), 20)]
    assert pages == [[10, 9, 8, 7], [6, 5, 4, 3], [2, 1, 0]]


def test_order_by_sorts_a_missing_property_lowest(db):
    items = make(db, [item("m", tree="maple"), item("none"), item("a", tree="alder")])
    assert ask(items, "SELECT VALUE c.id FROM c ORDER BY c.tree") == ["none", "a", "m"]
    assert ask(items, "SELECT VALUE c.id FROM c ORDER BY c.tree DESC") == ["m", "a", "none"]


def test_order_by_a_joined_element_is_refused(db):
    items = make(db, [item("order", lines=[{"count": 5}, {"count": 2}])])
    sql = "SELECT VALUE line.count FROM c JOIN line IN c.lines"
    assert ask(items, sql) == [5, 2]
    assert refusal(ask, items, f"{sql} ORDER BY line.count") == 400


def test_group_by_a_nested_property_after_a_range_filter(db):
    visits = [item(n, at={"day": day}) for n, day in enumerate([1, 2, 2, 9])]
    items = make(db, [*visits, item("other", pk="q", at={"day": 2})])
    sql = "SELECT c.at.day, COUNT(1) AS hits FROM c WHERE c.at.day >= @low AND c.at.day <= @high GROUP BY c.at.day"
    assert sorted((row["day"], row["hits"]) for row in ask(items, sql, low=1, high=5)) == [(1, 1), (2, 2)]


def test_exists_sees_the_outer_item(db):
    trucks = [item("over", cap=10, loads=[4, 12]), item("under", cap=20, loads=[12]), item("empty", cap=10, loads=[])]
    items = make(db, trucks)
    overloaded = "EXISTS (SELECT 1 FROM load IN c.loads WHERE load > c.cap)"
    assert ask(items, f"SELECT VALUE c.id FROM c WHERE {overloaded}") == ["over"]
    assert ask(items, f"SELECT VALUE c.id FROM c WHERE NOT {overloaded}") == ["under", "empty"]


def test_a_key_prefix_alone_scopes_a_query(db):
    items = db.create_container("items", PartitionKey(["/tenant", "/user", "/visit"], kind="MultiHash"))
    for name in ["a11", "a12", "a21", "b11"]:
        items.create_item({"id": name, "tenant": name[0], "user": name[1], "visit": name[2]})
    assert sorted(ask(items, "SELECT VALUE c.id FROM c", ["a", "1"])) == ["a11", "a12"]
    assert ask(items, "SELECT VALUE c.id FROM c", ["b"]) == ["b11"]


def test_the_client_merges_ranges_by_the_plan(db):
    items = make(db, [item(n, pk=f"key{n}", n=n) for n in range(20)], offer_throughput=18_000)
    for sql, rows in [
        ("SELECT VALUE c.n FROM c ORDER BY c.n DESC OFFSET 2 LIMIT 3", [17, 16, 15]),
        ("SELECT VALUE AVG(c.n) FROM c", [9.5]),
        ("SELECT DISTINCT VALUE c.n < 100 FROM c", [True]),
    ]:
        assert list(items.query_items(sql, enable_cross_partition_query=True)) == rows


def test_date_functions_read_the_emulators_clock(emulator, db):
    items = make(db, [item("a")])
    emulator.advance(3600)
    assert ask(items, "SELECT VALUE FLOOR(GetCurrentTimestamp() / 1000) - c._ts FROM c") == [3600]


@pytest.mark.parametrize("direction", ["ASC", "DESC"])
def test_every_type_is_paged_by_token_in_one_key(db, direction):
    items = make(db, [each | {"pk": "p"} for each in EVERY_TYPE], offer_throughput=18_000)
    found, token = [], None
    for _ in EVERY_TYPE:
        query = items.query_items(f"SELECT * FROM c ORDER BY c.v {direction}", partition_key="p", max_item_count=1)
        pages = query.by_page(token)
        found += next(pages)
        token = pages.continuation_token
    assert_sorted(found, EVERY_TYPE, direction)


@pytest.mark.parametrize("direction", ["ASC", "DESC"])
def test_each_scalar_type_is_merged_across_ranges(db, direction):
    # Across ranges the SDK gives no token for a sort, and compares only scalars of one type.
    items = make(db, EVERY_TYPE, offer_throughput=18_000)
    for test, kinds in {
        "IS_NULL": [NoneType],
        "IS_BOOL": [bool],
        "IS_NUMBER": [int, float],
        "IS_STRING": [str],
    }.items():
        sql = f"SELECT * FROM c WHERE {test}(c.v) ORDER BY c.v {direction}"
        found = list(items.query_items(sql, enable_cross_partition_query=True, max_item_count=2))
        assert_sorted(found, [each for each in EVERY_TYPE if "v" in each and type(each["v"]) in kinds], direction)


def assert_sorted(found, stored, direction):
    assert [each["rank"] for each in found] == sorted((each["rank"] for each in stored), reverse=direction == "DESC")
    assert ids(found) == ids(stored)
