package move

import (
	"context"
	"slices"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/text/units"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// measured is the sizes of the open steps' partitions, of which Behind is what the new replicas have yet to copy.
type measured struct {
	cluster.Sizes
	missing error // why some are not there
}

// measure reads the sizes, and notes in each step how many of its bytes are copied. A step with an unknown size keeps its figures.
func (r *rolling) measure(ctx context.Context, l *look) (measured, error) {
	view := cluster.View{Brokers: l.view.Brokers}
	for i, action := range r.actions {
		topic := cluster.Topic{Name: action.Topic}
		for _, t := range r.topics[i].transfers {
			copies := cluster.Partition{ID: t.Partition, Leader: t.From, Replicas: union([]int32{t.From}, t.Added), ISR: []int32{t.From}}
			topic.Partitions = append(topic.Partitions, copies)
		}
		view.Topics = append(view.Topics, topic)
	}
	var sizes measured
	sizes.Sizes, sizes.missing = r.run.Readers().Topics.Sizes(ctx, view)
	r.measuredAt = time.Now()
	for i, step := range r.steps {
		bytes, copied := cluster.Known(0), int64(0)
		for _, t := range r.topics[i].transfers {
			size := sizes.of(r.actions[i], t)
			whole := size.Leader.Value * int64(len(t.Added))
			bytes = bytes.Plus(cluster.Figure{Value: whole, Known: size.Leader.Known})
			if slices.Contains(l.standings[i].arrived, t.Partition) {
				copied += whole
			} else if resource.IsUndecided(step) && slices.Contains(l.standings[i].moving, t.Partition) {
				copied += whole - size.Behind
			}
		}
		if window := step.Saved.Window; bytes.Known {
			window.Bytes = bytes.Value
			window.Copied = copied
		} else if step.Saved.Outcome == change.StepApplied {
			window.Copied = window.Bytes
		}
	}
	return sizes, ctx.Err()
}

func (m measured) of(action change.Action, t Transfer) cluster.Size {
	return m.Partitions[cluster.TopicPartition{Topic: action.Topic, Partition: t.Partition}]
}

// checkDisks takes out of the wave what does not fit beside the copies under way. It fails the steps with a partition
// that would not fit even alone, or whose broker has been cordoned.
func (r *rolling) checkDisks(ctx context.Context, l *look, sizes measured) error {
	incoming := map[int32]int64{}
	for i, transfers := range l.underWay {
		for _, t := range transfers {
			size := sizes.of(r.actions[i], t)
			for _, id := range t.Added {
				incoming[id] += min(size.Behind, size.Leader.Value)
			}
		}
	}
	for i, wave := range l.wave {
		l.wave[i] = nil
		for _, t := range wave {
			size := sizes.of(r.actions[i], t).Leader
			fits, err := r.fits(ctx, t, size, incoming, sizes)
			if resource.IsFailure(err) {
				resource.Fail(&r.steps[i], r.actions[i].Topic+" cannot be moved as planned: "+err.Error())
			} else if err != nil {
				return err
			}
			if !fits {
				continue
			}
			l.wave[i] = append(l.wave[i], t)
			for _, id := range t.Added {
				incoming[id] += size.Value
			}
		}
	}
	return nil
}

func (r *rolling) fits(ctx context.Context, t Transfer, size cluster.Figure, incoming map[int32]int64, sizes measured) (bool, error) {
	for _, id := range t.Added {
		disk, answered := sizes.Disks[id]
		switch {
		// Where Kafka never tells, the plan has said so, and was approved with an override.
		case (!answered || !size.Known) && sizes.missing != nil && !resource.WillNotTell(sizes.missing):
			return false, problem.KafkaUnavailable.New("the room for a replica on broker %d cannot be read: %s", id, sizes.missing)
		case disk.Cordoned:
			return false, resource.Failuref("broker %d has been cordoned", id)
		case !isTight(sizes.Directories[id], incoming[id]+size.Value):
			continue
		}
		all, err := r.run.Readers().Layout.Holdings(ctx, []cluster.Broker{{ID: id}})
		if err != nil {
			return false, problem.KafkaUnavailable.New("the logs of broker %d cannot be measured: %s", id, err)
		}
		switch room := leastReserve.room(all[id]); {
		case !room.Known:
		case size.Value > room.Value:
			return false, resource.Failuref("broker %d has only %s, which is too little for %s more", id, Free(all[id]), units.FormatBytes(size.Value))
		case incoming[id]+size.Value > room.Value:
			return false, nil
		}
	}
	return true, nil
}
