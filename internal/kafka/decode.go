package kafka

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// maxInflated bounds what one batch may decompress to. No further batch of a reply is opened beyond it either.
const maxInflated = 16 << 20

var (
	errInflated = fmt.Errorf("a batch of records decompresses to more than %d MiB", maxInflated>>20)
	errCorrupt  = errors.New("a batch of records cannot be decoded")
)

// boundedDecompressor comes from a client that never connects, since kgo has no other way to bound one.
var boundedDecompressor = sync.OnceValues(func() (kgo.Decompressor, error) {
	client, err := kgo.NewClient(kgo.MaxDecompressBatchBytes(maxInflated), kgo.DisableClientMetrics(),
		kgo.Dialer(func(context.Context, string, string) (net.Conn, error) { return nil, errClosed }))
	if err != nil {
		return nil, err
	}
	defer client.Close()
	decompressor, ok := client.OptValue(kgo.WithDecompressor).(kgo.Decompressor)
	if !ok {
		return nil, errors.New("kgo has no decompressor")
	}
	return decompressor, nil
})

// inflater decompresses the batches of one partition's reply, up to maxInflated.
type inflater struct{ inflated int }

// Decompress implements kgo.Decompressor.
func (f *inflater) Decompress(src []byte, codec kgo.CompressionCodecType) ([]byte, error) {
	decompressor, err := boundedDecompressor()
	if err != nil {
		return nil, err
	}
	if f.inflated >= maxInflated {
		return nil, errInflated
	}
	out, err := decompressor.Decompress(src, codec)
	f.inflated += len(out)
	return out, err
}

// decode returns the committed records of a reply that lie before the cursor's end, and moves the
// cursor past them. They point into the reply. A bad batch is an error once it is the first.
func (c *cursor) decode(answer *kmsg.FetchResponseTopicPartition) ([]cluster.Record, error) {
	options := kgo.ProcessFetchPartitionOpts{Offset: c.offset, IsolationLevel: kgo.ReadCommitted()}
	decoded, next := kgo.ProcessFetchPartition(options, answer, new(inflater), nil)
	if decoded.Err != nil && next <= c.offset {
		if errors.Is(decoded.Err, kgo.ErrMaxDecompress) {
			return nil, errInflated
		}
		return nil, errCorrupt
	}
	records := make([]cluster.Record, 0, len(decoded.Records))
	for _, r := range decoded.Records {
		if r.Offset < c.end {
			records = append(records, cluster.Record{Partition: c.Partition, Offset: r.Offset, Millis: r.Timestamp.UnixMilli(), Key: r.Key, Value: r.Value})
		}
	}
	c.offset = min(next, c.end)
	return records, nil
}
