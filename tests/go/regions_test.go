package tests

import (
	"net/http"
	"path/filepath"
	"testing"
	"time"

	"cosmolite"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/data/azcosmos"
)

const west, east = "West US", "East US"

const addUp = `function (incoming, existing, isTombstone, conflicting) {
  const kept = conflicting[0];
  getContext().getCollection().replaceDocument(kept._self, { ...kept, n: kept.n + incoming.n });
}`

type object = map[string]any

// regional is an emulator of one test's own, with two regions that are ten seconds apart.
type regional struct {
	*cosmolite.Emulator
	t *testing.T
}

// startRegional makes the container "items" in a database that has the test's name.
func startRegional(t *testing.T, policy *azcosmos.ConflictResolutionPolicy, flags ...string) regional {
	flags = append(flags, "--region", west, "--region", east, "--replication-lag", "10", "--clock-frozen")
	emulator := regional{cosmolite.Start(t, flags...), t}
	client := emulator.client()
	must(client.CreateDatabase(t.Context(), azcosmos.DatabaseProperties{ID: emulator.database()}, nil))
	must(must(client.NewDatabase(emulator.database())).CreateContainer(t.Context(), azcosmos.ContainerProperties{
		ID:                       "items",
		PartitionKeyDefinition:   azcosmos.PartitionKeyDefinition{Paths: []string{"/pk"}},
		ConflictResolutionPolicy: policy,
	}, nil))
	return emulator
}

func (e regional) database() string {
	return filepath.Base(e.t.Name())
}

func (e regional) client(preferred ...string) *azcosmos.Client {
	options := azcosmos.ClientOptions{ClientOptions: azcore.ClientOptions{Transport: e.HTTPClient}, PreferredRegions: preferred}
	return must(azcosmos.NewClientWithKey(e.Endpoint, must(azcosmos.NewKeyCredential(e.Key)), &options))
}

func (e regional) itemsFrom(preferred ...string) *azcosmos.ContainerClient {
	return must(e.client(preferred...).NewContainer(e.database(), "items"))
}

// lastRegion is the region that was last asked for this operation.
func (e regional) lastRegion(operation string) (region string) {
	for _, entry := range e.Requests(0) {
		if entry.Operation == operation {
			region = entry.Region
		}
	}
	return region
}

func TestASecondClientMissesAWriteUnlessItHasTheToken(t *testing.T) {
	emulator, ctx := startRegional(t, nil), t.Context()
	written := must(emulator.itemsFrom(west).CreateItem(ctx, p, item("a"), nil))

	reader := emulator.itemsFrom(east, west)
	equal(t, refusal(reader.ReadItem(ctx, p, "a", nil)), http.StatusNotFound)
	equal(t, must(reader.ReadItem(ctx, p, "a", &azcosmos.ItemOptions{SessionToken: written.SessionToken})).ETag, written.ETag)
	equal(t, emulator.lastRegion("read"), west)
}

func TestAClientCarriesOnThroughAnOutageAndAFailover(t *testing.T) {
	emulator, ctx := startRegional(t, nil), t.Context()
	items := emulator.itemsFrom(west, east)
	must(items.CreateItem(ctx, p, item("a"), nil))
	emulator.AdvanceClock(10 * time.Second)

	emulator.TakeRegionDown(west, cosmolite.Unavailable)
	must(items.ReadItem(ctx, p, "a", nil))
	equal(t, emulator.lastRegion("read"), east)
	equal(t, refusal(items.CreateItem(ctx, p, item("b"), nil)), http.StatusServiceUnavailable)

	emulator.ForceFailOver(east)
	emulator.BringRegionUp(west)
	must(items.CreateItem(ctx, p, item("b"), nil))
	equal(t, emulator.lastRegion("create"), east)
}

// The SDK has no calls for procedures or for the conflict feed.
func TestAConflictIsResolvedByThePolicy(t *testing.T) {
	const lastWriter, custom = azcosmos.ConflictResolutionModeLastWriteWins, azcosmos.ConflictResolutionModeCustom
	for name, c := range map[string]struct {
		policy azcosmos.ConflictResolutionPolicy
		winner string
	}{
		"time":      {azcosmos.ConflictResolutionPolicy{Mode: lastWriter, ResolutionPath: "/_ts"}, "3"},
		"path":      {azcosmos.ConflictResolutionPolicy{Mode: lastWriter, ResolutionPath: "/n"}, "5"},
		"procedure": {azcosmos.ConflictResolutionPolicy{Mode: custom, ResolutionProcedure: "dbs/procedure/colls/items/sprocs/addUp"}, "8"},
		"feed":      {azcosmos.ConflictResolutionPolicy{Mode: custom}, "5"},
	} {
		t.Run(name, func(t *testing.T) {
			emulator, ctx := startRegional(t, &c.policy, "--multi-write"), t.Context()
			equal(t, emulator.Control("POST", "declarations", object{
				"kind": "script", "script": "storedProcedure", "database": name, "container": "items", "body": object{"id": "addUp", "body": addUp},
			}, nil), nil)
			inWest, inEast := emulator.itemsFrom(west), emulator.itemsFrom(east)
			must(inWest.CreateItem(ctx, p, []byte(`{"id": "a", "pk": "p", "n": 5}`), nil))
			emulator.AdvanceClock(time.Second)
			must(inEast.CreateItem(ctx, p, []byte(`{"id": "a", "pk": "p", "n": 3}`), nil))
			emulator.AdvanceClock(time.Minute)
			equal(t, rows(t, inWest, p, "SELECT VALUE c.n FROM c"), []string{c.winner})
			equal(t, rows(t, inEast, p, "SELECT VALUE c.n FROM c"), []string{c.winner})
		})
	}
}
