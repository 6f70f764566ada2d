package e2e

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

func TestTopicFilters(t *testing.T) {
	s, _, proxy := onSimulated(t, apitest.Options{})
	s.Apply(
		object{"op": "update", "topic": "orders.created", "owner": "shop", "labels": object{"tier": "1", "note": "a=b, c"}},
		object{"op": "update", "topic": "orders.shipped", "owner": "depot", "labels": object{"tier": "2"}},
		create("solo"),
	)
	editPartitions(proxy, "orders.cancelled", func(p *kmsg.MetadataResponseTopicPartition) { p.ISR = []int32{p.Leader} })
	s.Viewer.Topics("fresh=true")
	home := s.Viewer.Topic("solo").PartitionDetails[0].Replicas[0]

	for query, want := range map[string][]string{
		"q=ORDERS.C":                             {"orders.cancelled", "orders.created"},
		"q=%25":                                  nil,
		"owner=shop":                             {"orders.created"},
		"unowned&q=orders":                       {"orders.cancelled"},
		"unowned=false":                          {"orders.created", "orders.shipped"},
		"label=tier":                             {"orders.created", "orders.shipped"},
		"label=tier=2":                           {"orders.shipped"},
		"label=tier&label=note=a%3Db,+c":         {"orders.created"},
		"unhealthy=true":                         {"orders.cancelled"},
		"unhealthy=false&q=orders":               {"orders.created", "orders.shipped"},
		fmt.Sprint("q=solo&broker=", home):       {"solo"},
		fmt.Sprint("q=solo&broker=", (home+1)%3): nil,
	} {
		list := s.Viewer.Topics(query)
		apitest.Equal(t, query, names(list.Items), want)
		apitest.Equal(t, "total of "+query, list.Total, len(want))
	}
	for _, query := range []string{"limit=0", "limit=1001", "sort=age", "broker=one", "unowned=maybe", "cursor=abc", "q=%00", "owner=a&owner=b"} {
		s.Viewer.Get(topics+"?"+query).Problem(400, "bad-request")
	}
}

func editPartitions(proxy *apitest.Proxy, topic string, edit func(*kmsg.MetadataResponseTopicPartition)) {
	proxy.Rewrite(kmsg.Metadata, func(response kmsg.Response) {
		for _, found := range response.(*kmsg.MetadataResponse).Topics {
			for i := range found.Partitions {
				if *found.Topic == topic {
					edit(&found.Partitions[i])
				}
			}
		}
	})
}

func TestAnOfflinePartitionsFiguresAreUnknownNotZero(t *testing.T) {
	s, _, proxy := onSimulated(t, apitest.Options{})
	editPartitions(proxy, "payments.dead-letter", func(p *kmsg.MetadataResponseTopicPartition) { p.Leader, p.ISR = -1, nil })
	topic := s.Viewer.Topic("payments.dead-letter")
	partition := topic.PartitionDetails[0]
	apitest.Equal(t, "offline", topic.Offline, 1)
	apitest.Equal(t, "leader and offsets are null", []bool{partition.Leader == nil, partition.StartOffset == nil, partition.EndOffset == nil}, []bool{true, true, true})
	apitest.Contains(t, fmt.Sprint(topic.Unknown), "end_offset")
}

func TestSortingAndCursors(t *testing.T) {
	s, kafka, _ := onSimulated(t, apitest.Options{})
	all := s.Viewer.Topics("")
	for field, compare := range map[string]func(a, b wire.TopicSummary) int{
		"name":       func(a, b wire.TopicSummary) int { return cmp.Compare(a.Name, b.Name) },
		"size":       func(a, b wire.TopicSummary) int { return cmp.Compare(*a.SizeBytes, *b.SizeBytes) },
		"partitions": func(a, b wire.TopicSummary) int { return cmp.Compare(a.Partitions, b.Partitions) },
	} {
		for sort, sign := range map[string]int{field: 1, "-" + field: -1} {
			paged := apitest.All[wire.TopicSummary](s.Viewer, topics+"?limit=2&sort="+sort)
			if !slices.IsSortedFunc(paged, func(a, b wire.TopicSummary) int { return sign * compare(a, b) }) {
				t.Errorf("sort=%s gave %v", sort, names(paged))
			}
			apitest.Equal(t, "all pages of sort="+sort, slices.Sorted(slices.Values(names(paged))), names(all.Items))
		}
	}

	first := s.Viewer.Topics("limit=3")
	apitest.Equal(t, "total", first.Total, len(all.Items))
	s.Viewer.Get(topics+"?sort=size&cursor="+*first.NextCursor).Problem(400, "bad-request", "cursor")
	s.Viewer.Get("/history?cursor="+*first.NextCursor).Problem(400, "bad-request", "cursor")
	kafka.Delete(first.Items[2].Name)
	apitest.Equal(t, "the rest, once the cursor's topic is gone", names(s.Viewer.Topics("fresh=true&cursor="+*first.NextCursor).Items), names(all.Items[3:]))
}

func TestAListPageCostsKafkaNothingUnlessFresh(t *testing.T) {
	s, kafka, proxy := onSimulated(t, apitest.Options{})
	s.Viewer.Topics("fresh=true")
	kafka.Create("outside", 1, 1, nil)
	// kafka-go's Transport asks for Metadata by itself, now and then, so a few of those say nothing.
	others := func() int { return proxy.Requests() - proxy.Requests(kmsg.Metadata) }
	before, metadataBefore := others(), proxy.Requests(kmsg.Metadata)
	const pages = 30
	for range pages {
		apitest.Equal(t, "in the snapshot", s.Viewer.Topics("q=outside&sort=size").Total, 0)
	}
	apitest.Equal(t, "requests", others()-before, 0)
	if n := proxy.Requests(kmsg.Metadata) - metadataBefore; n >= pages {
		t.Errorf("%d pages made %d Metadata requests", pages, n)
	}
	apitest.Equal(t, "read live", s.Viewer.Topic("outside").Partitions, 1)
	apitest.Equal(t, "with fresh", s.Viewer.Topics("q=outside&fresh=true").Total, 1)
}

func TestTheSnapshotIsRenewedInTheBackground(t *testing.T) {
	s, kafka, _ := onSimulated(t, apitest.Options{Cluster: "refresh: 1s"})
	before := s.Viewer.Topics("")
	kafka.Create("outside", 1, 1, nil)
	testenv.Eventually(t, "the list to show the topic", func() bool { return s.Viewer.Topics("q=outside").Total == 1 })
	if after := s.Viewer.Topics("").AsOf; !after.After(before.AsOf) {
		t.Errorf("as_of went from %s to %s", before.AsOf, after)
	}
}
