using Microsoft.Azure.Cosmos;
using Newtonsoft.Json.Linq;

/// <summary>The scenarios in which the client merges sorted rows from several ranges.</summary>
static partial class Scenarios
{
    static async Task Sorts(Fixture f)
    {
        Container items = await f.Database.CreateContainerAsync("sorted", "/pk", ThreeRanges);
        JArray stored = JArray.Parse(File.ReadAllText("../fixtures/every-type.json"));
        foreach (JObject item in stored) await items.CreateItemAsync(item);
        int[] ranks = [.. stored.Select(item => (int)item["rank"]).Order()];

        foreach (var (direction, expected) in new[] { ("ASC", ranks.AsEnumerable()), ("DESC", ranks.OrderDescending()) })
        {
            foreach (int size in new[] { 1, 4 })
            {
                List<JObject> found = await PageByToken(items, $"SELECT * FROM c ORDER BY c.v {direction}", size);
                Same(string.Join(' ', expected), string.Join(' ', found.Select(item => item["rank"])), $"ranks, {direction} by {size}");
                Same(stored.Count, found.DistinctBy(item => (string)item["id"]).Count(), $"items, {direction} by {size}");
            }
        }
    }

    /// <summary>Each page comes from a new query, as it would in a web application.</summary>
    static async Task<List<JObject>> PageByToken(Container items, string sql, int size)
    {
        var found = new List<JObject>();
        string token = null;
        do
        {
            FeedResponse<JObject> page = await items.GetItemQueryIterator<JObject>(sql, token, new() { MaxItemCount = size }).ReadNextAsync();
            found.AddRange(page);
            token = page.ContinuationToken;
        } while (token != null);
        return found;
    }

    static async Task OrderedGroups(Fixture f)
    {
        Container items = await f.Database.CreateContainerAsync("grouped", "/pk", ThreeRanges);
        for (int n = 0; n < 30; n++) await items.CreateItemAsync(new { id = "a", pk = $"k{n}", n, shelf = n % 3 });
        const string Sql = "SELECT c.shelf, SUM(c.n) AS total FROM c GROUP BY c.shelf ORDER BY c.shelf DESC";
        List<JObject> groups = await Drain(items.GetItemQueryIterator<JObject>(Sql));
        Same("2:155 1:145 0:135", string.Join(' ', groups.Select(group => $"{group["shelf"]}:{group["total"]}")), "groups");
    }
}
