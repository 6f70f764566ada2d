package move

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/poll"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// rolling is one attempt at moves that run in a window. Its moving holds the open steps: those whose topics are locked.
type rolling struct {
	moving
	topics []*rollingTopic // one for each open step
	queue  []*rollingTopic // those that have not begun

	measuredAt time.Time
	heldUntil  time.Time // no wave is tried before, since the disks have refused the whole of the last
	unsaved    bool
	passing    bool // the last topics that were asked about had to wait
}

// rollingTopic is what an attempt remembers of one topic's move.
type rollingTopic struct {
	step      change.Step // as it was when the attempt began
	action    change.Action
	transfers []Transfer
	oddSince  time.Time
	// A queued move that had to wait, for this reason, is left alone until notBefore.
	wait      string
	notBefore time.Time
}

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

// Roll moves the replicas of any number of topics, at most Window partitions at a time for each broker.
// A topic is locked and rechecked when the window has room for it, and concluded as soon as it has arrived.
// All that a successor needs is saved with the open steps, so it can go on from any point.
func Roll(ctx context.Context, run resource.Run, steps []change.Step) error {
	r := &rolling{moving: moving{run: run, brokers: run.Readers().Brokers}, unsaved: true}
	for i, action := range run.Actions(steps) {
		topic := &rollingTopic{step: steps[i], action: action, transfers: TransfersOf(action)}
		if topic.step.State == change.StepApplying {
			r.open(topic)
		} else {
			r.queue = append(r.queue, topic)
		}
	}
	const shortest = 10 * time.Millisecond
	for pause := shortest; len(r.topics)+len(r.queue) > 0; pause = min(2*pause, movePoll) {
		acted, err := r.round(ctx)
		if err != nil {
			return err
		}
		if acted {
			pause = shortest
		}
		if err := run.Pause(ctx, pause); err != nil && len(r.topics)+len(r.queue) > 0 {
			return err
		}
	}
	return nil
}

func (r *rolling) open(topic *rollingTopic) {
	r.topics = append(r.topics, topic)
	r.steps = append(r.steps, topic.step)
	r.actions = append(r.actions, topic.action)
}

// round looks at the cluster, and does the first of these that is due: end topics, open topics, start partitions.
// It fails if nothing can go on, so that the change shows what it is waiting for.
func (r *rolling) round(ctx context.Context) (acted bool, err error) {
	cancelled, err := r.run.Cancelled(ctx)
	if err != nil {
		return false, err
	}
	if cancelled {
		r.queue = nil
	}
	l, err := r.look(ctx, cancelled)
	if err != nil {
		return false, err
	}
	if slices.ContainsFunc(r.steps, isDecided) {
		return true, r.endDecided(ctx, l)
	}
	if admitted, err := r.admit(ctx, l); admitted || err != nil {
		return true, err
	}
	if l.hasWave() && time.Now().After(r.heldUntil) {
		if started, err := r.startWave(ctx, l); started || err != nil {
			return true, err
		}
		r.heldUntil = time.Now().Add(measureEvery)
	}
	if l.hasWave() { // it is held back, and what is not sent is not throttled
		l.advancing = true
		clear(l.wave)
	}
	if !l.advancing && l.wait != "" {
		return false, problem.KafkaUnavailable.New("%s. The moves go on once that is mended; to plan them anew, cancel the change", l.wait)
	}
	return false, r.keepUp(ctx, l)
}

func isDecided(step change.Step) bool { return !resource.IsUndecided(step) }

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
		l.wave[i] = l.slots.takeAll(may)
		l.wait = cmp.Or(l.wait, wait)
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

// endDecided concludes the steps that have an outcome. The brokers' rates pass to a step that goes on; the last one puts them back.
func (r *rolling) endDecided(ctx context.Context, l *look) error {
	if _, err := r.measure(ctx, l); err != nil {
		return err
	}
	if heir := slices.IndexFunc(r.steps, resource.IsUndecided); heir >= 0 {
		rates := r.rates()
		for _, step := range r.steps {
			step.Saved.Rates = nil
		}
		r.steps[heir].Saved.Rates = rates
	}
	if err := r.run.Intend(ctx, r.steps...); err != nil {
		return err
	}
	ending := moving{run: r.run, brokers: r.brokers}
	var elections []cluster.Election
	for i := len(r.steps) - 1; i >= 0; i-- {
		if resource.IsUndecided(r.steps[i]) {
			continue
		}
		if election := r.electionOf(i, l); len(election.Partitions) > 0 {
			elections = append(elections, election)
		}
		ending.steps = slices.Insert(ending.steps, 0, r.steps[i])
		ending.actions = slices.Insert(ending.actions, 0, r.actions[i])
		r.steps = slices.Delete(r.steps, i, i+1)
		r.actions = slices.Delete(r.actions, i, i+1)
		r.topics = slices.Delete(r.topics, i, i+1)
	}
	if err := ending.elect(ctx, elections); err != nil {
		return err
	}
	return ending.finish(ctx)
}

// electionOf lists the partitions that have arrived with a new preferred leader. Kafka leaves them with the old one.
func (r *rolling) electionOf(i int, l *look) cluster.Election {
	topic, _ := l.view.Topic(r.actions[i].Topic)
	election := cluster.Election{Topic: topic.Name}
	for _, t := range r.topics[i].transfers {
		p, _ := t.In(topic)
		preferred := t.After[0]
		if slices.Contains(l.standings[i].arrived, t.Partition) && preferred != t.Before[0] && preferred != p.Leader && slices.Contains(p.ISR, preferred) {
			election.Partitions = append(election.Partitions, t.Partition)
		}
	}
	return election
}

// elect does not fail a move whose election does: the replicas are in place, and the audit reports leaders that are not.
func (m *moving) elect(ctx context.Context, elections []cluster.Election) error {
	if len(elections) == 0 {
		return nil
	}
	answers, err := write(ctx, m, func(ctx context.Context, to resource.TopicWriter) map[string]error {
		return to.ElectLeaders(ctx, elections)
	})
	if err != nil {
		return err
	}
	for topic, cause := range answers {
		m.run.Log().Warn("the new preferred leaders of a topic were not elected", "topic", topic, "error", cause)
	}
	_, err = poll.Until(ctx, resource.SettleTime, func() (bool, error) {
		facts, err := m.readTopics(ctx)
		return !slices.ContainsFunc(elections, func(e cluster.Election) bool { return answers[e.Topic] == nil && !isShown(e, facts.View) }), err
	})
	return err
}

func isShown(election cluster.Election, view cluster.View) bool {
	topic, _ := view.Topic(election.Topic)
	return !slices.ContainsFunc(topic.Partitions, func(p cluster.Partition) bool {
		return slices.Contains(election.Partitions, p.ID) && p.Leader != p.Replicas[0]
	})
}
