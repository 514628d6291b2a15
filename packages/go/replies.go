package cosmolite

// Clock is the emulator's clock. Now is in Unix seconds.
type Clock struct {
	Now    int64
	Frozen bool
}

// Settings can change while the emulator runs.
type Settings struct {
	Throttle          bool
	PurgeDelaySeconds int
}

// Stats has the figures that tests most often want. [Emulator.Control] can read the others.
type Stats struct {
	Billing       string
	Containers    []ContainerStats
	EstimatedBill map[string]float64
}

// ContainerStats counts one container's items and request units.
type ContainerStats struct {
	Database, ID                                     string
	Items, ExpiredPending, ExpiredPurged, Partitions int
	RequestRU, ExpiryRU, BilledRU                    float64
	// Throttled requests found the budget spent. Only the Refused ones got 429.
	Throttled, Refused int
}

// Fault is a fault rule. A zero field is left to its default.
type Fault struct {
	Status       int `json:"status,omitempty"`
	Substatus    int `json:"substatus,omitempty"`
	RetryAfterMs int `json:"retryAfterMs,omitempty"`
	DelayMs      int `json:"delayMs,omitempty"`
	// Drop closes the connection "before" the request runs, or "after" its commit.
	Drop       string   `json:"drop,omitempty"`
	Operations []string `json:"operations,omitempty"`
	Database   string   `json:"database,omitempty"`
	Container  string   `json:"container,omitempty"`
	Region     string   `json:"region,omitempty"`
	Count      int      `json:"count,omitempty"`
	Rate       float64  `json:"rate,omitempty"`
	Seed       uint64   `json:"seed,omitempty"`
}

// ActiveFault is a rule that has been added, and how often it has struck.
type ActiveFault struct {
	Fault
	ID, Hits int
}

// LoggedRequest is a line of the request log.
type LoggedRequest struct {
	Sequence, Status, Substatus            int
	Operation, Database, Container, Region string
	ID, Query, Message, Hint               string
	Key                                    any
	Charge, DurationMs                     float64
	Scanned, Fault                         bool
}

// Region is one region of the account. Its Status is "up" or "down".
type Region struct {
	Name, Endpoint, Status string
	Outage                 Outage
	Hub, Writable          bool
	LagSeconds             float64
}

// Outage is what a client meets at a region that is down.
type Outage string

// The region answers 503, refuses connections, or never answers.
const (
	Unavailable Outage = "unavailable"
	Refused     Outage = "refused"
	Silent      Outage = "silent"
)
