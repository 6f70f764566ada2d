package storage

import (
	"context"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/connectrecord"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// shortestSurvey is the least time between the two reads of the end offsets by which a plan sees a writer.
const shortestSurvey = time.Second

// survey works out what a rebuild would keep.
func survey(ctx context.Context, from resource.Readers, topic cluster.Topic) (*resource.Survey, error) {
	logs, err := from.Topics.Offsets(ctx, []cluster.Topic{topic})
	if err != nil {
		return nil, resource.Unreadable(ctx, topic.Name, err)
	}
	longEnough := time.After(shortestSurvey)
	s := &resource.Survey{Ends: endsOf(logs)}
	switch topic.Class.Kind {
	case cluster.ConnectConfigs:
		err = surveyConfigs(ctx, from.Records, topic, s)
	case cluster.ConnectOffsets:
		err = surveyOffsets(ctx, from.Records, topic, s)
	default:
		err = surveyStatuses(ctx, from.Records, topic, s)
	}
	if err != nil {
		return nil, err
	}
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-longEnough:
		return s, nil
	}
}

// hasKey picks the records that a rebuild of offsets can keep. A compacted topic takes none without a key.
func hasKey(record cluster.Record) bool { return record.Key != nil }

func surveyOffsets(ctx context.Context, from resource.RecordReader, topic cluster.Topic, s *resource.Survey) error {
	t, keyless, err := readTally(ctx, from, topic, nil, hasKey)
	if err != nil {
		return err
	}
	s.Rebuild = change.Rebuild{
		Checksum: t.checksum(),
		Kept:     t.count(func(c contest) bool { return c.winner.live() }),
		Split:    t.count(contest.conflicts),
		Away:     t.count(contest.aloneAway),
		InDoubt:  t.count(contest.inDoubt),
		Foreign:  keyless,
	}
	listed := firstConflicts(t)
	if len(listed) == 0 {
		return nil
	}
	_, err = resource.ReadEach(ctx, from, topic, nil, func(record cluster.Record) {
		if hasKey(record) {
			listed.see(record, offsetWords)
		}
	})
	s.Diff = listed.diff()
	s.Rebuild.Doubts = listed.doubts()
	return err
}

func surveyStatuses(ctx context.Context, from resource.RecordReader, topic cluster.Topic, s *resource.Survey) error {
	t, foreign, err := readTally(ctx, from, topic, nil, func(record cluster.Record) bool {
		_, err := connectrecord.ParseStatus(record.Key, nil)
		return err == nil
	})
	if err == nil {
		s.Rebuild = change.Rebuild{Split: t.count(contest.conflicts), Away: t.count(contest.aloneAway), Foreign: foreign}
	}
	return err
}

func surveyConfigs(ctx context.Context, from resource.RecordReader, topic cluster.Topic, s *resource.Survey) error {
	t, _, err := readTally(ctx, from, topic, nil, isCopied)
	if err != nil {
		return err
	}
	listed := firstConflicts(t)
	winners, err := readConfigs(ctx, from, topic, t, listed)
	s.Diff = winners.diff()
	s.Rebuild = change.Rebuild{
		Checksum: winners.checksum(),
		Kept:     len(winners.connectors()),
		Split:    t.count(contest.conflicts),
		InDoubt:  t.count(contest.inDoubt),
		Doubts:   listed.doubts(),
		Unread:   winners.unread(),
	}
	return err
}

// readConfigs fetches the winners of a config topic, and the words for the listed conflicts.
func readConfigs(ctx context.Context, from resource.RecordReader, topic cluster.Topic, t *tally, listed conflicts) (configs, error) {
	winners := configs{}
	_, err := resource.ReadEach(ctx, from, topic, nil, func(record cluster.Record) {
		if !isCopied(record) {
			return
		}
		listed.see(record, configWords)
		if c, seen := t.contests[idOf(record.Key)]; seen && c.winner.is(record) {
			winners.add(record)
		}
	})
	return winners, err
}

// readTally finds the winners among the records that count, and says how many do not.
func readTally(ctx context.Context, from resource.RecordReader, topic cluster.Topic, ends map[int32]int64, counts func(cluster.Record) bool,
) (t *tally, others int, err error) {
	t = newTally(len(topic.Partitions), ends)
	for _, partition := range topic.Partitions {
		one := topic
		one.Partitions = []cluster.Partition{partition}
		_, err := resource.ReadEach(ctx, from, one, nil, func(record cluster.Record) {
			if counts(record) {
				t.add(record)
			} else {
				others++
			}
		})
		if err != nil {
			return nil, 0, err
		}
		t.endPartition()
	}
	return t, others, nil
}
