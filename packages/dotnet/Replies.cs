// The members of the control API's replies that tests most often want. ControlAsync gives them all.

namespace Cosmolite;

/// <summary>Now is in Unix seconds.</summary>
public sealed record Clock(long Now, bool Frozen);

public sealed record Settings(bool Throttle, long PurgeDelaySeconds);

public sealed record Stats(
    string Billing, IReadOnlyList<ContainerStats> Containers, IReadOnlyDictionary<string, double> EstimatedBill);

/// <summary>Throttled requests found the budget spent. Only the Refused ones got 429.</summary>
public sealed record ContainerStats(
    string Database, string Id, long Items, long ExpiredPending, long ExpiredPurged, int Partitions,
    double RequestRu, double ExpiryRu, double BilledRu, long Throttled, long Refused);

/// <summary>A fault rule. Drop closes the connection "before" the request runs, or "after" its commit.</summary>
public sealed record Fault(
    int? Status = null, int? Substatus = null, int? RetryAfterMs = null, int? DelayMs = null, string? Drop = null,
    IReadOnlyList<string>? Operations = null, string? Database = null, string? Container = null,
    string? Region = null, int? Count = null, double? Rate = null, ulong? Seed = null);

public sealed record ActiveFault(long Id, long Hits, int? Status, IReadOnlyList<string> Operations);

public sealed record LoggedRequest(
    long Sequence, string Operation, string? Database, string? Container, string? Region, int Status,
    int? Substatus, double Charge, double DurationMs, string? Query, string? Id, object? Key, string? Message,
    string? Hint, bool Scanned, bool Fault);

public sealed record Region(
    string Name, string Endpoint, string Status, Outage Outage, bool Hub, bool Writable, double LagSeconds);

/// <summary>What a client meets at a region that is down: a 503, a refused connection, or no answer.</summary>
public enum Outage { Unavailable, Refused, Silent }

public sealed record Cost(
    string Database, string Container, string Operation, string? Query, long Count, double Charge, long Scans);

/// <summary>What a block spent. The costliest line comes first.</summary>
public sealed record Spending(double Charge, IReadOnlyList<Cost> Costs);
