using System.Net.Http.Json;
using System.Security.Cryptography;
using System.Text;
using Cosmolite;

namespace Checks;

/// <summary>Each check starts with one cart, which lives for an hour.</summary>
internal sealed class Controls() : Emulator("--clock-frozen", "--region", "West US")
{
    private const string Carts = "dbs/shop/colls/carts";

    public async Task Run(string check)
    {
        await Send("", "dbs", new { id = "shop" });
        string[] paths = ["/id"];
        await Send("dbs/shop", "colls", new { id = "carts", partitionKey = new { paths }, defaultTtl = 3600 });
        Equal(201, await Create("1"));
        await (check switch
        {
            "expiry" => Expiry(),
            "snapshots" => Snapshots(),
            "faults" => Faults(),
            "budget" => Budget(),
            "regions" => Regions(),
            "start" => StartAndStop(),
            _ => throw new ArgumentException($"there is no check {check}"),
        });
    }

    private async Task Expiry()
    {
        Equal(new Settings(true, 60), await ConfigureAsync(throttle: true, purgeDelay: TimeSpan.FromMinutes(1)));
        long now = (await GetClockAsync()).Now;
        Equal(new Clock(now + 3599, true), await AdvanceClockAsync(TimeSpan.FromSeconds(3599)));
        Equal(200, await Send($"{Carts}/docs/1", "docs", key: "1"));
        await AdvanceClockAsync(TimeSpan.FromSeconds(1));
        Equal(404, await Send($"{Carts}/docs/1", "docs", key: "1"));
        Equal(1, (await GetContainerStatsAsync("shop", "carts")).ExpiredPending);
        Equal((false, true), ((await ResumeClockAsync()).Frozen, (await FreezeClockAsync()).Frozen));
        Equal("1 2", string.Join(' ', await SplitAsync("shop", "carts")));
    }

    private async Task Snapshots()
    {
        await SaveSnapshotAsync("one cart?");
        await ResetAsync();
        Equal(404, (await Throws<CosmoliteException>("shop/carts", () => GetContainerStatsAsync("shop", "carts"))).Status);
        await RestoreSnapshotAsync("one cart?");
        Equal(1, (await GetContainerStatsAsync("shop", "carts")).Items);
        await DeleteSnapshotAsync("one cart?");
        Equal(404, (await Throws<CosmoliteException>("one cart?", () => RestoreSnapshotAsync("one cart?"))).Status);
        using var kept = Start("--data-path", "data");
        await Throws<CosmoliteException>("force", () => kept.ResetAsync());
        await kept.ResetAsync(force: true);
    }

    private async Task Faults()
    {
        long seen = (await GetRequestsAsync())[^1].Sequence;
        await AddFaultAsync(new Fault(Status: 503, Operations: ["create"], Count: 2));
        Equal(503, await Create("2"));
        Equal(1, (await GetFaultsAsync())[0].Hits);
        await ClearFaultsAsync();
        Equal(201, await Create("2"));
        var log = await GetRequestsAsync(after: seen);
        Equal((2, true, 201, "2"), (log.Length, log[0].Fault, log[1].Status, log[1].Id));
    }

    private async Task Budget()
    {
        var spent = await BudgetAsync(20, () => Create("2"), allowScans: false);
        Equal(new Cost("shop", "carts", "create", null, 1, spent.Charge, 0), spent.Costs.Single());
        await Throws<CosmoliteException>("1 x create", () => BudgetAsync(spent.Charge - 0.01, () => Create("3")));
        Task Scan() => Send(Carts, "docs", new { query = "SELECT * FROM c" }, isQuery: true);
        await BudgetAsync(100, Scan);
        await Throws<CosmoliteException>("scanned", () => BudgetAsync(100, Scan, allowScans: false));
        await Throws<ArgumentException>("NaN", () => BudgetAsync(double.NaN, Scan));
    }

    private async Task Regions()
    {
        Equal(5, (await AddRegionAsync("East US", TimeSpan.FromSeconds(5)))[1].LagSeconds);
        Equal(1.5, (await SetRegionLagAsync("East US", TimeSpan.FromSeconds(1.5)))[1].LagSeconds);
        var down = (await TakeRegionDownAsync("East US", Outage.Silent))[1];
        Equal(("down", Outage.Silent), (down.Status, down.Outage));
        Equal("up", (await BringRegionUpAsync("East US"))[1].Status);
        Equal("East US", (await FailOverAsync("East US", force: true))[0].Name);
        await RemoveRegionAsync("West US");
        Equal(1, (await GetRegionsAsync()).Length);
    }

    private async Task StartAndStop()
    {
        using var stranger = Start("--cert-path", Environment.GetEnvironmentVariable("OWN_CERTIFICATE")!);
        Equal(stranger.Certificate, File.ReadAllText(stranger.CertificatePath));
        using var client = CreateHttpClient();
        await Throws<HttpRequestException>("SSL", () => client.GetAsync($"{stranger.Endpoint}_cosmolite/health"));
        stranger.Dispose();
        Equal(false, File.Exists(stranger.CertificatePath));
        await Throws<HttpRequestException>("localhost", stranger.GetClockAsync);

        await Throws<CosmoliteException>("--throttle", () => Task.FromResult(Start("--throtle")));
        Environment.SetEnvironmentVariable("COSMOLITE_BIN", "./absent");
        await Throws<CosmoliteException>("set COSMOLITE_BIN", () => Task.FromResult(Start()));
    }

    private Task<int> Create(string id) => Send(Carts, "docs", new { id }, id);

    /// <summary>Reads the resource at the link, or posts a body to its feed of that kind.</summary>
    private async Task<int> Send(string link, string kind, object? body = null, string? key = null, bool isQuery = false)
    {
        var (method, path) = body is null ? (HttpMethod.Get, link) : (HttpMethod.Post, $"{link}/{kind}");
        string date = $"{DateTime.UtcNow:R}";
        string signed = $"{method.Method.ToLowerInvariant()}\n{kind}\n{link}\n{date.ToLowerInvariant()}\n\n";
        byte[] signature = HMACSHA256.HashData(Convert.FromBase64String(Key), Encoding.UTF8.GetBytes(signed));
        using var request = new HttpRequestMessage(method, path);
        string token = Uri.EscapeDataString($"type=master&ver=1.0&sig={Convert.ToBase64String(signature)}");
        request.Headers.Add("authorization", token);
        request.Headers.Add("x-ms-date", date);
        request.Headers.Add("x-ms-version", "2020-07-15");
        request.Headers.Add("x-ms-documentdb-partitionkey", key is null ? [] : [$"[\"{key}\"]"]);
        request.Content = body is null ? null : JsonContent.Create(body);
        if (isQuery)
        {
            request.Content!.Headers.ContentType = new("application/query+json");
            request.Headers.Add("x-ms-documentdb-isquery", "true");
            request.Headers.Add("x-ms-documentdb-query-enablecrosspartition", "true");
        }
        using var client = CreateHttpClient();
        using var reply = await client.SendAsync(request);
        return (int)reply.StatusCode;
    }

    private static void Equal<T>(T want, T got)
    {
        if (!Equals(want, got))
        {
            throw new InvalidOperationException($"got {got}, want {want}");
        }
    }

    private static async Task<T> Throws<T>(string words, Func<Task> call) where T : Exception
    {
        try
        {
            await call();
        }
        catch (T error) when (error.Message.Contains(words))
        {
            return error;
        }
        throw new InvalidOperationException($"got no failure, want one with {words}");
    }
}
