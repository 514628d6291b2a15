import math

import cosmolite
import pytest
from azure.cosmos import CosmosClient, PartitionKey


@pytest.fixture
def emulator():
    with cosmolite.start() as emulator:
        yield emulator


@pytest.fixture
def items(emulator):
    with CosmosClient.from_connection_string(emulator.connection_string) as client:
        items = client.create_database("db").create_container("items", PartitionKey("/id"), offer_throughput=20000)
        for n in range(10):
            items.create_item({"id": str(n), "n": n})
        yield items


def test_a_budget_counts_only_its_block(emulator, items):
    items.read_item("1", "1")
    with emulator.budget(2, allow_scans=False) as spent:
        items.read_item("1", "1")
        items.read_item("2", "2")
    assert (spent.charge, [cost["count"] for cost in spent.costs]) == (2, [2])
    message = r"Spent 1.0 RU of .*\n +1.00 RU  1 x read db/items"
    with pytest.raises(cosmolite.BudgetError, match=message), emulator.budget(0.99):
        items.read_item("1", "1")
    with pytest.raises(ValueError, match="nan"), emulator.budget(math.nan):
        pass


def test_a_scan_is_named_as_it_was_written(emulator, items):
    query = "SELECT c.id FROM c WHERE c.n % 2 = 0 ORDER BY c.n"
    with pytest.raises(cosmolite.BudgetError) as failure, emulator.budget(100, allow_scans=False) as spent:
        list(items.query_items(query, enable_cross_partition_query=True, max_item_count=2))
    assert len(spent.costs) == 1
    assert str(failure.value).endswith("query db/items SELECT c.id FROM c WHERE ((c.n % ?) = ?) ORDER BY c.n")


def test_an_error_in_the_block_is_not_hidden(emulator, items):
    with pytest.raises(KeyError), emulator.budget(0):
        items.read_item("1", "1")["absent"]


def test_the_sdk_gets_advice_and_a_potential_composite_index(items):
    query = "SELECT * FROM c WHERE c.id = '1' AND c.n > 0 AND CONTAINS(c.id, '1')"
    list(items.query_items(query, partition_key="1", populate_query_advice=True, populate_index_metrics=True))
    headers = items.client_connection.last_response_headers
    assert "QA1002" in headers["x-ms-cosmos-query-advice"]
    [index] = headers["x-ms-cosmos-index-utilization"]["PotentialCompositeIndexes"]
    assert index["IndexSpecs"] == ["/id ASC", "/n ASC"]


def test_a_config_file_does_not_reach_a_tests_emulator(tmp_path, monkeypatch):
    (tmp_path / "cosmolite.toml").write_text("data-path = 'data'")
    monkeypatch.chdir(tmp_path)
    with cosmolite.start():
        assert not (tmp_path / "data").exists()
