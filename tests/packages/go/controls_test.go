package checks

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"cosmolite"
)

func TestTheClockAndTheStatistics(t *testing.T) {
	emulator := shop(t)
	equal(t, emulator.ContainerStats("shop", "carts").Items, 1)
	equal(t, emulator.SetPurgeDelay(time.Minute), cosmolite.Settings{PurgeDelaySeconds: 60})
	equal(t, emulator.SetThrottle(true), cosmolite.Settings{Throttle: true, PurgeDelaySeconds: 60})
	now := emulator.Clock().Now
	equal(t, emulator.AdvanceClock(time.Hour), cosmolite.Clock{Now: now + 3600, Frozen: true})
	equal(t, emulator.ContainerStats("shop", "carts").ExpiredPending, 1)
	equal(t, []bool{emulator.ResumeClock().Frozen, emulator.FreezeClock().Frozen}, []bool{false, true})
	equal(t, emulator.Split("shop", "carts"), []string{"1", "2"})
}

func TestSnapshotsAndReset(t *testing.T) {
	emulator := shop(t)
	emulator.SaveSnapshot("one cart?")
	emulator.Reset()
	equal(t, len(emulator.Stats().Containers), 0)
	emulator.RestoreSnapshot("one cart?")
	equal(t, emulator.ContainerStats("shop", "carts").Items, 1)
	emulator.DeleteSnapshot("one cart?")
	var refusal *cosmolite.ControlError
	equal(t, errors.As(emulator.Control("POST", "snapshots/one%20cart%3F/restore", nil, nil), &refusal), true)
	equal(t, refusal.Status, 404)

	kept := func(t testing.TB) *cosmolite.Emulator { return cosmolite.Start(t, "--data-path", t.TempDir()) }
	fails(t, "force", func(t testing.TB) { kept(t).Reset() })
	kept(t).ForceReset()
}

func TestFaultsAndTheRequestLog(t *testing.T) {
	emulator := shop(t)
	seen := emulator.Requests(0)
	emulator.AddFault(cosmolite.Fault{Status: 503, Operations: []string{"create"}, Container: "carts", Count: 2})
	equal(t, create(emulator, "2"), 503)
	equal(t, emulator.Faults()[0].Hits, 1)
	emulator.ClearFaults()
	equal(t, create(emulator, "2"), 201)
	log := emulator.Requests(seen[len(seen)-1].Sequence)
	equal(t, []any{len(log), log[0].Fault, log[1].Status, log[1].ID}, []any{2, true, 201, "2"})
}

func TestABudget(t *testing.T) {
	emulator := shop(t)
	spent := emulator.BudgetWithoutScans(20, func() { create(emulator, "2") })
	equal(t, spent.Costs, []cosmolite.Cost{
		{Database: "shop", Container: "carts", Operation: "create", Count: 1, Charge: spent.Charge},
	})
	fails(t, "1 x create shop/carts", func(t testing.TB) {
		emulator := shop(t)
		emulator.Budget(spent.Charge-0.01, func() { create(emulator, "2") })
	})
	fails(t, "These queries scanned", func(t testing.TB) {
		emulator := shop(t)
		emulator.BudgetWithoutScans(100, func() {
			post(emulator, "dbs/shop/colls/carts", "docs", `{"query": "SELECT * FROM c"}`,
				"content-type", "application/query+json", "x-ms-documentdb-isquery", "true",
				"x-ms-documentdb-query-enablecrosspartition", "true")
		})
	})
	fails(t, "not NaN", func(t testing.TB) { shop(t).Budget(math.NaN(), func() {}) })
}

func TestRegions(t *testing.T) {
	emulator := cosmolite.Start(t, "--region", "West US")
	equal(t, emulator.AddRegion("East US")[1].Name, "East US")
	equal(t, emulator.SetRegionLag("East US", 1500*time.Millisecond)[1].LagSeconds, 1.5)
	down := emulator.TakeRegionDown("East US", cosmolite.Silent)[1]
	equal(t, []any{down.Status, down.Outage}, []any{"down", cosmolite.Silent})
	equal(t, emulator.BringRegionUp("East US")[1].Status, "up")
	equal(t, emulator.FailOver("East US")[0].Name, "East US")
	equal(t, emulator.ForceFailOver("West US")[0].Name, "West US")
	emulator.RemoveRegion("East US")
	equal(t, len(emulator.Regions()), 1)
}

func TestItStopsWithItsTest(t *testing.T) {
	var emulator *cosmolite.Emulator
	t.Run("inner", func(t *testing.T) {
		emulator = cosmolite.Start(t, "--cert-path", os.Getenv("OWN_CERTIFICATE"))
		pem, _ := os.ReadFile(emulator.CertificatePath)
		equal(t, string(pem), emulator.Certificate)
		equal(t, emulator.Control("GET", "health", nil, nil), nil)
	})
	equal(t, emulator.Control("GET", "health", nil, nil) != nil, true)
}

func TestAFailedStartGivesItsCause(t *testing.T) {
	fails(t, "--throttle", func(t testing.TB) { cosmolite.Start(t, "--throtle") })
	t.Setenv("COSMOLITE_BIN", "./absent")
	fails(t, "set COSMOLITE_BIN", func(t testing.TB) { cosmolite.Start(t) })
}

// shop has one cart, which lives for an hour.
func shop(t testing.TB) *cosmolite.Emulator {
	emulator := cosmolite.Start(t, "--clock-frozen")
	post(emulator, "", "dbs", `{"id": "shop"}`)
	post(emulator, "dbs/shop", "colls", `{"id": "carts", "partitionKey": {"paths": ["/id"]}, "defaultTtl": 3600}`)
	equal(t, create(emulator, "1"), 201)
	return emulator
}

func create(emulator *cosmolite.Emulator, id string) int {
	return post(emulator, "dbs/shop/colls/carts", "docs", `{"id": "`+id+`"}`, "x-ms-documentdb-partitionkey", `["`+id+`"]`)
}

func post(emulator *cosmolite.Emulator, parent, kind, body string, headers ...string) int {
	date := time.Now().UTC().Format(http.TimeFormat)
	key, _ := base64.StdEncoding.DecodeString(emulator.Key)
	mac := hmac.New(sha256.New, key)
	fmt.Fprintf(mac, "post\n%s\n%s\n%s\n\n", kind, parent, strings.ToLower(date))
	token := url.QueryEscape("type=master&ver=1.0&sig=" + base64.StdEncoding.EncodeToString(mac.Sum(nil)))
	address, _ := url.JoinPath(emulator.Endpoint, parent, kind)
	request, _ := http.NewRequest("POST", address, strings.NewReader(body))
	headers = append(headers, "authorization", token, "x-ms-date", date, "x-ms-version", "2020-07-15")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	reply, err := emulator.HTTPClient.Do(request)
	if err != nil {
		panic(err)
	}
	defer reply.Body.Close()
	return reply.StatusCode
}

// panicking turns a test's failure into a panic, which can be caught.
type panicking struct{ testing.TB }

func (panicking) Fatalf(format string, values ...any) {
	panic(fmt.Sprintf(format, values...))
}

func fails(t *testing.T, words string, test func(testing.TB)) {
	t.Helper()
	defer func() {
		if message := fmt.Sprint(recover()); !strings.Contains(message, words) {
			t.Errorf("got the failure %q, want one with %q", message, words)
		}
	}()
	test(panicking{t})
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}
