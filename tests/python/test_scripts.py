from pathlib import Path

import pytest
from azure.cosmos.exceptions import CosmosHttpResponseError
from helpers import ask, charge, ids, item, make, refusal

SOURCES = Path(__file__).parent.parent / "server-side"


def script(name):
    return {"id": name, "body": (SOURCES / f"{name}.js").read_text()}


def procedure(items, definition):
    items.scripts.create_stored_procedure(definition)
    return lambda *params: items.scripts.execute_stored_procedure(definition["id"], "p", list(params))


def trigger(items, name, when):
    items.scripts.create_trigger({**script(name), "triggerType": when, "triggerOperation": "Create"})


def test_bulk_import_and_bulk_delete_resume(db):
    items = make(db, [item("other", pk="q")])
    bulk_import, bulk_delete = procedure(items, script("bulk-import")), procedure(items, script("bulk-delete"))
    left, imports = [item(n) for n in range(10_050)], 0
    while left:
        left, imports = left[bulk_import(left) :], imports + 1
    assert imports > 1
    assert ask(items, "SELECT VALUE COUNT(1) FROM c") == [10_050]

    deletes = [bulk_delete("SELECT c._self FROM c")]
    while deletes[-1]["again"]:
        deletes.append(bulk_delete("SELECT c._self FROM c"))
    assert len(deletes) > 1
    assert sum(progress["deleted"] for progress in deletes) == 10_050
    assert ids(items.read_all_items()) == ["other"]


def test_a_swap_happens_whole_or_not_at_all(db):
    items = make(db, [item("a", n=1), item("b", n=2)])
    swap = procedure(items, script("swap"))
    swap("a", "b")
    with pytest.raises(CosmosHttpResponseError) as failure:
        swap("a", "absent")
    assert (failure.value.status_code, failure.value.sub_status) == (400, 404)
    assert ask(items, "SELECT VALUE c.n FROM c ORDER BY c.id") == [2, 1]


def test_an_aggregate_leaves_out_expired_items_and_is_charged_for_its_pages(emulator, db):
    items = make(db, [item(n, n=n) for n in range(5)] + [item("brief", n=100, ttl=10)], default_ttl=-1)
    total = procedure(items, script("total"))
    assert total() == {"sum": 110}
    assert charge(items) > 2 + 3 * 2
    emulator.advance(10)
    assert total() == {"sum": 10}


def test_a_pre_trigger_validates_and_stamps(db):
    items = make(db)
    trigger(items, "validate", "Pre")
    stored = items.create_item(item("a", n=1), pre_trigger_include="validate")
    assert stored["checkedAt"] == stored["_ts"]
    assert refusal(items.create_item, item("b"), pre_trigger_include="validate") == 400
    assert ids(items.read_all_items()) == ["a"]


def test_a_post_trigger_keeps_a_summary_or_undoes_the_write(db):
    items = make(db)
    trigger(items, "summarize", "Post")
    statuses = [refusal(items.create_item, item(n, n=n), post_trigger_include="summarize") for n in (30, 40, 50)]
    assert statuses == [None, None, 400]
    assert items.read_item("summary", "p")["sum"] == 70
    assert ids(items.read_all_items()) == ["30", "40", "summary"]


def test_a_udf_in_a_query_across_partitions(db):
    items = make(db, [item(n, pk=n, n=n) for n in range(5)], offer_throughput=20_000)
    items.scripts.create_user_defined_function({"id": "square", "body": "function (n) { return n * n; }"})
    sql = "SELECT VALUE udf.square(c.n) FROM c WHERE udf.square(c.n) > 1 ORDER BY c.n DESC"
    assert list(items.query_items(sql, enable_cross_partition_query=True)) == [16, 9, 4]


@pytest.mark.parametrize(
    ("runaway", "status", "words"),
    [
        ("for (;;) {}", 408, "5000 ms"),
        ("for (const all = []; ; ) all.push(new Uint8Array(1e7));", 400, "128 MB of memory"),
        ("(function down() { down(); })();", 400, "1 MB of stack"),
    ],
    ids=["time", "memory", "stack"],
)
def test_a_runaway_script_is_stopped_and_writes_nothing(db, runaway, status, words):
    items = make(db)
    body = f"function () {{ __.createDocument(__.getSelfLink(), {{ pk: 'p' }}, () => {{ {runaway} }}); }}"
    with pytest.raises(CosmosHttpResponseError, match=words) as failure:
        procedure(items, {"id": "runaway", "body": body})()
    assert failure.value.status_code == status
    items.create_item(item("after"))
    assert ids(items.read_all_items()) == ["after"]


def test_a_sentence_is_stored_as_a_procedure_but_a_broken_function_is_not(db):
    scripts = make(db).scripts
    sentence = "Some words (and an aside) & more"
    assert scripts.create_stored_procedure({"id": "words", "body": sentence})["body"] == sentence
    assert refusal(scripts.create_stored_procedure, {"id": "broken", "body": "function ("}) == 400


def test_the_example_of_the_manual_runs(db):
    page = (Path(__file__).parents[2] / "docs" / "scripts.md").read_text(encoding="utf-8")
    items = make(db, [])
    exec(page.split("```python\n")[1].split("```")[0], {"container": items})
    assert ids(items.read_all_items()) == ["a"]
