package wire

import (
	"fmt"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/text/units"
)

// Forecast is what a change's moves do to the brokers, as estimated when it was planned.
type Forecast struct {
	Brokers []BrokerForecast `json:"brokers"`
	// What the moves copy. Null if a size is unknown.
	Bytes *int64 `json:"bytes"`
	// What no plan with the same aim can do without.
	LeastBytes *int64 `json:"least_bytes"`
	// How long the copies take at the throttle. Null without one, and if the topics' writes would outrun it.
	Seconds *int64 `json:"seconds"`
}

// BrokerForecast is one broker before the moves and after them.
type BrokerForecast struct {
	ID     int32      `json:"id"`
	Rack   *string    `json:"rack"`
	Before BrokerLoad `json:"before"`
	After  BrokerLoad `json:"after"`
}

// BrokerLoad is what lies on a broker.
type BrokerLoad struct {
	// Each replica counts at the size of its leader's copy. Null if one has no leader.
	SizeBytes        *int64 `json:"size_bytes"`
	Replicas         int    `json:"replicas"`
	PreferredLeaders int    `json:"preferred_leaders"`
}

// Copies words the bytes and the time for people.
func (f Forecast) Copies() string {
	if f.Bytes == nil || f.LeastBytes == nil {
		return "an unknown amount"
	}
	text := units.FormatBytes(*f.Bytes) + " (the least possible is " + units.FormatBytes(*f.LeastBytes) + ")"
	if f.Seconds != nil && *f.Seconds > 0 {
		text += ", in about " + roughly(*f.Seconds) + " at the throttle"
	}
	return text
}

// roughly rounds a time up to one unit, such as "14m" or "31h".
func roughly(seconds int64) string {
	const minute, hour = 60, 3600
	switch {
	case seconds > 3*hour:
		return fmt.Sprint((seconds+hour-1)/hour, "h")
	case seconds > 3*minute:
		return fmt.Sprint((seconds+minute-1)/minute, "m")
	}
	return fmt.Sprint(seconds, "s")
}

func fromForecast(f *change.Forecast) *Forecast {
	if f == nil {
		return nil
	}
	return &Forecast{
		Brokers: Each(f.Brokers, func(b change.BrokerForecast) BrokerForecast {
			return BrokerForecast{ID: b.ID, Rack: Optional(b.Rack), Before: fromLoad(b.Before), After: fromLoad(b.After)}
		}),
		Bytes:      f.Bytes,
		LeastBytes: f.LeastBytes,
		Seconds:    f.Seconds,
	}
}

func fromLoad(l change.BrokerLoad) BrokerLoad {
	return BrokerLoad{SizeBytes: l.Bytes, Replicas: l.Replicas, PreferredLeaders: l.PreferredLeaders}
}

// progressOf is nil for a step that is no move, or has not begun.
func progressOf(step change.Step, action change.Action) *Progress {
	if step.Saved == nil || !action.Kind.MovesReplicas() {
		return nil
	}
	progress := &Progress{Done: step.Saved.Moved, Total: len(action.Target)}
	if window := step.Saved.Window; window != nil {
		progress.BytesDone = new(window.Copied)
		progress.BytesTotal = new(window.Bytes)
	}
	return progress
}

// totalProgress adds up the moves of a forecast once one has begun. Those that have not count at their planned size.
func totalProgress(c change.Change) *Progress {
	total := &Progress{BytesDone: new(int64), BytesTotal: new(int64)}
	var begun bool
	for _, step := range c.Steps {
		action := c.Plan.Actions[step.Index]
		if action.Kind != change.MoveReplicas {
			continue
		}
		total.Total += len(action.Target)
		if progress := progressOf(step, action); progress != nil {
			begun = true
			total.Done += progress.Done
			*total.BytesDone += *progress.BytesDone
			*total.BytesTotal += *progress.BytesTotal
		} else if planned := action.Stake.Bytes; planned != nil {
			*total.BytesTotal += *planned
		}
	}
	if !begun {
		return nil
	}
	return total
}
