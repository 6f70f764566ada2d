package move

import (
	"context"
	"slices"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// rolling is one attempt at moves that run in a window. Its moving holds the open steps: those whose topics are locked.
type rolling struct {
	moving
	topics []*rollingTopic // one for each open step
	queue  []*rollingTopic // those that have not begun

	measuredAt time.Time
	refusals   map[int32]refusal // by the broker whose disk a transfer had to wait for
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

// Roll moves the replicas of any number of topics, at most Window partitions at a time for each broker.
// A topic is locked and rechecked when the window has room for it, and concluded as soon as it has arrived.
// All that a successor needs is saved with the open steps, so it can go on from any point.
func Roll(ctx context.Context, run resource.Run, steps []change.Step) error {
	r := &rolling{moving: moving{run: run, brokers: run.Readers().Brokers}, refusals: map[int32]refusal{}, unsaved: true}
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
	if l.hasWave() {
		return true, r.startWave(ctx, l)
	}
	if !l.advancing && l.wait != "" {
		return false, problem.KafkaUnavailable.New("%s. The moves go on once that is mended; to plan them anew, cancel the change", l.wait)
	}
	return false, r.keepUp(ctx, l)
}

func isDecided(step change.Step) bool { return !resource.IsUndecided(step) }
