package cosmolite

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

const linesShownMax = 10

// Cost is the total of one operation and query shape on one container.
type Cost struct {
	Database, Container, Operation, Query string
	Count, Scans                          int
	Charge                                float64
}

// Spending is what a block spent. The costliest line comes first.
type Spending struct {
	Charge float64
	Costs  []Cost
}

// Budget runs block, and fails the test if it spends more request units.
func (e *Emulator) Budget(requestUnits float64, block func()) Spending {
	e.t.Helper()
	// Written this way round, the test refuses NaN too.
	if !(requestUnits >= 0) {
		e.t.Fatalf("expected a budget of 0 request units or more, not %v", requestUnits)
	}
	before := map[string]Cost{}
	for _, cost := range e.Costs() {
		before[cost.heading()] = cost
	}
	block()
	var spent Spending
	for _, cost := range e.Costs() {
		old := before[cost.heading()]
		cost.Count, cost.Scans, cost.Charge = cost.Count-old.Count, cost.Scans-old.Scans, round(cost.Charge-old.Charge)
		if cost.Charge > 0 {
			spent = Spending{round(spent.Charge + cost.Charge), append(spent.Costs, cost)}
		}
	}
	slices.SortStableFunc(spent.Costs, func(a, b Cost) int { return cmp.Compare(b.Charge, a.Charge) })
	if spent.Charge > requestUnits {
		e.t.Fatalf("Spent %v RU of a budget of %v RU:%s", spent.Charge, requestUnits, describe(spent.Costs))
	}
	return spent
}

// BudgetWithoutScans is a Budget that also fails the test if a query scans.
func (e *Emulator) BudgetWithoutScans(requestUnits float64, block func()) Spending {
	e.t.Helper()
	spent := e.Budget(requestUnits, block)
	scans := slices.DeleteFunc(slices.Clone(spent.Costs), func(cost Cost) bool { return cost.Scans == 0 })
	if len(scans) > 0 {
		e.t.Fatalf("These queries scanned:%s", describe(scans))
	}
	return spent
}

func (c Cost) heading() string {
	return strings.TrimSpace(fmt.Sprintf("%s %s/%s %s", c.Operation, c.Database, c.Container, c.Query))
}

func describe(costs []Cost) (lines string) {
	for _, cost := range costs[:min(len(costs), linesShownMax)] {
		lines += fmt.Sprintf("\n%10.2f RU  %d x %s", cost.Charge, cost.Count, cost.heading())
	}
	return lines
}

func round(charge float64) float64 {
	return math.Round(charge*100) / 100
}
