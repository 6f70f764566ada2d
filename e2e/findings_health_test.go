package e2e

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/app/demo"
	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

func TestAnOfflinePartitionSaysWhoIsAffected(t *testing.T) {
	s, _, proxy := onStory(t, apitest.Options{})
	proxy.Rewrite(kmsg.Metadata, func(r kmsg.Response) {
		for _, topic := range r.(*kmsg.MetadataResponse).Topics {
			if *topic.Topic == demo.Changelog {
				topic.Partitions[0].Leader, topic.Partitions[0].ErrorCode = -1, kerr.LeaderNotAvailable.Code
			}
		}
	})
	finding := s.Viewer.AwaitFinding("partitions-offline", demo.Changelog)
	apitest.Equal(t, "severity", finding.Severity, "critical")
	apitest.Contains(t, finding.Message, "1 of 6 partitions", demo.StreamsApplication)
}

func TestACleanerThatIsOffIsAFindingOfTheWholeCluster(t *testing.T) {
	s, _, proxy := onStory(t, apitest.Options{})
	proxy.Rewrite(kmsg.DescribeConfigs, func(r kmsg.Response) {
		if resources := r.(*kmsg.DescribeConfigsResponse).Resources; resources[0].ResourceType == kmsg.ConfigResourceTypeBroker {
			resources[0].Configs = []kmsg.DescribeConfigsResponseResourceConfig{{Name: "log.cleaner.enable", Value: new("false")}}
		}
	})
	apitest.Equal(t, "findings", briefly(s.Viewer.Findings("fresh&code=log-cleaner-off")), []string{"log-cleaner-off error"})
	var event wire.Event
	testenv.Eventually(t, "the finding's event", func() bool {
		for _, event = range s.Viewer.History("type=finding.opened") {
			if event.Finding.Code == "log-cleaner-off" {
				return true
			}
		}
		return false
	})
	apitest.Equal(t, "the event's topic", event.Topic, nil)
	apitest.Lacks(t, s.Scoped.Get(findingsPath).Body+s.Scoped.Get("/history").Body, "log-cleaner-off")
}

func TestReplicationIsJudgedByWhatTheClusterAllows(t *testing.T) {
	s, kafka, _ := onReal(t, apitest.Options{})
	for replicas, want := range map[int16]string{1: "error", 2: "warning"} {
		name := kafka.Prefix + want + "-connect-status"
		kafka.Create(name, 1, replicas, configs{"cleanup.policy": "compact", "min.insync.replicas": "1"})
		finding := s.Viewer.AwaitFinding("replication-low", name)
		apitest.Equal(t, "severity", finding.Severity, want)
		apitest.Contains(t, finding.Message, "3 brokers")
	}
}

func TestLaggingCompactionIsNotResolvedByUnknownSizes(t *testing.T) {
	s, kafka, proxy := onStory(t, apitest.Options{})
	editDirs := func(edit func(*kmsg.DescribeLogDirsResponseDir)) {
		proxy.Rewrite(kmsg.DescribeLogDirs, func(r kmsg.Response) {
			for i := range r.(*kmsg.DescribeLogDirsResponse).Dirs {
				edit(&r.(*kmsg.DescribeLogDirsResponse).Dirs[i])
			}
		})
	}
	editDirs(func(dir *kmsg.DescribeLogDirsResponseDir) {
		for _, topic := range dir.Topics {
			for i, p := range topic.Partitions {
				if p.Partition == 0 {
					topic.Partitions[i].Size = 40 << 30
				}
			}
		}
	})
	apitest.Contains(t, s.Viewer.AwaitFinding("compaction-lagging", demo.ConnectStatus).Remedy, "segment.bytes", "min.cleanable.dirty.ratio")
	apitest.Equal(t, "findings on a large changelog", briefly(s.Viewer.Findings("topic="+demo.Changelog)), nil)
	awaitEvents(t, s, demo.ConnectStatus, "finding.opened", 1)

	editDirs(func(dir *kmsg.DescribeLogDirsResponseDir) {
		dir.ErrorCode, dir.Topics = kerr.KafkaStorageError.Code, nil
	})
	kafka.Set(demo.Changelog, "cleanup.policy", "delete") // its event shows that a snapshot without sizes was observed
	awaitEvents(t, s, demo.Changelog, "finding.opened", 1)
	apitest.Equal(t, "events", findingEvents(s, demo.ConnectStatus), []string{"opened compaction-lagging"})

	proxy.Rewrite(kmsg.DescribeLogDirs, nil)
	awaitEvents(t, s, demo.ConnectStatus, "finding.resolved", 1)
}
