package move

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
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

// refusal keeps transfers to a broker out of the window until its disk is measured again, so that they take no other's place.
type refusal struct {
	why   string
	until time.Time
}

// refused says why one of the transfers has to wait for a disk, or "" if none has to.
func (r *rolling) refused(transfers ...Transfer) string {
	for _, t := range transfers {
		for _, id := range t.Added {
			if last, found := r.refusals[id]; found && time.Now().Before(last.until) {
				return last.why
			}
		}
	}
	return ""
}

// disks judges one wave against the brokers' disks.
type disks struct {
	measured
	from     resource.LayoutReader
	incoming map[int32]int64            // what the copies under way, and the wave so far, have yet to bring
	held     map[int32]cluster.Holdings // read only for brokers that are short of room
}

// checkDisks takes out of the wave what has to wait for its disk. It fails the steps with a partition
// that would not fit even alone, or whose broker has been cordoned.
func (r *rolling) checkDisks(ctx context.Context, l *look, sizes measured) {
	d := disks{measured: sizes, from: r.run.Readers().Layout, incoming: map[int32]int64{}, held: map[int32]cluster.Holdings{}}
	for i, transfers := range l.underWay {
		for _, t := range transfers {
			size := sizes.of(r.actions[i], t)
			d.expect(t, min(size.Behind, size.Leader.Value))
		}
	}
	for i, wave := range l.wave {
		l.wave[i] = nil
		for _, t := range wave {
			size := sizes.of(r.actions[i], t).Leader
			switch err := d.check(ctx, t, size); {
			case err == nil:
				l.wave[i] = append(l.wave[i], t)
				d.expect(t, size.Value)
			case resource.IsFailure(err):
				resource.Fail(&r.steps[i], r.actions[i].Topic+" cannot be moved as planned: "+err.Error())
			default:
				for _, id := range t.Added {
					r.refusals[id] = refusal{why: err.Error(), until: time.Now().Add(measureEvery)}
				}
			}
		}
	}
}

func (d disks) expect(t Transfer, bytes int64) {
	for _, id := range t.Added {
		d.incoming[id] += bytes
	}
}

// check returns a Failure if the transfer cannot be made, and any other error if it has to wait.
func (d disks) check(ctx context.Context, t Transfer, size cluster.Figure) error {
	for _, id := range t.Added {
		disk, answered := d.Disks[id]
		switch {
		// Where Kafka never tells, the plan has said so, and was approved with an override.
		case (!answered || !size.Known) && d.missing != nil && !resource.WillNotTell(d.missing):
			return fmt.Errorf("the room for a replica on broker %d cannot be read: %w", id, d.missing)
		case disk.Cordoned:
			return resource.Failuref("broker %d has been cordoned", id)
		case !isTight(d.Directories[id], d.incoming[id]+size.Value):
			continue
		}
		if _, read := d.held[id]; !read {
			held, err := d.from.Holdings(ctx, []cluster.Broker{{ID: id}})
			if err != nil {
				return fmt.Errorf("the logs of broker %d cannot be measured: %w", id, err)
			}
			d.held[id] = held[id]
		}
		switch room := leastReserve.room(d.held[id]); {
		case !room.Known:
		case size.Value > room.Value:
			return resource.Failuref("broker %d has only %s, which is too little for %s more", id, Free(d.held[id]), units.FormatBytes(size.Value))
		case d.incoming[id]+size.Value > room.Value:
			return fmt.Errorf("broker %d has no room for more until the copies under way have arrived", id)
		}
	}
	return nil
}
