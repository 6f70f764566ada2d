package storage

import (
	"context"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// recordsAtOnce keeps each write of configs well inside its deadline.
const recordsAtOnce = 500

// carryCopy fills the new config topic. Only once all of it has been read back is it recorded as the
// original's replacement, by which every replica follows the move.
func carryCopy(ctx context.Context, run resource.Run, steps []change.Step) error {
	a := newAttempt(run, steps)
	if a.step.Saved == nil {
		a.step.Saved = &change.Saved{}
		a.step.Tries = 1
	}
	to, err := a.copyConfigs(ctx)
	if err := a.decide(err); err != nil {
		return err
	}
	var result resource.Result
	if a.step.Saved.Outcome == change.StepApplied {
		to.Metadata.Replaces = a.action.Topic
		result.Metadata = map[string]cluster.Metadata{to.ID: to.Metadata}
	}
	return a.conclude(ctx, result)
}

func (a *attempt) copyConfigs(ctx context.Context) (to cluster.Topic, err error) {
	ends := pinnedEnds(a.action)
	if err := a.requireRest(ctx, ends); err != nil {
		return to, err
	}
	earlier, err := a.run.Readers().Workers.ReplacedBy(ctx, a.action.Topic)
	if err != nil {
		return to, err
	}
	if earlier != "" {
		return to, resource.Failure(alreadyCopied(a.action.Topic, earlier))
	}
	wanted, err := a.plannedConfigs(ctx)
	if err != nil {
		return to, err
	}
	to, missing, err := a.readCopy(ctx, wanted)
	if err != nil {
		return to, err
	}
	for records := range slices.Chunk(missing, recordsAtOnce) {
		if err := a.append(ctx, to, records); err != nil {
			return to, err
		}
	}
	if to, missing, err = a.readCopy(ctx, wanted); err != nil {
		return to, err
	}
	if len(missing) > 0 {
		return to, problem.KafkaUnavailable.New("%d of the records that were written to %s cannot be read back yet", len(missing), to.Name)
	}
	return to, a.requireRest(ctx, ends)
}

// plannedConfigs fails the step unless the records to copy are those that were approved.
func (a *attempt) plannedConfigs(ctx context.Context) ([]cluster.Record, error) {
	from := a.run.Readers().Records
	t, _, err := readTally(ctx, from, a.topic, nil, isCopied)
	if err != nil {
		return nil, err
	}
	winners, err := readConfigs(ctx, from, a.topic, t, nil)
	if err != nil {
		return nil, err
	}
	if winners.checksum() != a.action.Rebuild.Checksum {
		return nil, resource.Failuref("the configs in %s are no longer those of the plan: records have expired", a.action.Topic)
	}
	return winners.records(), nil
}

// readCopy reads the new topic, and returns the records that it still lacks.
func (a *attempt) readCopy(ctx context.Context, wanted []cluster.Record) (to cluster.Topic, missing []cluster.Record, err error) {
	from, name := a.run.Readers().Records, a.action.Rebuild.To
	to, _, err = from.Classified(ctx, name)
	if err != nil {
		return to, nil, err
	}
	// What is recorded goes by the topic's id, so a topic that somebody else has made under this name has nothing.
	if to.Metadata.Kind != cluster.ConnectConfigs || len(to.Partitions) != 1 {
		return to, nil, resource.Failure(name + " was deleted or grown after this change created it")
	}
	var have []cluster.Record
	if _, err := resource.ReadEach(ctx, from, to, nil, func(record cluster.Record) { have = append(have, record) }); err != nil {
		return to, nil, err
	}
	missing, ok := notYetCopied(wanted, have)
	if !ok {
		return to, nil, resource.Failure("something else has written to " + name)
	}
	return to, missing, nil
}
