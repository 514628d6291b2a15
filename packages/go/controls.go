package cosmolite

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// replyTimeout is long enough for a clock advance that purges millions of items.
const replyTimeout = 2 * time.Minute

type object = map[string]any

// ControlError is the emulator's refusal of a control request.
type ControlError struct {
	Status  int
	Message string
}

func (e *ControlError) Error() string {
	return e.Message
}

// Control calls any route under /_cosmolite/, and decodes its JSON into reply. Either of body and
// reply may be nil. A refusal is a [*ControlError].
func (e *Emulator) Control(method, route string, body, reply any) error {
	var text bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&text).Encode(body); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), replyTimeout)
	defer cancel()
	// Plain HTTP works even with a certificate of the user's own that does not name this host.
	address := strings.Replace(e.Endpoint, "https:", "http:", 1) + "_cosmolite/" + route
	request, err := http.NewRequestWithContext(ctx, method, address, &text)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+e.Key)
	response, err := e.HTTPClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		refusal := &ControlError{Status: response.StatusCode, Message: response.Status}
		_ = json.NewDecoder(response.Body).Decode(refusal)
		return refusal
	}
	return json.NewDecoder(response.Body).Decode(&reply)
}

func call[Reply any](e *Emulator, method, route string, body any) (reply Reply) {
	e.t.Helper()
	check(e.t, e.Control(method, route, body, &reply))
	return reply
}

func (e *Emulator) regions(method, route string, body any) []Region {
	e.t.Helper()
	return call[struct{ Regions []Region }](e, method, route, body).Regions
}

// Clock reads the emulator's clock.
func (e *Emulator) Clock() Clock {
	e.t.Helper()
	return call[Clock](e, "GET", "clock", nil)
}

// AdvanceClock lets whole seconds pass, and returns once the purge has done what they pay for.
func (e *Emulator) AdvanceClock(by time.Duration) Clock {
	e.t.Helper()
	return call[Clock](e, "POST", "clock", object{"advanceSeconds": by / time.Second})
}

// FreezeClock stops the clock.
func (e *Emulator) FreezeClock() Clock {
	e.t.Helper()
	return call[Clock](e, "POST", "clock", object{"frozen": true})
}

// ResumeClock lets the clock run again.
func (e *Emulator) ResumeClock() Clock {
	e.t.Helper()
	return call[Clock](e, "POST", "clock", object{"frozen": false})
}

// Stats counts items, expiry and request units.
func (e *Emulator) Stats() Stats {
	e.t.Helper()
	return call[Stats](e, "GET", "stats", nil)
}

// ContainerStats gives one container's part of Stats.
func (e *Emulator) ContainerStats(database, container string) ContainerStats {
	e.t.Helper()
	for _, entry := range e.Stats().Containers {
		if entry.Database == database && entry.ID == container {
			return entry
		}
	}
	e.t.Fatalf("cosmolite: There is no container %s/%s.", database, container)
	return ContainerStats{}
}

// SetThrottle says whether requests over the budget get 429.
func (e *Emulator) SetThrottle(on bool) Settings {
	e.t.Helper()
	return call[Settings](e, "PATCH", "settings", object{"throttle": on})
}

// SetPurgeDelay sets how long expired items wait for the purge, in whole seconds.
func (e *Emulator) SetPurgeDelay(delay time.Duration) Settings {
	e.t.Helper()
	return call[Settings](e, "PATCH", "settings", object{"purgeDelaySeconds": delay / time.Second})
}

// Reset returns to the seed, or to no data. With --data-path it needs ForceReset.
func (e *Emulator) Reset() {
	e.t.Helper()
	call[any](e, "POST", "reset", object{})
}

// ForceReset is a Reset that also empties the folder of --data-path.
func (e *Emulator) ForceReset() {
	e.t.Helper()
	call[any](e, "POST", "reset", object{"force": true})
}

// SaveSnapshot keeps the data, the settings and the clock under a name.
func (e *Emulator) SaveSnapshot(name string) {
	e.t.Helper()
	call[any](e, "PUT", "snapshots/"+url.PathEscape(name), nil)
}

// RestoreSnapshot returns to a snapshot. Connected clients carry on.
func (e *Emulator) RestoreSnapshot(name string) {
	e.t.Helper()
	call[any](e, "POST", "snapshots/"+url.PathEscape(name)+"/restore", nil)
}

// DeleteSnapshot forgets a snapshot.
func (e *Emulator) DeleteSnapshot(name string) {
	e.t.Helper()
	call[any](e, "DELETE", "snapshots/"+url.PathEscape(name), nil)
}

// AddFault makes matching requests fail, wait or lose their connection.
func (e *Emulator) AddFault(rule Fault) ActiveFault {
	e.t.Helper()
	return call[ActiveFault](e, "POST", "faults", rule)
}

// Faults lists the rules, oldest first.
func (e *Emulator) Faults() []ActiveFault {
	e.t.Helper()
	return call[struct{ Faults []ActiveFault }](e, "GET", "faults", nil).Faults
}

// ClearFaults removes every rule.
func (e *Emulator) ClearFaults() {
	e.t.Helper()
	call[any](e, "DELETE", "faults", nil)
}

// Requests gives the latest requests whose Sequence is above after, oldest first.
func (e *Emulator) Requests(after int) []LoggedRequest {
	e.t.Helper()
	return call[struct{ Requests []LoggedRequest }](e, "GET", "requests?after="+strconv.Itoa(after), nil).Requests
}

// Costs gives the request units since the start, by container, operation and query shape.
func (e *Emulator) Costs() []Cost {
	e.t.Helper()
	return call[struct{ Costs []Cost }](e, "GET", "costs", nil).Costs
}

// Split splits the widest partition key range, and returns the ids of its halves.
func (e *Emulator) Split(database, container string) []string {
	e.t.Helper()
	body := object{"database": database, "container": container}
	return call[struct{ Children []string }](e, "POST", "split", body).Children
}

// Regions lists the regions in order of failover priority.
func (e *Emulator) Regions() []Region {
	e.t.Helper()
	return e.regions("GET", "regions", nil)
}

// AddRegion adds a region of the lowest priority.
func (e *Emulator) AddRegion(name string) []Region {
	e.t.Helper()
	return e.regions("POST", "regions", object{"name": name})
}

// RemoveRegion takes a region out of the account.
func (e *Emulator) RemoveRegion(name string) []Region {
	e.t.Helper()
	return e.regions("DELETE", "regions/"+url.PathEscape(name), nil)
}

// SetRegionLag sets how long writes take between the region and the hub, on the emulator's clock.
func (e *Emulator) SetRegionLag(name string, lag time.Duration) []Region {
	e.t.Helper()
	return e.regions("PATCH", "regions/"+url.PathEscape(name), object{"lagSeconds": lag.Seconds()})
}

// TakeRegionDown starts an outage.
func (e *Emulator) TakeRegionDown(name string, outage Outage) []Region {
	e.t.Helper()
	return e.regions("PATCH", "regions/"+url.PathEscape(name), object{"status": "down", "outage": outage})
}

// BringRegionUp ends an outage.
func (e *Emulator) BringRegionUp(name string) []Region {
	e.t.Helper()
	return e.regions("PATCH", "regions/"+url.PathEscape(name), object{"status": "up"})
}

// FailOver makes the region the hub, once it has every write.
func (e *Emulator) FailOver(name string) []Region {
	e.t.Helper()
	return e.regions("POST", "failover", object{"region": name})
}

// ForceFailOver makes the region the hub, and loses the writes that have not reached it.
func (e *Emulator) ForceFailOver(name string) []Region {
	e.t.Helper()
	return e.regions("POST", "failover", object{"region": name, "force": true})
}
