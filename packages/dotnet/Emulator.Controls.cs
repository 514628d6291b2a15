using System.Net;
using System.Net.Http.Json;
using System.Text.Json;
using System.Text.Json.Serialization;
using static System.Net.Http.HttpMethod;

namespace Cosmolite;

public partial class Emulator
{
    private static readonly JsonSerializerOptions Json = new(JsonSerializerDefaults.Web)
    {
        DefaultIgnoreCondition = JsonIgnoreCondition.WhenWritingNull,
        Converters = { new JsonStringEnumConverter(JsonNamingPolicy.CamelCase) },
    };

    // It waits long enough for a clock advance that purges millions of items.
    private static readonly HttpClient Http =
        new(new HttpClientHandler { UseProxy = false }) { Timeout = TimeSpan.FromMinutes(2) };

    public Task<Clock> GetClockAsync() => Call<Clock>(Get, "clock");

    /// <summary>Lets whole seconds pass, and returns once the purge has done what they pay for.</summary>
    public Task<Clock> AdvanceClockAsync(TimeSpan by) =>
        Call<Clock>(Post, "clock", new { advanceSeconds = (long)by.TotalSeconds });

    public Task<Clock> FreezeClockAsync() => Call<Clock>(Post, "clock", new { frozen = true });

    public Task<Clock> ResumeClockAsync() => Call<Clock>(Post, "clock", new { frozen = false });

    public Task<Stats> GetStatsAsync() => Call<Stats>(Get, "stats");

    public async Task<ContainerStats> GetContainerStatsAsync(string database, string container) =>
        (await GetStatsAsync().ConfigureAwait(false)).Containers
            .FirstOrDefault(entry => (entry.Database, entry.Id) == (database, container))
        ?? throw new CosmoliteException($"There is no container {database}/{container}.", (int)HttpStatusCode.NotFound);

    /// <summary>Changes the settings that are given, and returns them all.</summary>
    public Task<Settings> ConfigureAsync(bool? throttle = null, TimeSpan? purgeDelay = null) =>
        Call<Settings>(Patch, "settings", new { throttle, purgeDelaySeconds = (long?)purgeDelay?.TotalSeconds });

    /// <summary>Returns to the seed, or to no data. With --data-path it needs force.</summary>
    public Task ResetAsync(bool force = false) => ControlAsync(Post, "reset", new { force });

    public Task SaveSnapshotAsync(string name) => ControlAsync(Put, Route("snapshots", name));

    public Task RestoreSnapshotAsync(string name) => ControlAsync(Post, $"{Route("snapshots", name)}/restore");

    public Task DeleteSnapshotAsync(string name) => ControlAsync(Delete, Route("snapshots", name));

    /// <summary>Makes matching requests fail, wait or lose their connection.</summary>
    public Task<ActiveFault> AddFaultAsync(Fault rule) => Call<ActiveFault>(Post, "faults", rule);

    public Task<ActiveFault[]> GetFaultsAsync() => Call<ActiveFault[]>(Get, "faults", member: "faults");

    public Task ClearFaultsAsync() => ControlAsync(Delete, "faults");

    /// <summary>The latest requests whose Sequence is above the given one, oldest first.</summary>
    public Task<LoggedRequest[]> GetRequestsAsync(long after = 0) =>
        Call<LoggedRequest[]>(Get, $"requests?after={after}", member: "requests");

    /// <summary>Request units since the start, by container, operation and query shape.</summary>
    public Task<Cost[]> GetCostsAsync() => Call<Cost[]>(Get, "costs", member: "costs");

    /// <summary>Runs the block, and throws if it spends more, or scans when it must not.</summary>
    public Task<Spending> BudgetAsync(double requestUnits, Func<Task> block, bool allowScans = true) =>
        Budget.EnforceAsync(GetCostsAsync, requestUnits, block, allowScans);

    /// <summary>Splits the widest partition key range, and returns the ids of its halves.</summary>
    public Task<string[]> SplitAsync(string database, string container) =>
        Call<string[]>(Post, "split", new { database, container }, "children");

    /// <summary>The regions in order of failover priority.</summary>
    public Task<Region[]> GetRegionsAsync() => Regions(Get, "regions");

    public Task<Region[]> AddRegionAsync(string name, TimeSpan? lag = null) =>
        Regions(Post, "regions", new { name, lagSeconds = lag?.TotalSeconds });

    public Task<Region[]> RemoveRegionAsync(string name) => Regions(Delete, Route("regions", name));

    /// <summary>Sets how long writes take between the region and the hub, on the emulator's clock.</summary>
    public Task<Region[]> SetRegionLagAsync(string name, TimeSpan lag) =>
        Regions(Patch, Route("regions", name), new { lagSeconds = lag.TotalSeconds });

    public Task<Region[]> TakeRegionDownAsync(string name, Outage outage = Outage.Unavailable) =>
        Regions(Patch, Route("regions", name), new { status = "down", outage });

    public Task<Region[]> BringRegionUpAsync(string name) =>
        Regions(Patch, Route("regions", name), new { status = "up" });

    /// <summary>Makes the region the hub. With force, the writes that have not reached it are lost.</summary>
    public Task<Region[]> FailOverAsync(string name, bool force = false) =>
        Regions(Post, "failover", new { region = name, force });

    /// <summary>Calls any route under /_cosmolite/, and returns its JSON.</summary>
    public async Task<JsonElement> ControlAsync(HttpMethod method, string route, object? body = null)
    {
        using var request = new HttpRequestMessage(method, $"{Endpoint.Replace("https:", "http:")}_cosmolite/{route}");
        request.Headers.Authorization = new("Bearer", Key);
        request.Content = body is null ? null : JsonContent.Create(body, options: Json);
        using var reply = await Http.SendAsync(request).ConfigureAwait(false);
        var answer = await reply.Content.ReadFromJsonAsync<JsonElement>().ConfigureAwait(false);
        return reply.IsSuccessStatusCode
            ? answer
            : throw new CosmoliteException(answer.GetProperty("message").ToString(), (int)reply.StatusCode);
    }

    private static string Route(string collection, string name) => $"{collection}/{Uri.EscapeDataString(name)}";

    private Task<Region[]> Regions(HttpMethod method, string route, object? body = null) =>
        Call<Region[]>(method, route, body, "regions");

    private async Task<T> Call<T>(HttpMethod method, string route, object? body = null, string? member = null)
    {
        var answer = await ControlAsync(method, route, body).ConfigureAwait(false);
        return (member is null ? answer : answer.GetProperty(member)).Deserialize<T>(Json)!;
    }
}
