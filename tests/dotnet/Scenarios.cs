using Microsoft.Azure.Cosmos;
using Microsoft.Azure.Cosmos.Linq;
using Microsoft.Azure.Cosmos.Scripts;
using Newtonsoft.Json;
using Newtonsoft.Json.Linq;

sealed class Item
{
    [JsonProperty("id")] public string Id { get; set; }
    [JsonProperty("pk")] public string Pk { get; set; }
    [JsonProperty("n")] public int N { get; set; }
    [JsonProperty("text", NullValueHandling = NullValueHandling.Ignore)] public string Text { get; set; }
}

static partial class Scenarios
{
    public static readonly Dictionary<string, Func<Fixture, Task>> All = new()
    {
        ["metadata"] = Metadata,
        ["ttl-settings"] = TtlSettings,
        ["ttl"] = TimeToLive,
        ["splits"] = Splits,
        ["faults"] = Faults,
        ["crud"] = Crud,
        ["odd-ids"] = OddIds,
        ["etags"] = Etags,
        ["patch"] = Patch,
        ["query"] = Query,
        ["query-optimistic"] = OptimisticQuery,
        ["sorts"] = Sorts,
        ["ordered-groups"] = OrderedGroups,
        ["linq"] = Linq,
        ["read-many"] = ReadMany,
        ["no-key"] = NoKey,
        ["change-feed"] = ChangeFeed,
        ["all-versions"] = AllVersions,
        ["processor"] = Processor,
        ["batch"] = Batch,
        ["batch-options"] = BatchOptions,
        ["batch-failing"] = FailingBatch,
        ["bulk"] = Bulk,
        ["sproc"] = StoredProcedure,
        ["hierarchical"] = Hierarchical,
        ["consistency"] = Consistency,
        ["recreate"] = Recreate,
        ["warm-up"] = WarmUp,
    };

    const int ThreeRanges = 18_000;

    static readonly PartitionKey P = new("p");

    static Item New(string id, int n = 0, string pk = "p") => new() { Id = id, Pk = pk, N = n };

    static void Same<T>(T expected, T actual, string what)
    {
        if (!EqualityComparer<T>.Default.Equals(expected, actual))
            throw new InvalidOperationException($"{what}: expected {expected}, got {actual}");
    }

    static async Task<int> Status<T>(Task<ItemResponse<T>> call)
    {
        try { return (int)(await call).StatusCode; }
        catch (CosmosException error) { return (int)error.StatusCode; }
    }

    static string Statuses(TransactionalBatchResponse response) =>
        $"{(int)response.StatusCode}: {string.Join(' ', response.Select(result => (int)result.StatusCode))}";

    static string Ids(IEnumerable<Item> items) => string.Join(' ', items.Select(item => item.Id).Order());

    static async Task<List<T>> Drain<T>(FeedIterator<T> pages)
    {
        var all = new List<T>();
        while (pages.HasMoreResults) all.AddRange(await pages.ReadNextAsync());
        return all;
    }

    static async Task Seed(Fixture f)
    {
        for (int n = 0; n < 5; n++) await f.Items.CreateItemAsync(New($"i{n}", n, n < 3 ? "p" : "q"));
    }

    static async Task Metadata(Fixture f)
    {
        Same(200, (int)(await f.Client.CreateDatabaseIfNotExistsAsync(f.Database.Id)).StatusCode, "existing database");
        using ResponseMessage missing = await f.Client.GetDatabase(f.Database.Id + "-absent").ReadStreamAsync();
        Same(404, (int)missing.StatusCode, "missing database");
        var databases = await Drain(f.Client.GetDatabaseQueryIterator<DatabaseProperties>());
        Same(true, databases.Any(db => db.Id == f.Database.Id), "database listed");
        Same(1, (await Drain(f.Database.GetContainerQueryIterator<ContainerProperties>())).Count, "containers listed");
        var found = await Drain(f.Database.GetContainerQueryIterator<ContainerProperties>("SELECT * FROM c WHERE c.id = 'items'"));
        Same(1, found.Count, "containers queried");
    }

    static async Task TtlSettings(Fixture f)
    {
        ContainerResponse made = await f.Database.CreateContainerAsync(new ContainerProperties("ttl", "/pk") { DefaultTimeToLive = 60 });
        Same(60, made.Resource.DefaultTimeToLive, "TTL after create");
        foreach (int? ttl in new int?[] { -1, null })
        {
            made.Resource.DefaultTimeToLive = ttl;
            await made.Container.ReplaceContainerAsync(made.Resource);
            Same(ttl, (await made.Container.ReadContainerAsync()).Resource.DefaultTimeToLive, "TTL after replace");
        }
    }

    static async Task Crud(Fixture f)
    {
        Same(404, await Status(f.Items.ReadItemAsync<Item>("a", P)), "read before any write");
        ItemResponse<Item> made = await f.Items.CreateItemAsync(New("a", 1), P);
        Same(201, (int)made.StatusCode, "create");
        Same(f.Direct, made.Diagnostics.ToString().Contains("rntbd://"), "RNTBD used");
        Same(1, made.Headers.Session?.Count(c => c == ':'), "colons in the session token");
        Same(409, await Status(f.Items.CreateItemAsync(New("a"), P)), "second create");
        Same(400, await Status(f.Items.CreateItemAsync(New("b", pk: "q"), P)), "create under the wrong key");
        Same(200, await Status(f.Items.ReplaceItemAsync(New("a", 2), "a", P)), "replace");
        Same(2, (await f.Items.ReadItemAsync<Item>("a", P)).Resource.N, "value read");
        Same(201, await Status(f.Items.UpsertItemAsync(New("b"))), "upsert of a new item");
        var quiet = await f.Items.UpsertItemAsync(New("b"), P, new() { EnableContentResponseOnWrite = false });
        Same((200, true), ((int)quiet.StatusCode, quiet.Resource == null), "minimal upsert");
        await f.Items.CreateItemAsync(new Item { Id = "big", Pk = "p", Text = new string('x', 1_000_000) });
        Same(1_000_000, (await f.Items.ReadItemAsync<Item>("big", P)).Resource.Text.Length, "large item");
        Same(204, await Status(f.Items.DeleteItemAsync<Item>("a", P)), "delete");
        Same(404, await Status(f.Items.ReadItemAsync<Item>("a", P)), "read after delete");
    }

    static async Task OddIds(Fixture f)
    {
        foreach (string id in new[] { "with space", "Grüße-日本", "a+b=c&d" })
        {
            await f.Items.CreateItemAsync(New(id, pk: id));
            Same(id, (await f.Items.ReadItemAsync<Item>(id, new PartitionKey(id))).Resource.Id, "id read back");
        }
    }

    static async Task Etags(Fixture f)
    {
        string first = (await f.Items.CreateItemAsync(New("a"))).ETag;
        using ResponseMessage same = await f.Items.ReadItemStreamAsync("a", P, new() { IfNoneMatchEtag = first });
        Same(304, (int)same.StatusCode, "unchanged read");
        Same(200, await Status(f.Items.ReplaceItemAsync(New("a", 1), "a", P, new() { IfMatchEtag = first })), "fresh replace");
        Same(412, await Status(f.Items.ReplaceItemAsync(New("a", 2), "a", P, new() { IfMatchEtag = first })), "stale replace");
        Same(412, await Status(f.Items.DeleteItemAsync<Item>("a", P, new() { IfMatchEtag = first })), "stale delete");
    }

    static async Task Patch(Fixture f)
    {
        await f.Items.CreateItemAsync(new { id = "a", pk = "p", n = 1, gone = 1, old = 5, list = new[] { 1 } });
        JObject doc = await f.Items.PatchItemAsync<JObject>("a", P, [
            PatchOperation.Increment("/n", 2),
            PatchOperation.Set("/text", "x"),
            PatchOperation.Replace("/text", "y"),
            PatchOperation.Add("/list/-", 2),
            PatchOperation.Remove("/gone"),
            PatchOperation.Move("/old", "/moved")]);
        Same("3 y 2 False 5", $"{doc["n"]} {doc["text"]} {doc["list"].Count()} {doc.ContainsKey("gone")} {doc["moved"]}", "patched item");
        var never = new PatchItemRequestOptions { FilterPredicate = "from c where c.n = 99" };
        Same(412, await Status(f.Items.PatchItemAsync<Item>("a", P, [PatchOperation.Set("/n", 0)], never)), "false condition");
    }

    static async Task Query(Fixture f)
    {
        await Seed(f);
        var small = new QueryRequestOptions { MaxItemCount = 2 };
        Same("i0 i1 i2 i3 i4", Ids(await Drain(f.Items.GetItemQueryIterator<Item>("SELECT * FROM c", null, small))), "paged query");
        Same("i0 i1 i2 i3 i4", Ids(await Drain(f.Items.GetItemQueryIterator<Item>(requestOptions: small))), "read feed");
        FeedResponse<Item> first = await f.Items.GetItemQueryIterator<Item>("SELECT * FROM c", null, small).ReadNextAsync();
        var rest = await Drain(f.Items.GetItemQueryIterator<Item>("SELECT * FROM c", first.ContinuationToken, small));
        Same("i0 i1 i2 i3 i4", Ids(first.Concat(rest)), "resumed query");
        var filter = new QueryDefinition("SELECT * FROM c WHERE c.n >= @n").WithParameter("@n", 1);
        Same("i1 i2", Ids(await Drain(f.Items.GetItemQueryIterator<Item>(filter, null, new() { PartitionKey = P }))), "query in one key");
    }

    static async Task OptimisticQuery(Fixture f)
    {
        await Seed(f);
        var options = new QueryRequestOptions { MaxItemCount = 2, EnableOptimisticDirectExecution = true };
        Same("i0 i1 i2 i3 i4", Ids(await Drain(f.Items.GetItemQueryIterator<Item>("SELECT * FROM c", null, options))), "optimistic query");
    }

    static async Task Linq(Fixture f)
    {
        await Seed(f);
        var query = f.Items.GetItemLinqQueryable<Item>().Where(item => item.N > 1 && item.Pk == "q");
        Same("i3 i4", Ids(await Drain(query.ToFeedIterator())), "LINQ");
        var blocking = f.Items.GetItemLinqQueryable<Item>(allowSynchronousQueryExecution: true);
        Same("i0", Ids(blocking.Where(item => item.N == 0).ToList()), "synchronous LINQ");
    }

    static async Task ReadMany(Fixture f)
    {
        await Seed(f);
        Same("i0 i4", Ids(await f.Items.ReadManyItemsAsync<Item>([("i0", P), ("i4", new PartitionKey("q")), ("absent", P)])), "read-many");

        using var other = new CosmosClient(f.ConnectionString, f.Options());
        await other.GetContainer(f.Database.Id, f.Items.Id).DeleteContainerAsync();
        Container again = await other.GetDatabase(f.Database.Id).CreateContainerAsync(f.Items.Id, "/pk");
        Item[] fresh = [.. Enumerable.Range(0, 20).Select(n => New($"i{n}", n, $"k{n}"))];
        foreach (Item item in fresh) await again.CreateItemAsync(item);
        (string, PartitionKey)[] names = [.. fresh.Select(item => (item.Id, new PartitionKey(item.Pk)))];
        Same(Ids(fresh), Ids(await f.Items.ReadManyItemsAsync<Item>(names)), "read-many through stale caches");
        Same(Ids(fresh), Ids(await again.ReadManyItemsAsync<Item>(names)), "read-many before a split");
        await Fixture.Control("split", new { database = f.Database.Id, container = f.Items.Id });
        Same(Ids(fresh), Ids(await again.ReadManyItemsAsync<Item>(names)), "read-many after a split");
    }

    static async Task NoKey(Fixture f)
    {
        await f.Items.CreateItemAsync(new { id = "none" }, PartitionKey.None);
        await f.Items.CreateItemAsync(New("null", pk: null), PartitionKey.Null);
        await f.Items.CreateItemAsync(New("keyed"));
        var none = new QueryRequestOptions { PartitionKey = PartitionKey.None };
        Same("none", Ids(await Drain(f.Items.GetItemQueryIterator<Item>("SELECT * FROM c", null, none))), "query");
        Same("none", Ids(await Drain(f.Items.GetItemQueryIterator<Item>(requestOptions: none))), "read feed");
        var many = await f.Items.ReadManyItemsAsync<Item>([("none", PartitionKey.None), ("null", PartitionKey.None), ("keyed", P)]);
        Same("keyed none", Ids(many), "read-many");
    }

    static async Task Batch(Fixture f)
    {
        await f.Items.CreateItemAsync(New("old"));
        using TransactionalBatchResponse response = await f.Items.CreateTransactionalBatch(P)
            .CreateItem(new Item { Id = "a", Pk = "p", Text = new string('é', 20_000) })
            .UpsertItem(New("b", 1))
            .ReplaceItem("b", New("b", 2))
            .PatchItem("b", [PatchOperation.Increment("/n", 5)])
            .ReadItem("b")
            .DeleteItem("old")
            .ExecuteAsync();
        Same("200: 201 201 200 200 200 204", Statuses(response), "statuses");
        Same(20_000, response.GetOperationResultAtIndex<Item>(0).Resource.Text.Length, "long body");
        Same(7, response.GetOperationResultAtIndex<Item>(4).Resource.N, "read inside the batch");
        Same(response[3].ETag, (await f.Items.ReadItemAsync<Item>("b", P)).ETag, "etag of the last write");
        Same(404, await Status(f.Items.ReadItemAsync<Item>("old", P)), "deleted item");
    }

    static async Task BatchOptions(Fixture f)
    {
        string etag = (await f.Items.CreateItemAsync(New("a"))).ETag;
        using TransactionalBatchResponse response = await f.Items.CreateTransactionalBatch(P)
            .ReadItem("a", new() { IfNoneMatchEtag = etag })
            .ReplaceItem("a", New("a", 1), new() { IfMatchEtag = etag, EnableContentResponseOnWrite = false })
            .CreateItem(New("b"), new() { IndexingDirective = IndexingDirective.Exclude })
            .PatchItem("a", [PatchOperation.Set("/n", 2)], new() { FilterPredicate = "from c where c.n = 1" })
            .ExecuteAsync();
        Same("207: 304 200 201 200", Statuses(response), "statuses");
        Same(true, response[1].ResourceStream == null && response[1].ETag != null, "minimal result");
    }

    static async Task FailingBatch(Fixture f)
    {
        await f.Items.CreateItemAsync(New("taken"));
        using var conflict = await f.Items.CreateTransactionalBatch(P)
            .CreateItem(New("a")).CreateItem(New("taken")).DeleteItem("taken").ExecuteAsync();
        Same("409: 424 409 424", Statuses(conflict), "conflict");
        Same(404, await Status(f.Items.ReadItemAsync<Item>("a", P)), "rolled-back create");
        using var stale = await f.Items.CreateTransactionalBatch(P)
            .DeleteItem("taken", new() { IfMatchEtag = "\"stale\"" }).ExecuteAsync();
        Same("412: 412", Statuses(stale), "stale etag");
        TransactionalBatch tooMany = f.Items.CreateTransactionalBatch(P);
        for (int n = 0; n < 101; n++) tooMany.ReadItem("taken");
        using var refused = await tooMany.ExecuteAsync();
        Same(400, (int)refused.StatusCode, "101 operations");
    }

    static async Task Bulk(Fixture f)
    {
        CosmosClientOptions options = f.Options();
        options.AllowBulkExecution = true;
        using var client = new CosmosClient(f.ConnectionString, options);
        Container items = client.GetContainer(f.Database.Id, f.Items.Id);
        int[] made = await Task.WhenAll(Enumerable.Range(0, 250).Select(n => Status(items.CreateItemAsync(New($"i{n}", n, $"k{n % 7}")))));
        Same(250, made.Count(status => status == 201), "created");
        int[] mixed = await Task.WhenAll(
            Status(items.CreateItemAsync(New("i0", 0, "k0"))),
            Status(items.ReadItemAsync<Item>("i1", new("k1"))),
            Status(items.ReplaceItemAsync(New("i2", 0, "k2"), "i2")),
            Status(items.PatchItemAsync<Item>("i3", new("k3"), [PatchOperation.Set("/n", 0)])),
            Status(items.DeleteItemAsync<Item>("i4", new("k4"))),
            Status(items.UpsertItemAsync(New("new"))),
            Status(items.ReadItemAsync<Item>("absent", P)));
        Same("409 200 200 200 204 201 404", string.Join(' ', mixed), "mixed operations");
    }

    static async Task StoredProcedure(Fixture f)
    {
        const string Body = "function (value) { console.log('echo ran'); getContext().getResponse().setBody(value); }";
        await f.Items.Scripts.CreateStoredProcedureAsync(new StoredProcedureProperties("echo", Body));
        var reply = await f.Items.Scripts.ExecuteStoredProcedureAsync<string>("echo", P, ["hello"], new() { EnableScriptLogging = true });
        Same(("hello", "echo ran"), (reply.Resource, reply.ScriptLog), "result and log");
    }

    static async Task Hierarchical(Fixture f)
    {
        static PartitionKey Key(params string[] parts) => parts.Aggregate(new PartitionKeyBuilder(), (key, part) => key.Add(part)).Build();
        static Item Under(string id, string pk, string text) => new() { Id = id, Pk = pk, Text = text };

        Container items = await f.Database.CreateContainerAsync(new ContainerProperties("tree", ["/pk", "/text"]));
        await items.CreateItemAsync(Under("a", "t1", "u1"));
        await items.CreateItemAsync(Under("b", "t2", "u1"), Key("t2", "u1"));
        using var batch = await items.CreateTransactionalBatch(Key("t1", "u2")).CreateItem(Under("c", "t1", "u2")).ExecuteAsync();
        Same("200: 201", Statuses(batch), "batch");
        Same(200, await Status(items.ReadItemAsync<Item>("a", Key("t1", "u1"))), "read by full key");
        var prefix = items.GetItemQueryIterator<Item>("SELECT * FROM c", null, new() { PartitionKey = Key("t1") });
        Same("a c", Ids(await Drain(prefix)), "prefix query");
    }

    static async Task Consistency(Fixture f)
    {
        ConsistencyLevel account = (await f.Client.ReadAccountAsync()).Consistency.DefaultConsistencyLevel;
        ConsistencyLevel[] levels = [ConsistencyLevel.Strong,
            ConsistencyLevel.BoundedStaleness,
            ConsistencyLevel.Session,
            ConsistencyLevel.ConsistentPrefix,
            ConsistencyLevel.Eventual];
        await f.Items.CreateItemAsync(New("a"));
        foreach (ConsistencyLevel level in levels.SkipWhile(level => level != account))
        {
            Same(200, await Status(f.Items.ReadItemAsync<Item>("a", P, new() { ConsistencyLevel = level })), $"{level} read");
            Same(404, await Status(f.Items.ReadItemAsync<Item>("b", P, new() { ConsistencyLevel = level })), $"{level} miss");
        }
    }

    static async Task Recreate(Fixture f)
    {
        await Seed(f);
        using var other = new CosmosClient(f.ConnectionString, f.Options());
        await other.GetContainer(f.Database.Id, f.Items.Id).DeleteContainerAsync();
        Container again = await other.GetDatabase(f.Database.Id).CreateContainerAsync(f.Items.Id, "/pk");
        await again.CreateItemAsync(New("fresh"));
        Same(200, await Status(f.Items.ReadItemAsync<Item>("fresh", P)), "read through stale caches");
        Same(404, await Status(f.Items.ReadItemAsync<Item>("i0", P)), "item of the old container");
        await again.DeleteContainerAsync();
        Same(404, await Status(f.Items.ReadItemAsync<Item>("fresh", P)), "read from a deleted container");
    }

    static async Task WarmUp(Fixture f)
    {
        using CosmosClient client = await CosmosClient.CreateAndInitializeAsync(f.ConnectionString, [(f.Database.Id, f.Items.Id)], f.Options());
        Container items = client.GetContainer(f.Database.Id, f.Items.Id);
        int[] made = await Task.WhenAll(Enumerable.Range(0, 100).Select(n => Status(items.CreateItemAsync(New($"i{n}")))));
        Same(100, made.Count(status => status == 201), "concurrent creates");
    }
}
