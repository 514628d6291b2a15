"""Searches of a container that is large enough for indexes, in several key ranges."""

import pytest
from azure.cosmos import PartitionKey
from helpers import item

COUNT = 400


def document(n):
    text = "a tandem and one more tandem" if n == 7 else "a red tandem bicycle" if n % 100 == 50 else "a red bicycle"
    place = {"type": "Point", "coordinates": [n / 10, 0]}
    return item(n, pk=f"key{n % 40}", n=n, text=text, place=place, vector=[n, 1])


@pytest.fixture
def shops(db):
    container = db.create_container(
        "shops",
        PartitionKey("/pk"),
        offer_throughput=12_000,
        full_text_policy={"defaultLanguage": "en-US", "fullTextPaths": [{"path": "/text", "language": "en-US"}]},
        indexing_policy={"fullTextIndexes": [{"path": "/text"}]},
    )
    for n in range(COUNT):
        container.create_item(document(n))
    return container


def test_searches_follow_writes_and_are_charged_as_lookups(shops, emulator):
    def numbers(sql):
        return [row["n"] for row in shops.query_items(sql, enable_cross_partition_query=True)]

    words = "SELECT c.n FROM c WHERE FullTextContains(c.text, 'tandems')"
    ranked = "SELECT TOP 1 c.n FROM c ORDER BY RANK FullTextScore(c.text, 'tandem')"
    near = "SELECT c.n FROM c WHERE ST_DISTANCE(c.place, {type: 'Point', coordinates: [0.7, 0]}) < 12000"
    distance = "VectorDistance(c.vector, [7.25, 1], false, {distanceFunction: 'euclidean'})"
    nearest = f"SELECT TOP 3 c.n FROM c ORDER BY {distance}"

    assert sorted(numbers(words)) == [7, 50, 150, 250, 350]
    assert numbers(ranked) == [7]
    assert sorted(numbers(near)) == [6, 7, 8]
    assert numbers(nearest) == [7, 8, 6]

    shops.upsert_item({**document(300), "id": "7", "pk": "key7", "n": 7})
    shops.upsert_item({**document(7), "id": "new", "n": -1})
    assert sorted(numbers(words)) == [-1, 50, 150, 250, 350]
    assert numbers(ranked) == [-1]
    assert sorted(numbers(near)) == [-1, 6, 8]
    assert numbers(nearest) == [-1, 8, 6]

    def charge(sql):
        before = emulator.stats("shops")["requestRu"]
        numbers(sql)
        return emulator.stats("shops")["requestRu"] - before

    scan = charge("SELECT c.n FROM c WHERE c.n + 1 = 8")
    assert max(charge(words), charge(near)) < scan * 0.6
