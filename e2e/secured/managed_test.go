package secured

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

func simulate(t *testing.T, options ...kfake.Opt) *kfake.Cluster {
	fake := must(kfake.NewCluster(append(options, kfake.NumBrokers(1), kfake.SeedTopics(1, orders))...))(t)
	t.Cleanup(fake.Close)
	return fake
}

// wantOnlySizesLost runs a topic's whole life on a cluster that gives no sizes.
func wantOnlySizesLost(t *testing.T, brokers []string, reason string) *apitest.Service {
	s := apitest.Start(t, apitest.Options{Brokers: brokers})
	s.Viewer.Topics("fresh=true")
	topic := s.Viewer.Topic(orders)
	apitest.Equal(t, "unknown", wire.Each(topic.Unknown, func(u wire.Unknown) string { return u.Field }), []string{"size_bytes", "disk_bytes"})
	apitest.Contains(t, reasons(topic.Unknown), reason)
	s.Apply(object{"op": "create", "topic": "made", "partitions": 1, "replication_factor": 1})
	s.Apply(object{"op": "update", "topic": "made", "partitions": 2, "configs": object{"retention.ms": "1d"}})
	s.Apply(object{"op": "delete", "topic": "made"})
	return s
}

func TestAServiceThatLeavesCallsOut(t *testing.T) {
	t.Parallel()
	versions := kversion.Stable()
	for _, key := range []kmsg.Key{kmsg.DescribeLogDirs, kmsg.DescribeQuorum, kmsg.DescribeCluster, kmsg.ListPartitionReassignments, kmsg.AlterPartitionAssignments} {
		versions.SetMaxKeyVersion(key.Int16(), -1)
	}
	brokers := simulate(t, kfake.MaxVersions(versions)).ListenAddrs()
	s := wantOnlySizesLost(t, brokers, "DescribeLogDirs is not supported")
	summary := apitest.Decode[wire.Cluster](s.Viewer.Get(apitest.Main), http.StatusOK)
	apitest.Equal(t, "reachable, with no quorum", summary.Reachable && summary.Quorum == nil, true)
	apitest.Lacks(t, reasons(summary.Unknown), "Kafka 3.0")

	report := check(t, strings.Join(brokers, ","), "")
	wantSummary(t, report, "0 faults, 0 warnings")
	apitest.Contains(t, report.String(), "sizes and disks will be unknown", "the quorum will be unknown", "replicas cannot be moved", "do not tell whether it has these ACLs: cluster Describe")
}

func TestAServiceThatHangsUpOnACall(t *testing.T) {
	t.Parallel()
	fake := simulate(t)
	fake.ControlKey(kmsg.DescribeLogDirs.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		fake.KeepControl()
		return nil, errors.New("not here"), true
	})
	wantOnlySizesLost(t, fake.ListenAddrs(), "it closed the connection")
}
