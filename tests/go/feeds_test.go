package tests

import (
	"encoding/json"
	"os"
	"slices"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/data/azcosmos"
)

type ranked struct {
	ID   string
	Rank int
}

// pageByToken takes each page from a new query, as a web application would.
func pageByToken(t *testing.T, items *azcosmos.ContainerClient, sql string) (ranks []int, ids map[string]bool) {
	ids = map[string]bool{}
	options := azcosmos.QueryOptions{PageSizeHint: 1}
	for {
		page := must(items.NewQueryItemsPager(sql, p, &options).NextPage(t.Context()))
		for _, row := range page.Items {
			var found ranked
			equal(t, json.Unmarshal(row, &found), nil)
			ranks, ids[found.ID] = append(ranks, found.Rank), true
		}
		if options.ContinuationToken = page.ContinuationToken; options.ContinuationToken == nil {
			return ranks, ids
		}
	}
}

// The SDK cannot sort across partitions.
func TestEveryTypeIsPagedByTokenInOneKey(t *testing.T) {
	items := container(t, 18_000)
	var stored []map[string]any
	equal(t, json.Unmarshal(must(os.ReadFile("../fixtures/every-type.json")), &stored), nil)
	var expected []int
	for _, each := range stored {
		each["pk"] = "p"
		must(items.CreateItem(t.Context(), p, must(json.Marshal(each)), nil))
		expected = append(expected, int(each["rank"].(float64)))
	}
	slices.Sort(expected)
	for _, direction := range []string{"ASC", "DESC"} {
		ranks, ids := pageByToken(t, items, "SELECT * FROM c ORDER BY c.v "+direction)
		equal(t, ranks, expected)
		equal(t, len(ids), len(stored))
		slices.Reverse(expected)
	}
}

func TestTheChangeFeedKeepsToAKey(t *testing.T) {
	items, ctx := container(t, 400), t.Context()
	whole := must(items.ReadFeedRanges(ctx, nil))[0]
	createNumbered(t, items, 0, 3)
	one := azcosmos.NewPartitionKeyNumber(1)
	equal(t, must(items.ReadChangeFeed(ctx, &azcosmos.ChangeFeedOptions{FeedRange: &whole, PartitionKey: &one})).Count, 1)
}
