package kafka

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"sync"
	"weak"

	"github.com/segmentio/kafka-go/protocol"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/cluster"
)

type versionRange struct{ oldest, newest int16 }

// spoken lists the requests of this package and the versions that it is written for. Newer
// versions can drop fields, so each is capped; a request that is not listed cannot be sent.
var spoken = map[kmsg.Key]versionRange{
	kmsg.ApiVersions:                {0, 0},
	kmsg.SASLHandshake:              {1, 1},
	kmsg.SASLAuthenticate:           {1, 2},   // 1 tells when the session ends
	kmsg.Metadata:                   {10, 12}, // 10 has topic ids
	kmsg.DescribeConfigs:            {1, 4},
	kmsg.DescribeLogDirs:            {1, 4}, // 4 has capacities
	kmsg.ListOffsets:                {2, 7},
	kmsg.ListPartitionReassignments: {0, 0},
	kmsg.CreateTopics:               {5, 7}, // 5 answers with the effective configs
	kmsg.CreatePartitions:           {2, 3},
	kmsg.IncrementalAlterConfigs:    {1, 1},
	kmsg.DeleteTopics:               {6, 6},   // 6 deletes by id
	kmsg.Fetch:                      {10, 10}, // 10 has zstd; 11 may send the reader to a follower
	kmsg.DescribeCluster:            {0, 0},
	kmsg.DescribeQuorum:             {0, 1},
	kmsg.FindCoordinator:            {4, 4}, // 4 takes many groups
	kmsg.ListGroups:                 {4, 5}, // 4 has states, 5 types
	kmsg.DescribeGroups:             {5, 5},
	kmsg.ConsumerGroupDescribe:      {0, 1},
	kmsg.StreamsGroupDescribe:       {0, 0},
	kmsg.ShareGroupDescribe:         {1, 1},
	kmsg.OffsetFetch:                {8, 9}, // 8 takes many groups; 10 drops topic names
	kmsg.DescribeShareGroupOffsets:  {0, 1},
	kmsg.OffsetCommit:               {8, 9}, // 10 drops topic names
	kmsg.DeleteGroups:               {2, 2},
	kmsg.DeleteRecords:              {2, 2},
	kmsg.AlterPartitionAssignments:  {0, 0},
}

// link is what is known of one connection. Only the connection's current user touches it.
type link struct {
	// offered is asked for again because kafka-go's own copy is cut down to what kafka-go implements.
	offered     map[kmsg.Key]versionRange
	verified    bool // the broker is of the expected cluster
	correlation int32
}

// links maps weak.Pointer[protocol.Conn] to *link; the Transport has no place for such state.
var links sync.Map

func newLink() *link { return &link{offered: map[kmsg.Key]versionRange{kmsg.ApiVersions: {0, 0}}} }

func linkOf(conn *protocol.Conn) (l *link, reused bool) {
	key := weak.Make(conn)
	if known, ok := links.Load(key); ok {
		l, reused = known.(*link)
		return l, reused
	}
	l = newLink()
	links.Store(key, l)
	runtime.AddCleanup(conn, func(key weak.Pointer[protocol.Conn]) { links.Delete(key) }, key)
	return l, false
}

// greet learns the broker's versions and checks its cluster. Checking each connection means that
// no request reaches another cluster that has taken over an address.
func (l *link) greet(ctx context.Context, conn io.ReadWriter, clusterID string) error {
	versions, err := as[*kmsg.ApiVersionsResponse](l.exchange(ctx, conn, read(kmsg.NewPtrApiVersionsRequest()), nil))
	if err != nil {
		return err
	}
	if err := errorFor(versions.ErrorCode, nil); err != nil {
		return err
	}
	for _, api := range versions.ApiKeys {
		l.offered[kmsg.Key(api.ApiKey)] = versionRange{api.MinVersion, api.MaxVersion}
	}
	if clusterID == "" || l.verified {
		return nil
	}
	metadata, err := as[*kmsg.MetadataResponse](l.exchange(ctx, conn, read(metadataRequest([]string{})), nil))
	if err != nil {
		return err
	}
	if found := orEmpty(metadata.ClusterID); found != clusterID {
		return fmt.Errorf("%w: its id is %q, not %q; correct the brokers or cluster_id", cluster.ErrWrongCluster, found, clusterID)
	}
	l.verified = true
	return nil
}

// exchange sends a request and reads its reply. commit, if given, has the last word on sending.
func (l *link) exchange(ctx context.Context, conn io.ReadWriter, c *call, commit func() bool) (kmsg.Response, error) {
	version, err := l.version(kmsg.Key(c.request.Key()))
	if err != nil {
		return nil, err
	}
	l.correlation++
	frame, response := c.encode(ctx, version, l.correlation)
	if ended(ctx) { // by the clock: a process that wakes from a freeze can run before the context's timer
		return nil, ctx.Err()
	}
	if commit != nil && !commit() {
		return nil, context.Canceled
	}
	if _, err := conn.Write(frame); err != nil {
		return nil, err
	}
	return response, readFrame(conn, l.correlation, response)
}

func (l *link) version(key kmsg.Key) (int16, error) {
	ours, listed := spoken[key]
	theirs, offered := l.offered[key]
	version := min(ours.newest, theirs.newest)
	if _, broker := l.offered[kmsg.Metadata]; broker && !offered { // managed services leave calls out
		return 0, fmt.Errorf("%s is %w", key.Name(), cluster.ErrUnsupported)
	}
	if !listed || !offered || version < max(ours.oldest, theirs.oldest) {
		return 0, fmt.Errorf("%s v%d to v%d is %w; use Kafka 3.0 or later, at a broker's port and not a controller's",
			key.Name(), ours.oldest, ours.newest, cluster.ErrUnsupported)
	}
	return version, nil
}

// as gives a response the type that belongs to its request.
func as[R kmsg.Response](response kmsg.Response, err error) (R, error) {
	typed, ok := response.(R)
	if err == nil && !ok {
		err = fmt.Errorf("%w: it is a %T", errBadFrame, response)
	}
	return typed, err
}

func orEmpty(s *string) string {
	if s == nil {
		return ""
	}
	return *s
}
