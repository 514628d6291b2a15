from datetime import datetime, timezone

from helpers import changes, ids, item, make


def test_the_feed_resumes_from_its_token(db):
    def versions(found):
        return [(change["id"], change["version"]) for change in found]

    items = make(db, [item("a", version=1), item("b", version=1)])
    found, token = changes(items, start_time="Beginning")
    assert versions(found) == [("a", 1), ("b", 1)]

    items.create_item(item("c", version=1))
    items.replace_item("a", item("a", version=2))
    items.replace_item("a", item("a", version=3))
    items.delete_item("b", "p")
    found, token = changes(items, continuation=token)
    assert versions(found) == [("c", 1), ("a", 3)]
    assert changes(items, continuation=token)[0] == []


def test_the_feed_starts_at_a_time_or_keeps_to_a_key(emulator, db):
    items = make(db, [item("early")])
    emulator.advance(100)
    late = items.create_item(item("late", pk="q"))
    between = datetime.fromtimestamp(late["_ts"] - 50, timezone.utc)
    assert ids(changes(items, start_time=between)[0]) == ["late"]
    assert ids(changes(items, start_time="Beginning", partition_key="p")[0]) == ["early"]


def test_all_versions_mode_tells_a_purge_from_a_delete(emulator, db):
    items = make(db, default_ttl=-1, change_feed_policy={"retentionDuration": 10})
    _, token = changes(items, mode="AllVersionsAndDeletes")
    items.create_item(item("deleted"))
    items.replace_item("deleted", item("deleted", n=1))
    items.delete_item("deleted", "p")
    items.create_item(item("expiring", ttl=5))

    emulator.advance(5)
    found, token = changes(items, continuation=token)
    assert [change["metadata"]["operationType"] for change in found] == ["create", "replace", "delete", "create"]
    assert not found[2]["metadata"].get("timeToLiveExpired")

    emulator.advance(1)
    [purge] = [change["metadata"] for change in changes(items, continuation=token)[0]]
    assert (purge["operationType"], purge["id"], purge["timeToLiveExpired"]) == ("delete", "expiring", True)


def test_feed_ranges_share_the_feed_between_them(db):
    stored = [item(n, pk=f"key{n}") for n in range(20)]
    items = make(db, stored, offer_throughput=18_000)
    shares = [changes(items, start_time="Beginning", feed_range=each)[0] for each in items.read_feed_ranges()]
    assert [bool(share) for share in shares] == [True] * 3
    assert ids(change for share in shares for change in share) == ids(stored)

    _, token = changes(items, start_time="Now")
    later = [items.create_item(item(f"later{n}", pk=f"key{n}")) for n in range(20)]
    assert ids(changes(items, continuation=token)[0]) == ids(later)
