package kafka

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

const deadGroup = "Dead"

// groupTypes is the order in which a group of unknown type is looked for: each type's request denies
// the others' groups. A live classic group can become a consumer group meanwhile, so that is asked twice.
var groupTypes = []string{cluster.ConsumerGroup, cluster.ClassicGroup, cluster.StreamsGroup, cluster.ShareGroup, cluster.ConsumerGroup}

// inquiry is a group while it is being described. One goroutine has it at a time.
type inquiry struct {
	cluster.Group
	candidates []string // the types that it may still have, the next to try first
	err        error    // of the last request about it
}

// DescribeGroups describes listed groups, in the order given. One that has since been removed is Dead.
// Described says that the members were read; Unknown, why they or the offsets were not.
func (c *Client) DescribeGroups(ctx context.Context, groups []cluster.Group) []cluster.Group {
	inquiries := make([]*inquiry, len(groups))
	for i, g := range groups {
		listed := cluster.Group{Name: g.Name, Type: g.Type, State: g.State, ProtocolType: g.ProtocolType, Coordinator: g.Coordinator}
		inquiries[i] = &inquiry{Group: listed, candidates: append([]string{cmp.Or(g.Type, groupTypes[0])}, groupTypes...)}
	}
	c.inquire(ctx, inquiries)
	described := make([]cluster.Group, len(groups))
	for i, q := range inquiries {
		described[i] = q.result()
	}
	return described
}

// Groups looks groups up and describes them, sorted by name. One that does not exist is left out.
// So is one of which that cannot be told, and then the error says why.
func (c *Client) Groups(ctx context.Context, names []string) ([]cluster.Group, error) {
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	names = slices.DeleteFunc(names, func(name string) bool { return len(name) > math.MaxInt16 || !utf8.ValidString(name) })
	if len(names) == 0 {
		return nil, nil
	}
	inquiries, err := c.inquiriesAbout(ctx, names)
	var missing causes
	missing.add(err)
	c.inquire(ctx, inquiries)
	var groups []cluster.Group
	for _, q := range inquiries {
		if !q.Described {
			missing.add(q.err)
		} else if q.State != deadGroup {
			groups = append(groups, q.result())
		}
	}
	return groups, missing.err()
}

// inquiriesAbout finds the coordinators of those of the sorted names that may be groups.
func (c *Client) inquiriesAbout(ctx context.Context, names []string) ([]*inquiry, error) {
	view, err := c.Metadata(ctx, AnyBroker, []string{offsetsTopic})
	if err != nil {
		return nil, err
	}
	var inquiries []*inquiry
	if len(view.Topics)+len(view.Unreadable) > 0 {
		for _, name := range names {
			inquiries = append(inquiries, &inquiry{Group: cluster.Group{Name: name, Coordinator: cluster.NoLeader}, candidates: groupTypes})
		}
		c.findCoordinators(ctx, inquiries)
		return inquiries, nil
	}
	// Asking for a coordinator would create the offsets topic, and a read must change nothing.
	listed, err := c.ListGroups(ctx, view.Brokers)
	for _, g := range listed {
		if _, wanted := slices.BinarySearch(names, g.Name); wanted {
			inquiries = append(inquiries, &inquiry{Group: g, candidates: append([]string{g.Type}, groupTypes...)})
		}
	}
	if len(inquiries) == len(names) {
		return inquiries, nil
	}
	return inquiries, err
}

// inquire reads members and then offsets, and follows groups whose coordinator has changed.
func (c *Client) inquire(ctx context.Context, pending []*inquiry) {
	retry := newPatience(ctx, c.timing.settle)
	for first := true; ; first = false {
		ready := slices.DeleteFunc(slices.Clone(pending), func(q *inquiry) bool { return q.err != nil })
		batches := batchesBy(ready, groupsPerRequest, func(q *inquiry) int32 { return q.Coordinator })
		sideBySide(batches, func(_ int, batch []*inquiry) {
			c.readMembers(ctx, batch)
			c.readCommits(ctx, batch)
		})
		pending = slices.DeleteFunc(slices.Clone(pending), func(q *inquiry) bool { return !mayHaveMoved(q.err) })
		// Finding out that a broker is down can outlast the patience, so the first lookup does not need any.
		if len(pending) == 0 || ctx.Err() != nil || !first && !retry.wait(ctx, 0) {
			return
		}
		pending = c.findCoordinators(ctx, pending)
	}
}

// readMembers asks one coordinator about its groups, type by type, until each is found or has failed.
func (c *Client) readMembers(ctx context.Context, batch []*inquiry) {
	for {
		open := slices.DeleteFunc(slices.Clone(batch), func(q *inquiry) bool { return q.Described || q.err != nil })
		if len(open) == 0 {
			return
		}
		byType := batchesBy(open, len(open), func(q *inquiry) string { return q.candidates[0] })
		sideBySide(byType, func(_ int, alike []*inquiry) {
			answers, err := c.describeAs(ctx, alike[0].candidates[0], alike[0].Coordinator, namesOf(alike))
			for _, q := range alike {
				answer, answered := answers[q.Name]
				if !answered {
					answer.err = cmp.Or(err, errNoAnswer)
				}
				q.take(answer)
			}
		})
	}
}

func (q *inquiry) take(answer description) {
	asked := q.candidates[0]
	// Brokers that lack a type have no group of it, unless they listed this one as such.
	lacking := isAny(answer.err, cluster.ErrUnsupported, kerr.UnsupportedVersion) && asked != q.Type && asked != cluster.ClassicGroup
	switch {
	case lacking || isAny(answer.err, kerr.GroupIDNotFound, kerr.InvalidGroupID) || answer.err == nil && answer.State == deadGroup:
		if q.candidates = q.candidates[1:]; len(q.candidates) == 0 {
			q.State, q.Described = deadGroup, true
		}
	case answer.err != nil:
		q.err = answer.err
	default:
		answer.Name, answer.Type, answer.Coordinator, answer.Described = q.Name, asked, q.Coordinator, true
		q.Group = answer.Group
	}
}

// result puts the group in order, and adds to its topics those that are assigned or committed.
func (q *inquiry) result() cluster.Group {
	g := q.Group
	if q.err != nil {
		g.Unknown = q.err.Error()
	}
	slices.SortFunc(g.Members, func(a, b cluster.Member) int { return cmp.Compare(a.ID, b.ID) })
	for _, m := range g.Members {
		slices.SortFunc(m.Assigned, func(a, b cluster.TopicPartition) int {
			return cmp.Or(cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.Partition, b.Partition))
		})
		for _, p := range m.Assigned {
			g.Topics = append(g.Topics, p.Topic)
		}
	}
	if len(g.Members) > 0 {
		g.Topics = legalNames(g.Topics)
		g.Subscribed = slices.Clone(g.Topics)
	}
	for p := range g.Committed {
		g.Topics = append(g.Topics, p.Topic)
	}
	g.Topics = slices.Clone(legalNames(g.Topics)) // the copy lets go of the room for one name a partition
	return g
}

func namesOf(inquiries []*inquiry) []string {
	names := make([]string, len(inquiries))
	for i, q := range inquiries {
		names[i] = q.Name
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// mayHaveMoved reports whether another broker, or the same one a moment later, may answer.
func mayHaveMoved(err error) bool {
	_, coded := errors.AsType[*codeError](err)
	return kerr.IsRetriable(err) || err != nil && !coded && !isAny(err, cluster.ErrUnsupported, errNoAnswer)
}
