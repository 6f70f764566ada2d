package e2e

import (
	"fmt"
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

const brokerList = apitest.Main + "/brokers"

func listBrokers(c apitest.Client, query string) wire.List[wire.BrokerState] {
	return apitest.Decode[wire.List[wire.BrokerState]](c.Get(brokerList+"?"+query), 200)
}

// awaitBrokerState reads Kafka afresh until the broker is listed in this state.
func awaitBrokerState(t *testing.T, c apitest.Client, id int32, state string) (broker wire.BrokerState) {
	t.Helper()
	testenv.Eventually(t, fmt.Sprintf("broker %d to be %s", id, state), func() bool {
		for _, broker = range listBrokers(c, "fresh").Items {
			if broker.ID == id && broker.State == state {
				return true
			}
		}
		return false
	})
	return broker
}

// hideBroker makes the replies look as they do before Kafka 4.0 while a broker is down: only replica lists name it.
func hideBroker(proxy *apitest.Proxy, id int32) {
	proxy.Rewrite(kmsg.Metadata, func(r kmsg.Response) {
		reply := r.(*kmsg.MetadataResponse)
		reply.Brokers = slices.DeleteFunc(reply.Brokers, func(b kmsg.MetadataResponseBroker) bool { return b.NodeID == id })
		for _, topic := range reply.Topics {
			for i := range topic.Partitions {
				p := &topic.Partitions[i]
				p.ISR = slices.DeleteFunc(p.ISR, func(replica int32) bool { return replica == id })
				if p.Leader == id {
					p.Leader = append(p.ISR, -1)[0]
				}
			}
		}
	})
}

func TestBrokersCountOnlyWhatTheCallerMaySee(t *testing.T) {
	s, _, _ := onSimulated(t, apitest.Options{})
	for name, c := range map[string]apitest.Client{"a viewer": s.Viewer, "a scoped admin": s.Scoped} {
		var want, got [4]int64
		for _, topic := range c.Topics("").Items {
			partitions := int64(topic.Partitions)
			want = [4]int64{want[0] + partitions, want[1] + partitions, want[2] + partitions*int64(topic.ReplicationFactor), want[3] + *topic.DiskBytes}
		}
		for _, b := range apitest.All[wire.BrokerState](c, brokerList+"?limit=2") {
			got = [4]int64{got[0] + int64(b.Leaders), got[1] + int64(b.PreferredLeaders), got[2] + int64(b.Replicas), got[3] + *b.SizeBytes}
		}
		apitest.Equal(t, "leaders, preferred leaders, replicas and bytes for "+name, got, want)
	}
	all := listBrokers(s.Viewer, "")
	apitest.Equal(t, "the total, and what is unknown", []any{all.Total, len(all.Unknown)}, []any{3, 0})
	apitest.Equal(t, "the scope hides replicas", listBrokers(s.Scoped, "").Items[0].Replicas < all.Items[0].Replicas, true)
	apitest.Contains(t, s.Viewer.Get(brokerList+"?format=text").Want(200).Body, "##########", "###....... 25% of 100", "3 of 3 brokers")
	s.Viewer.Get(brokerList+"?cursor=nonsense").Problem(400, "bad-request", "cursor")

	// The counts follow a change without a new read of the cluster.
	s.Apply(object{"op": "create", "topic": "counted", "partitions": 4, "replication_factor": 3})
	after := listBrokers(s.Viewer, "")
	apitest.Equal(t, "after a create", []any{after.AsOf, after.Items[0].Replicas, after.Items[0].SizeBytes}, []any{all.AsOf, all.Items[0].Replicas + 4, all.Items[0].SizeBytes})
	s.Apply(set("counted", "retention.ms", "30d"))
	apitest.Equal(t, "after an edit", listBrokers(s.Viewer, "").Items, after.Items)
}

func TestFiguresOfBrokersThatCannotBeReadAreUnknown(t *testing.T) {
	s, _, proxy := onSimulated(t, apitest.Options{})
	proxy.Rewrite(kmsg.DescribeLogDirs, func(r kmsg.Response) {
		reply := r.(*kmsg.DescribeLogDirsResponse)
		reply.Dirs = append(reply.Dirs, kmsg.DescribeLogDirsResponseDir{Dir: "/z", ErrorCode: kerr.KafkaStorageError.Code, TotalBytes: -1, UsableBytes: -1})
	})
	list := listBrokers(s.Viewer, "fresh")
	apitest.Equal(t, "the size with a failed directory", list.Items[0].SizeBytes, nil)
	apitest.Equal(t, "that directory", list.Items[0].Directories[1], wire.Directory{Path: "/z", State: "failed"})
	apitest.Equal(t, "unknown", unknownFields(list.Unknown), []string{"size_bytes", "directories"})
	apitest.Contains(t, s.Viewer.Get(brokerList+"?format=text").Body, "DIRECTORY", "failed")

	proxy.Rewrite(kmsg.DescribeLogDirs, func(r kmsg.Response) {
		r.(*kmsg.DescribeLogDirsResponse).ErrorCode = kerr.ClusterAuthorizationFailed.Code
	})
	list = listBrokers(s.Viewer, "fresh")
	b := list.Items[0]
	apitest.Equal(t, "anything is known of the disks", b.SizeBytes != nil || b.Disk.TotalBytes != nil || b.Directories != nil, false)
	apitest.Equal(t, "unknown", unknownFields(list.Unknown), []string{"size_bytes", "disk", "directories", "state"})
	apitest.Contains(t, s.Viewer.Get(findingsPath).Body, "disk-filling, disks-uneven")
}

func TestABrokerThatOnlyReplicaListsNameStaysListed(t *testing.T) {
	skipSlowIfShort(t)
	s, _, proxy := onSimulated(t, apitest.Options{})
	before := listBrokers(s.Viewer, "").Items[2]
	openSQLSession(t, s.Options.Database).await("the brokers to be remembered", "(SELECT count(*) = 3 FROM known_brokers)")
	s.Stop()
	hideBroker(proxy, before.ID)

	successor := s.Replica()
	want := wire.BrokerState{
		ID:               before.ID,
		Host:             before.Host,
		Port:             before.Port,
		Rack:             before.Rack,
		State:            "down",
		PreferredLeaders: before.PreferredLeaders,
		Replicas:         before.Replicas,
		OutOfSync:        before.Replicas,
	}
	apitest.Equal(t, "after a restart of the service", listBrokers(successor.Viewer, "").Items[2], want)
	apitest.Equal(t, "the cluster's live brokers", len(apitest.Decode[wire.Cluster](successor.Viewer.Get(apitest.Main), 200).Brokers), 2)
	down := successor.Viewer.Findings("code=broker-down")[0]
	apitest.Equal(t, "the finding's resource", *down.Resource, wire.Resource{Type: "broker", Name: fmt.Sprint(before.ID)})
	apitest.Equal(t, "a fix, with three replicas on two brokers", len(down.Fix), 0)

	testenv.Eventually(t, "the finding's event", func() bool {
		return slices.ContainsFunc(successor.Viewer.History("type=finding.opened"), func(e wire.Event) bool { return e.Finding.Code == "broker-down" })
	})
	apitest.Lacks(t, successor.Scoped.Get(findingsPath).Body+successor.Scoped.Get("/history").Body, "broker-down", "orders.")

	stranger := listBrokers(apitest.Start(t, apitest.Options{Brokers: proxy.Brokers}).Viewer, "")
	want.Host, want.Port, want.Rack = nil, nil, nil
	apitest.Equal(t, "to a service that never saw it", stranger.Items[2], want)
	apitest.Equal(t, "unknown", unknownFields(stranger.Unknown), []string{"size_bytes", "disk", "directories", "host", "port", "rack"})
}

func TestAFillingDiskIsAnnouncedOnceAsItsFiguresDrift(t *testing.T) {
	s, _, proxy := onSimulated(t, apitest.Options{})
	fill := func(s *apitest.Service, percent int64) []string {
		proxy.Rewrite(kmsg.DescribeLogDirs, func(r kmsg.Response) {
			dir := &r.(*kmsg.DescribeLogDirsResponse).Dirs[0]
			dir.TotalBytes = 1 << 30
			dir.UsableBytes = dir.TotalBytes / 100 * (100 - percent)
		})
		return slices.Compact(briefly(s.Viewer.Findings("fresh&code=disk-filling")))
	}
	events := func(s *apitest.Service, n int) (types []string) {
		testenv.Eventually(t, "the events", func() bool {
			types = nil
			for _, e := range s.Viewer.History("after=0&type=finding.*") {
				if e.Finding.Code == "disk-filling" && e.Resource.Name == "0" {
					types = append(types, e.Type)
				}
			}
			return len(types) >= n
		})
		return types
	}
	warning := []string{"disk-filling warning"}
	apitest.Equal(t, "at 83%", fill(s, 83), nil)
	apitest.Equal(t, "at 86%", fill(s, 86), warning)
	events(s, 1)
	apitest.Equal(t, "back at 83%", fill(s, 83), warning)
	s.Stop()
	successor := s.Replica()
	apitest.Equal(t, "at 83% after a restart", fill(successor, 83), warning)
	apitest.Equal(t, "at 79%", fill(successor, 79), nil)
	apitest.Equal(t, "events", events(successor, 2), []string{"finding.opened", "finding.resolved"})
}
