//go:build bench && linux

package bench

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// bare sends the requests that an answer needs and decodes the replies, and does nothing else. A broker
// serves one request at a time on a connection, so it has several.
type bare struct {
	t       *testing.T
	clients []*kgo.Client
}

func newBare(t *testing.T, brokers []string) *bare {
	b := &bare{t: t}
	for range 7 {
		client, err := kgo.NewClient(kgo.SeedBrokers(brokers...), kgo.RequestTimeoutOverhead(time.Minute), kgo.RecordPartitioner(kgo.ManualPartitioner()))
		must(t, err)
		t.Cleanup(client.Close)
		b.clients = append(b.clients, client)
	}
	return b
}

func send[R kmsg.Response](b *bare, connection int, request kmsg.Request) R {
	response, err := b.clients[connection].SeedBrokers()[0].Request(context.Background(), request)
	if err != nil {
		panic(err) // it may be off the test's goroutine
	}
	return response.(R)
}

func (b *bare) check(code int16) {
	if err := kerr.ErrorForCode(code); err != nil {
		b.t.Error(err)
	}
}

func together(works ...func()) {
	var all sync.WaitGroup
	for _, work := range works {
		all.Go(work)
	}
	all.Wait()
}

// metadata returns those of the topics (nil: all) that exist.
func (b *bare) metadata(names []string) (found []string) {
	request := kmsg.NewPtrMetadataRequest()
	for i := range names {
		request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: &names[i]})
	}
	for _, topic := range send[*kmsg.MetadataResponse](b, 5, request).Topics {
		if topic.ErrorCode == 0 {
			found = append(found, *topic.Topic)
		}
	}
	return found
}

// configs asks for 500 topics a request, on up to four connections.
func (b *bare) configs(names []string) {
	chunks := slices.Collect(slices.Chunk(names, 500))
	var workers []func()
	for connection := range min(4, len(chunks)) {
		workers = append(workers, func() {
			for i := connection; i < len(chunks); i += 4 {
				request := kmsg.NewPtrDescribeConfigsRequest()
				for _, name := range chunks[i] {
					request.Resources = append(request.Resources, kmsg.DescribeConfigsRequestResource{ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: name})
				}
				b.check(send[uncopiedResponse](b, connection, uncopied{request}).Resources[0].ErrorCode)
			}
		})
	}
	together(workers...)
}

// uncopied has its reply decoded as the service does it, with strings that point into the frame.
type uncopied struct{ *kmsg.DescribeConfigsRequest }

func (u uncopied) ResponseKind() kmsg.Response {
	return uncopiedResponse{u.DescribeConfigsRequest.ResponseKind().(*kmsg.DescribeConfigsResponse)}
}

type uncopiedResponse struct{ *kmsg.DescribeConfigsResponse }

func (u uncopiedResponse) ReadFrom(frame []byte) error { return u.UnsafeReadFrom(frame) }

// acls reads all the entries.
func (b *bare) acls() {
	b.check(send[*kmsg.DescribeACLsResponse](b, 6, &kmsg.DescribeACLsRequest{
		ResourceType:        kmsg.ACLResourceTypeAny,
		ResourcePatternType: kmsg.ACLResourcePatternTypeAny,
		Operation:           kmsg.ACLOperationAny,
		PermissionType:      kmsg.ACLPermissionTypeAny,
	}).ErrorCode)
}

// readAll reads what a list of topics needs. That includes the ACLs, since a topic's worst finding may be on them.
func (b *bare) readAll() {
	together(
		b.acls,
		func() {
			names := b.metadata(nil)
			together(func() { b.configs(names) }, func() { b.offsets(5, names, logEnd) })
		},
		func() {
			b.check(send[*kmsg.DescribeLogDirsResponse](b, 4, kmsg.NewPtrDescribeLogDirsRequest()).ErrorCode)
		},
	)
}

// logStable is ours: Kafka is asked for the end, as a read_committed reader.
const logStart, logEnd, logStable = -2, -1, -100

// offsets reports whether both partitions of every topic gave one.
func (b *bare) offsets(connection int, names []string, which int64) bool {
	request := kmsg.NewPtrListOffsetsRequest()
	if which == logStable {
		request.IsolationLevel, which = 1, logEnd
	}
	for _, name := range names {
		request.Topics = append(request.Topics, kmsg.ListOffsetsRequestTopic{Topic: name, Partitions: []kmsg.ListOffsetsRequestTopicPartition{
			{Partition: 0, CurrentLeaderEpoch: -1, Timestamp: which}, {Partition: 1, CurrentLeaderEpoch: -1, Timestamp: which},
		}})
	}
	return !slices.ContainsFunc(send[*kmsg.ListOffsetsResponse](b, connection, request).Topics, func(topic kmsg.ListOffsetsResponseTopic) bool {
		return topic.Partitions[0].ErrorCode != 0 || topic.Partitions[1].ErrorCode != 0
	})
}

func (b *bare) describe(name string) {
	names := []string{name}
	b.configs(b.metadata(names))
	b.offsets(0, names, logStart)
	b.offsets(0, names, logEnd)
	b.offsets(0, names, logStable)
}

// lag reads the groups, their members and their commits, and after the commits both ends and the stable offsets of the logs.
func (b *bare) lag() {
	describe, fetch := kmsg.NewPtrDescribeGroupsRequest(), kmsg.NewPtrOffsetFetchRequest()
	for _, group := range send[*kmsg.ListGroupsResponse](b, 0, kmsg.NewPtrListGroupsRequest()).Groups {
		describe.Groups = append(describe.Groups, group.Group)
		fetch.Groups = append(fetch.Groups, kmsg.OffsetFetchRequestGroup{Group: group.Group, MemberEpoch: -1})
	}
	together(func() { b.check(send[*kmsg.DescribeGroupsResponse](b, 2, describe).Groups[0].ErrorCode) }, func() {
		var names []string
		for _, group := range send[*kmsg.OffsetFetchResponse](b, 0, beforeTopicIDs{fetch}).Groups {
			b.check(group.ErrorCode)
			for _, topic := range group.Topics {
				names = append(names, topic.Topic)
			}
		}
		slices.Sort(names)
		names = b.metadata(slices.Compact(names)) // for the leaders
		together(func() { b.offsets(0, names, logStart) }, func() { b.offsets(1, names, logEnd) }, func() { b.offsets(3, names, logStable) })
	})
}

// beforeTopicIDs keeps OffsetFetch and OffsetCommit to their last version that names topics.
type beforeTopicIDs struct{ kmsg.Request }

func (beforeTopicIDs) MaxVersion() int16 { return 9 }

// create returns when Metadata shows the topics, which is what "applied" means too.
func (b *bare) create(names []string, configsOf func(i int) map[string]string) {
	request := kmsg.NewPtrCreateTopicsRequest()
	for i, name := range names {
		topic := kmsg.CreateTopicsRequestTopic{Topic: name, NumPartitions: 2, ReplicationFactor: 1}
		for key, value := range configsOf(i) {
			topic.Configs = append(topic.Configs, kmsg.CreateTopicsRequestTopicConfig{Name: key, Value: &value})
		}
		request.Topics = append(request.Topics, topic)
	}
	for _, topic := range send[*kmsg.CreateTopicsResponse](b, 0, request).Topics {
		b.check(topic.ErrorCode)
	}
	for last := names[len(names)-1:]; !b.t.Failed() && len(b.metadata(last)) == 0; {
		time.Sleep(time.Millisecond)
	}
}
