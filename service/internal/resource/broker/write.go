package broker

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/poll"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// checkDrained scans every topic and every live broker's disks. It writes nothing, so it can be repeated.
func checkDrained(ctx context.Context, run resource.Run, steps []change.Step) error {
	if err := run.Intend(ctx, steps...); err != nil {
		return err
	}
	found := make([]remains, len(steps))
	_, err := poll.Until(ctx, resource.SettleTime, func() (bool, error) {
		facts, err := readAll(ctx, run)
		if err != nil {
			return false, err
		}
		for i, action := range run.Actions(steps) {
			found[i] = scan(facts, action.Ref().BrokerID())
		}
		return !slices.ContainsFunc(found, func(r remains) bool { return r.lingering }), nil
	})
	if err != nil {
		return err
	}
	for i := range steps {
		step := &steps[i]
		step.Error = found[i].left()
		if step.Error != "" {
			step.State = change.StepFailed
			continue
		}
		step.State = change.StepApplied
		step.Saved = &change.Saved{}
		step.Saved.State, _ = json.Marshal(drained{Verdict: found[i].verdict()}) // a text always encodes
	}
	return run.Conclude(ctx, steps, resource.Result{})
}

// readAll fails while a part of the answer is missing that a later try may get.
func readAll(ctx context.Context, run resource.Run) (resource.Facts, error) {
	facts, err := run.Facts(ctx, resource.Needs{Brokers: resource.BrokerNeeds{Layout: true}})
	if err != nil {
		return facts, err
	}
	if gap := cmp.Or(passingGap(facts), facts.Layout.Unknown); gap != nil && !resource.WillNotTell(gap) {
		return facts, problem.KafkaUnavailable.New("the last scan of a drain was answered only in part: %s", gap)
	}
	return facts, run.SameCluster(facts)
}
