package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"net"
	"slices"
	"sync"
	"time"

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
	farOff := farOffBatches(answer.RecordBatches)
	for _, r := range decoded.Records {
		if r.Offset < c.end {
			records = append(records, cluster.Record{Partition: c.Partition, Offset: r.Offset, Millis: millisOf(r, farOff), Key: r.Key, Value: r.Value})
		}
	}
	c.offset = min(next, c.end)
	return records, nil
}

// farOffBatches returns the batches with a timestamp after the year 2262. kgo turns timestamps into nanoseconds,
// and those overflow into any time at all.
func farOffBatches(data []byte) (farOff []kmsg.RecordBatch) {
	for batch := range wholeBatches(data) {
		if batch.MaxTimestamp > math.MaxInt64/int64(time.Millisecond) {
			farOff = append(farOff, batch)
		}
	}
	return farOff
}

// wholeBatches yields the batches of a reply, without a last one that was cut short. Their records stay encoded.
func wholeBatches(data []byte) iter.Seq[kmsg.RecordBatch] {
	const beforeLength = 12 // the first offset and the length itself
	return func(yield func(kmsg.RecordBatch) bool) {
		for rest := data; ; {
			var batch kmsg.RecordBatch
			if batch.ReadFrom(rest) != nil || batch.Magic != 2 || batch.Length < 0 || int(batch.Length) > len(rest)-beforeLength || !yield(batch) {
				return
			}
			rest = rest[beforeLength+int(batch.Length):]
		}
	}
}

// millisOf returns a record's timestamp or, in a batch that is far off, the highest of that batch.
func millisOf(r *kgo.Record, farOff []kmsg.RecordBatch) int64 {
	i, found := slices.BinarySearchFunc(farOff, r.Offset, func(batch kmsg.RecordBatch, offset int64) int {
		return cmp.Compare(batch.FirstOffset, offset)
	})
	if !found {
		i--
	}
	if i >= 0 && r.Offset <= farOff[i].FirstOffset+int64(farOff[i].LastOffsetDelta) {
		return farOff[i].MaxTimestamp
	}
	return r.Timestamp.UnixMilli()
}
