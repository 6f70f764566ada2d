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

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// link is what is known of one connection. Only the connection's current user touches it.
type link struct {
	// offered is asked for again because kafka-go's own copy is cut down to what kafka-go implements.
	offered     offer
	verified    bool // the broker is of the expected cluster
	correlation int32
}

// links maps weak.Pointer[protocol.Conn] to *link; the Transport has no place for such state.
var links sync.Map

func linkOf(conn *protocol.Conn) (l *link, reused bool) {
	key := weak.Make(conn)
	if known, ok := links.Load(key); ok {
		l, reused = known.(*link)
		return l, reused
	}
	l = new(link)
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
	l.offered = make(offer, len(versions.ApiKeys))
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
	version, err := l.offered.version(kmsg.Key(c.request.Key()))
	if err != nil {
		return nil, err
	}
	if err := l.offered.checkValidation(c.request); err != nil {
		return nil, err
	}
	l.correlation++
	response, err := l.send(ctx, conn, c, version, commit)
	if err != nil {
		return nil, err
	}
	return response, readFrame(conn, l.correlation, response)
}

// send writes a request, and returns the empty response to read its reply into.
func (l *link) send(ctx context.Context, conn io.Writer, c *call, version int16, commit func() bool) (kmsg.Response, error) {
	buffer := borrowBuffer()
	defer returnBuffer(buffer)
	frame, response := c.encode(ctx, (*buffer)[:0], version, l.correlation)
	*buffer = frame
	if ended(ctx) { // by the clock: a process that wakes from a freeze can run before the context's timer
		return nil, ctx.Err()
	}
	if commit != nil && !commit() {
		return nil, context.Canceled
	}
	_, err := conn.Write(frame)
	return response, err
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
