using System.Threading.Channels;
using Microsoft.Azure.Cosmos;

/// <summary>The scenarios for each way to read the change feed.</summary>
static partial class Scenarios
{
    static async Task<(List<T> Changes, string Token)> CatchUp<T>(Container items, ChangeFeedStartFrom start, ChangeFeedMode mode)
    {
        var pages = items.GetChangeFeedIterator<T>(start, mode, new() { PageSizeHint = 2 });
        var seen = new List<T>();
        while (true)
        {
            FeedResponse<T> page = await pages.ReadNextAsync();
            if ((int)page.StatusCode == 304) return (seen, page.ContinuationToken);
            seen.AddRange(page);
        }
    }

    static async Task ChangeFeed(Fixture f)
    {
        Task<(List<Item> Changes, string Token)> From(ChangeFeedStartFrom start) => CatchUp<Item>(f.Items, start, ChangeFeedMode.LatestVersion);

        await Seed(f);
        var all = await From(ChangeFeedStartFrom.Beginning());
        Same("i0 i1 i2 i3 i4", Ids(all.Changes), "from the beginning");
        Same("", Ids((await From(ChangeFeedStartFrom.Now())).Changes), "from now");
        Same("i3 i4", Ids((await From(ChangeFeedStartFrom.Beginning(FeedRange.FromPartitionKey(new("q"))))).Changes), "in one key");

        DateTime between = (await f.Items.ReadContainerAsync()).Resource.LastModified.Value.AddSeconds(50);
        await Fixture.Control("clock", new { advanceSeconds = 100 });
        await f.Items.UpsertItemAsync(New("i1", 9));
        Same("i1", Ids((await From(ChangeFeedStartFrom.ContinuationToken(all.Token))).Changes), "from a token");
        Same("i1", Ids((await From(ChangeFeedStartFrom.Time(between))).Changes), "from a time");
    }

    static async Task AllVersions(Fixture f)
    {
        var settings = new ContainerProperties("retaining", "/pk") { ChangeFeedPolicy = { FullFidelityRetention = TimeSpan.FromMinutes(10) } };
        Container items = await f.Database.CreateContainerAsync(settings);
        ChangeFeedMode mode = ChangeFeedMode.AllVersionsAndDeletes;
        var now = await CatchUp<ChangeFeedItem<Item>>(items, ChangeFeedStartFrom.Now(), mode);
        await items.CreateItemAsync(New("a"));
        await items.UpsertItemAsync(New("a", 1));
        await items.DeleteItemAsync<Item>("a", P);
        var (changes, _) = await CatchUp<ChangeFeedItem<Item>>(items, ChangeFeedStartFrom.ContinuationToken(now.Token), mode);
        Same("Create Replace Delete", string.Join(' ', changes.Select(change => change.Metadata.OperationType)), "operations");
    }

    static async Task Processor(Fixture f)
    {
        Container leases = await f.Database.CreateContainerAsync("leases", "/id");
        var delivered = Channel.CreateUnbounded<string>();
        ChangeFeedProcessor processor = f.Items
            .GetChangeFeedProcessorBuilder<Item>("test", async (changes, _) =>
            {
                foreach (Item change in changes) await delivered.Writer.WriteAsync(change.Id);
            })
            .WithInstanceName("host")
            .WithLeaseContainer(leases)
            .WithStartTime(DateTime.MinValue.ToUniversalTime())
            .WithPollInterval(TimeSpan.FromMilliseconds(50))
            .Build();

        // A processor delivers at least once, so repeats are allowed.
        async Task WriteAndAwait(IEnumerable<int> numbers)
        {
            var missing = new HashSet<string>();
            foreach (int n in numbers) missing.Add((await f.Items.CreateItemAsync(New($"i{n}", n, $"k{n}"))).Resource.Id);
            while (missing.Count > 0) missing.Remove(await delivered.Reader.ReadAsync());
        }

        await processor.StartAsync();
        await WriteAndAwait(Enumerable.Range(0, 10));
        await Fixture.Control("split", new { database = f.Database.Id, container = f.Items.Id });
        await WriteAndAwait(Enumerable.Range(10, 20));
        await processor.StopAsync();

        async Task<long> Lag() =>
            (await Drain(f.Items.GetChangeFeedEstimator("test", leases).GetCurrentStateIterator())).Sum(lease => lease.EstimatedLag);
        long before = await Lag();
        await f.Items.CreateItemAsync(New("unread"));
        Same(before + 1, await Lag(), "estimated lag");
    }
}
