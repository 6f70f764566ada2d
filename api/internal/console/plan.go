package console

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/wire"
)

const (
	stepsPerPage    = 20
	findingsPerPage = 20
	linksInStep     = 8
	// A step among others shows this much of its diff, and leads to a page of its own for the rest.
	rowsInStep  = 12
	rowsPerPage = 200
)

// planView is what a change will do, as both its own page and a form's preview show it.
type planView struct {
	Risk     string
	Stakes   []stakeLine
	Totals   []total // for more than one step
	Done     int
	Count    int
	Filed    bool
	Progress *wire.Progress
	Forecast *forecastView

	Steps      []stepView
	StepPager  pager
	WorstFirst bool
	AllSteps   string // leads back from the page of one step

	WorstFinding wire.Finding
	FindingCount int
	Findings     []findingRow
	FindingPager pager
}

type total struct {
	Action    string
	Count     int
	LosesData bool
}

func (v *visit) planView(c wire.Change) planView {
	view := planView{
		Risk:     c.Risk,
		Stakes:   stakeLines(c.Steps),
		Count:    len(c.Steps),
		Filed:    c.ID != nil,
		Progress: cmp.Or(c.Progress, movedInAll(c.Steps)),
		Forecast: newForecastView(c.Forecast),
	}
	order := make([]int, len(c.Steps))
	for i, step := range c.Steps {
		order[i] = i
		if step.State == string(change.StepApplied) {
			view.Done++
		}
	}
	if len(c.Steps) > 1 {
		view.Totals = totalsOf(c.Steps)
	}
	view.WorstFirst = len(order) > stepsPerPage
	if view.WorstFirst {
		slices.SortStableFunc(order, func(a, b int) int { return compareSteps(&c.Steps[b], &c.Steps[a]) })
	}
	if only, _ := strconv.Atoi(v.query.Get("step")); only > 0 && only <= len(order) {
		order = []int{only - 1}
		view.WorstFirst = false
		view.AllSteps = v.hereWith("step", "", "rows", "") + "#steps"
	}
	alone := len(order) == 1
	order, view.StepPager = cut(v, "steps", order, stepsPerPage)
	for _, i := range order {
		view.Steps = append(view.Steps, v.stepView(c, i, alone))
	}
	view.FindingCount = len(c.Findings)
	if len(c.Findings) > 0 {
		view.WorstFinding = c.Findings[0] // they come worst first
	}
	var findings []wire.Finding
	findings, view.FindingPager = cut(v, "findings", c.Findings, findingsPerPage)
	view.Findings = v.findingRowsOf(c.Cluster, findings, false)
	return view
}

// movedInAll counts the partitions of a change of replication factor, of which only the steps know. It is nil if none has begun.
func movedInAll(steps []wire.Step) *wire.Progress {
	var all wire.Progress
	for i := range steps {
		moved := orZero(steps[i].Progress)
		all.Done += moved.Done
		all.Total += moved.Total
	}
	if all.Total == 0 {
		return nil
	}
	return &all
}

// compareSteps orders steps by how much they need a reader's eye, the least first.
func compareSteps(a, b *wire.Step) int {
	rank := func(step *wire.Step) int {
		switch {
		case step.Error != nil:
			return 5
		case step.LosesData:
			return 4
		}
		return slices.Index(change.Risks, change.Risk(step.Risk))
	}
	weight := func(step *wire.Step) int64 {
		if step.Stake == nil {
			return 0
		}
		return orZero(cmp.Or(step.Stake.Bytes, step.Stake.Records, step.Stake.Skipped))
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(weight(a), weight(b)))
}

// totalsOf counts the steps by action, those that lose data first and apart.
func totalsOf(steps []wire.Step) (totals []total) {
	for _, step := range steps {
		i := slices.IndexFunc(totals, func(t total) bool { return t.Action == step.Action && t.LosesData == step.LosesData })
		if i < 0 {
			i = len(totals)
			totals = append(totals, total{Action: step.Action, LosesData: step.LosesData})
		}
		totals[i].Count++
	}
	safe := slices.DeleteFunc(slices.Clone(totals), func(t total) bool { return t.LosesData })
	return append(slices.DeleteFunc(totals, func(t total) bool { return !t.LosesData }), safe...)
}

type forecastView struct {
	wire.Forecast
	Largest int64 // the most that any broker holds, before or after
}

func newForecastView(f *wire.Forecast) *forecastView {
	if f == nil {
		return nil
	}
	view := &forecastView{Forecast: *f}
	for _, b := range f.Brokers {
		view.Largest = max(view.Largest, orZero(b.Before.SizeBytes), orZero(b.After.SizeBytes))
	}
	return view
}
