package storage

import (
	"context"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/connectrecord"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/poll"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// quietTime is just over the workers' usual session.timeout.ms. One that has dropped out of its group comes back within it.
const quietTime = 11 * time.Second

// carryInPlace makes the topic trimmable, writes any winners again at home, trims what was there before,
// and puts the topic's configs back. The step cannot end before they are.
func carryInPlace(ctx context.Context, run resource.Run, steps []change.Step) error {
	a := newAttempt(run, steps)
	if a.step.Saved == nil {
		switch err := a.watchRest(ctx); {
		case resource.IsFailure(err): // nothing was borrowed
			a.step.State = change.StepFailed
			a.step.Error = err.Error()
			return run.Conclude(ctx, []change.Step{a.step}, resource.Result{})
		case err != nil:
			return err
		}
		a.step.Saved = &change.Saved{}
		a.step.Tries = 1
	}
	if resource.IsUndecided(a.step) {
		if err := a.decide(a.rebuild(ctx)); err != nil {
			return err
		}
	}
	if err := a.putBack(ctx); err != nil {
		return err
	}
	result, err := a.noteTrim(ctx)
	if err != nil {
		return err
	}
	return a.conclude(ctx, result)
}

// noteTrim records how far a rebuilt offsets topic was trimmed, so that nobody takes that for the work of retention.
func (a *attempt) noteTrim(ctx context.Context) (result resource.Result, err error) {
	if a.action.Kind != change.RebuildOffsets || a.step.Saved.Outcome != change.StepApplied {
		return result, nil
	}
	topic, _, err := a.run.Readers().Records.Classified(ctx, a.action.Topic)
	if err != nil || topic.ID != a.action.Expect.Text(change.FieldID) {
		return result, err
	}
	topic.Metadata.Trimmed = a.action.Rebuild.Trimmed
	return resource.Result{Metadata: map[string]cluster.Metadata{topic.ID: topic.Metadata}}, nil
}

// watchRest looks for a while, since a worker that is starting or cut off is in no group.
func (a *attempt) watchRest(ctx context.Context) error {
	const looks = 10
	for range looks {
		if err := a.run.Pause(ctx, min(quietTime, a.run.Lease()/2)/looks); err != nil {
			return err
		}
		if err := a.requireRest(ctx, pinnedEnds(a.action)); err != nil {
			return err
		}
	}
	return nil
}

func (a *attempt) rebuild(ctx context.Context) error {
	// The end offsets show a writer only where the step writes no records itself. Otherwise the checksum does.
	unmoved := pinnedEnds(a.action)
	if a.action.Kind == change.RebuildOffsets {
		unmoved = nil
	}
	if err := a.requireRest(ctx, unmoved); err != nil {
		return err
	}
	if err := a.editConfigs(ctx, borrowing(a.action)); err != nil {
		return err
	}
	if a.action.Kind == change.RebuildOffsets {
		var err error
		if unmoved, err = a.rewrite(ctx); err != nil {
			return err
		}
	}
	return a.trim(ctx, unmoved)
}

// rewrite appends each winner at its home, and reads them all back. It returns where the partitions then ended.
func (a *attempt) rewrite(ctx context.Context) (ends map[int32]int64, err error) {
	t, err := a.plannedWinners(ctx)
	if err != nil {
		return nil, err
	}
	if err := a.requireRest(ctx, nil); err != nil {
		return nil, err
	}
	topic := a.topic
	topic.Class.Kind = cluster.ConnectOffsets // as the plan has found it, under this id
	_, err = resource.ReadChunks(ctx, a.run.Readers().Records, topic, nil, func(chunk []cluster.Record) error {
		var winners []cluster.Record
		for _, record := range chunk {
			if c := t.contests[idOf(record.Key)]; c.toAppend() && c.winner.is(record) {
				record.Partition = connectrecord.Home(record.Key, len(topic.Partitions))
				winners = append(winners, record)
			}
		}
		return a.append(ctx, topic, winners)
	})
	if err != nil {
		return nil, err
	}
	return a.readBack(ctx)
}

func (a *attempt) readBack(ctx context.Context) (ends map[int32]int64, err error) {
	facts, err := a.readTopic(ctx)
	if err != nil {
		return nil, err
	}
	t, err := a.plannedWinners(ctx)
	if err != nil {
		return nil, err
	}
	if left := t.count(contest.toAppend); left > 0 {
		return nil, problem.KafkaUnavailable.New("%d of the offsets that were written to %s cannot be read back yet", left, a.action.Topic)
	}
	return endsOf(facts.Logs), nil
}

// plannedWinners fails the step unless the topic's winners are those that were approved.
func (a *attempt) plannedWinners(ctx context.Context) (*tally, error) {
	t, _, err := readTally(ctx, a.run.Readers().Records, a.topic, pinnedEnds(a.action), hasKey)
	if err != nil {
		return nil, err
	}
	if t.strays > 0 || t.checksum() != a.action.Rebuild.Checksum {
		return nil, resource.Failuref("the offsets in %s are no longer those of the plan: something else has written to it, or records have expired", a.action.Topic)
	}
	return t, nil
}

// trim removes the records that were there when the plan was made, and never a later one.
func (a *attempt) trim(ctx context.Context, unmoved map[int32]int64) error {
	cut := cluster.Truncation{Topic: a.action.Topic, Before: pinnedEnds(a.action)}
	var answer error
	// A leader takes up the new policy a moment after it shows it.
	_, err := poll.Until(ctx, resource.SettleTime, func() (answered bool, err error) {
		if err := a.requireRest(ctx, unmoved); err != nil {
			return false, err
		}
		answer, err = a.send(ctx, func(ctx context.Context, to resource.Writers) error {
			return to.Topics.DeleteRecords(ctx, []cluster.Truncation{cut})[cut.Topic]
		})
		refusal := cluster.AsRefusal(answer)
		return refusal == nil || refusal.Code != "POLICY_VIOLATION", err
	})
	if err != nil {
		return err
	}
	return a.explain("trim "+cut.Topic, answer)
}
