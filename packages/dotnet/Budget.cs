namespace Cosmolite;

/// <summary>A limit on the request units that a block of code may spend.</summary>
internal static class Budget
{
    private const int LinesShownMax = 10;

    public static async Task<Spending> EnforceAsync(
        Func<Task<Cost[]>> readCosts, double requestUnits, Func<Task> block, bool allowScans)
    {
        // NaN compares as less than any number, so it is refused too.
        ArgumentOutOfRangeException.ThrowIfLessThan(requestUnits, 0);
        var before = (await readCosts()).ToDictionary(Heading);
        await block();
        var costs = (await readCosts())
            .Select(cost => before.TryGetValue(Heading(cost), out var old) ? Minus(cost, old) : cost)
            .Where(cost => cost.Charge > 0)
            .OrderByDescending(cost => cost.Charge)
            .ToArray();
        double charge = Math.Round(costs.Sum(cost => cost.Charge), 2);
        if (charge > requestUnits)
        {
            throw Failure($"Spent {charge} RU of a budget of {requestUnits} RU:", costs);
        }
        var scans = Array.FindAll(costs, cost => cost.Scans > 0);
        return allowScans || scans.Length == 0 ? new(charge, costs) : throw Failure("These queries scanned:", scans);
    }

    private static Cost Minus(Cost cost, Cost old) => cost with
    {
        Count = cost.Count - old.Count,
        Scans = cost.Scans - old.Scans,
        Charge = Math.Round(cost.Charge - old.Charge, 2),
    };

    private static string Heading(Cost cost) =>
        $"{cost.Operation} {cost.Database}/{cost.Container} {cost.Query}".TrimEnd();

    private static CosmoliteException Failure(string verdict, Cost[] costs) => new(verdict + string.Concat(
        costs.Take(LinesShownMax).Select(cost => $"\n{cost.Charge,10:F2} RU  {cost.Count} x {Heading(cost)}")));
}
