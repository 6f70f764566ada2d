package e2e

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

const groupsPath = apitest.Main + "/consumer-groups"

// byPartition holds offsets of one topic.
type byPartition = map[int32]int64

func groupPath(name string) string { return groupsPath + "/" + url.PathEscape(name) }

func describeGroup(c apitest.Client, name string) wire.Group {
	return apitest.Decode[wire.Group](c.Get(groupPath(name)), 200)
}

func listGroups(c apitest.Client, query string) wire.List[wire.Group] {
	return apitest.Decode[wire.List[wire.Group]](c.Get(groupsPath+"?"+query), 200)
}

func groupNames(groups []wire.Group) []string {
	return wire.Each(groups, func(g wire.Group) string { return g.Name })
}

func unknownFields(unknown []wire.Unknown) []string {
	return wire.Each(unknown, func(u wire.Unknown) string { return u.Field })
}

func awaitGroup(t *testing.T, c apitest.Client, name string, holds func(wire.Group) bool) (group wire.Group) {
	t.Helper()
	testenv.Eventually(t, "the expected state of the group "+name, func() bool {
		reply := c.Get(groupPath(name))
		if reply.Status != 200 {
			return false
		}
		group = apitest.Decode[wire.Group](reply, 200)
		return holds(group)
	})
	return group
}

func isReading(g wire.Group) bool {
	return g.State == "Stable" && slices.ContainsFunc(g.Members, func(m wire.Member) bool { return len(m.Assigned) > 0 })
}

// filledTopic creates a topic with this many records in each partition.
func filledTopic(kafka *apitest.Kafka, name string, records ...int) string {
	name = kafka.Prefix + name
	kafka.Create(name, int32(len(records)), 1, nil)
	for partition, n := range records {
		kafka.Produce(name, int32(partition), n)
	}
	return name
}

func kadmOffsets(topic string, offsets byPartition) (all kadm.Offsets) {
	for partition, offset := range offsets {
		all.AddOffset(topic, partition, offset, -1)
	}
	return all
}

// commitAs commits for a group with no members, which is removed when the test ends.
func commitAs(t *testing.T, kafka *apitest.Kafka, group, topic string, offsets byPartition) {
	t.Helper()
	t.Cleanup(func() { _, _ = kafka.Admin.DeleteGroups(context.Background(), group) })
	testenv.Eventually(t, "a commit for "+group, func() bool {
		return kafka.Admin.CommitAllOffsets(t.Context(), group, kadmOffsets(topic, offsets)) == nil
	})
}

func commitsOf(t *testing.T, kafka *apitest.Kafka, group, topic string) byPartition {
	t.Helper()
	fetched, err := kafka.Admin.FetchOffsets(t.Context(), group)
	if err = errors.Join(err, fetched.Error()); err != nil {
		t.Fatal(err)
	}
	offsets := byPartition{}
	for partition, commit := range fetched[topic] {
		offsets[partition] = commit.At
	}
	return offsets
}

func groupIsListed(t *testing.T, kafka *apitest.Kafka, group string) bool {
	t.Helper()
	listed, err := kafka.Admin.ListGroups(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return slices.Contains(listed.Groups(), group)
}

// moveLogStart removes the records before these offsets.
func moveLogStart(t *testing.T, kafka *apitest.Kafka, topic string, offsets byPartition) {
	t.Helper()
	results, err := kafka.Admin.DeleteRecords(t.Context(), kadmOffsets(topic, offsets))
	if err = errors.Join(err, results.Error()); err != nil {
		t.Fatal(err)
	}
}

func orNull[T any](value *T) string {
	if value == nil {
		return "null"
	}
	return fmt.Sprint(*value)
}

func positionLines(g wire.Group) []string {
	return wire.Each(g.Offsets, func(o wire.GroupOffset) string {
		return fmt.Sprintf("%d: at %s in %s..%s, lag %s, skipped %s, ahead %t",
			o.Partition, orNull(o.Committed), orNull(o.StartOffset), orNull(o.EndOffset), orNull(o.Lag), orNull(o.Skipped), o.Ahead)
	})
}
