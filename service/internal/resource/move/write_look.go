package move

import (
	"cmp"
	"context"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// look is one round's picture of the open steps. Its slices have an item for each.
type look struct {
	view      cluster.View
	standings []standing
	underWay  [][]Transfer
	wave      [][]Transfer // what this round starts
	slots     slots
	// advancing says that something goes on by itself. Otherwise wait says what holds the change up.
	advancing bool
	wait      string
}

func (l *look) hasWave() bool {
	return slices.ContainsFunc(l.wave, func(wave []Transfer) bool { return len(wave) > 0 })
}

// active counts the open topics that copy, or are about to. One that only waits takes no other's place.
func (l *look) active() (topics int) {
	for i := range l.wave {
		if len(l.underWay[i])+len(l.wave[i]) > 0 {
			topics++
		}
	}
	return topics
}

// look notes where the open steps stand, and chooses those of their partitions that can start.
func (r *rolling) look(ctx context.Context, cancelled bool) (*look, error) {
	standings, facts, err := r.standings(ctx)
	if err != nil {
		return nil, err
	}
	l := &look{
		view:      facts.View,
		standings: standings,
		underWay:  make([][]Transfer, len(r.steps)),
		wave:      make([][]Transfer, len(r.steps)),
		slots:     slots{used: map[int32]int{}},
	}
	for i := range r.steps {
		r.noteStanding(i, l, cancelled)
	}
	for i, s := range l.standings {
		if s.odd != "" || cancelled {
			l.advancing = true // to its outcome, unless the odd state passes
			continue
		}
		topic, _ := l.view.Topic(r.actions[i].Topic)
		unsent := slices.DeleteFunc(slices.Clone(r.topics[i].transfers), func(t Transfer) bool { return s.unsent[t.Partition] == nil })
		may, wait := ready(l.view, topic, unsent)
		l.wait = cmp.Or(l.wait, wait, r.refused(may...))
		l.wave[i] = l.slots.takeAll(slices.DeleteFunc(may, func(t Transfer) bool { return r.refused(t) != "" }))
	}
	return l, nil
}

// noteStanding brings the i-th step up to date, and counts its transfers that are under way.
func (r *rolling) noteStanding(i int, l *look, cancelled bool) {
	step, action, s := &r.steps[i], r.actions[i], &l.standings[i]
	topic, _ := l.view.Topic(action.Topic)
	window := step.Saved.Window
	window.Started = union(window.Started, s.moving)
	window.Arrived = s.arrived
	followLeaders(r.topics[i].transfers, topic)
	for _, t := range r.topics[i].transfers {
		if _, started := slices.BinarySearch(window.Started, t.Partition); !started || slices.Contains(s.arrived, t.Partition) {
			continue
		}
		l.underWay[i] = append(l.underWay[i], t)
		l.slots.add(t)
		stalled := whyStalled(l.view, topic, t)
		l.advancing = l.advancing || stalled == ""
		l.wait = cmp.Or(l.wait, stalled)
		if s.unsent[t.Partition] != nil {
			s.odd = cmp.Or(s.odd, cancelledByOthers(action))
		}
	}
	undecided := resource.IsUndecided(*step)
	if undecided && r.note(i, *s, cancelled, &r.topics[i].oddSince) {
		r.unsaved = true
	}
	// Only others' work is skipped. A step that had failed before stays so, unless its topic is gone.
	othersWork := undecided || topic.ID != action.Expect.Text(change.FieldID)
	if action.Skippable && step.Saved.Outcome == change.StepFailed && othersWork {
		step.Saved.Outcome = change.StepSkipped
		step.Error = s.odd
	}
}

func union[T cmp.Ordered](a, b []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
