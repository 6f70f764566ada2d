package kafka

import (
	"encoding/binary"
	"hash/crc32"
	"strconv"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// The layout of a batch of records.
const (
	batchMagic       = 2
	batchHeaderBytes = 61
	batchLengthEnd   = 12 // the length counts what follows it
	batchChecksumEnd = 21 // and so does the checksum
)

const largestBatch = 256 << 10

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// batchRoom is the size of the batches that the topic is sent.
func batchRoom(topic cluster.Topic) int {
	value, _ := topic.Configs.Value("max.message.bytes")
	if most, err := strconv.Atoi(value); err == nil {
		return min(most, largestBatch)
	}
	return largestBatch
}

// encodeBatch makes a batch of the first records: as many as fit in room bytes, and one at least.
// It is plain: not compressed, and of no producer id or transaction. A nil value stays a tombstone.
func encodeBatch(records []cluster.Record, room int, now time.Time) (batch []byte, count int) {
	var body []byte
	for _, record := range records {
		encoded := kmsg.Record{OffsetDelta: int32(count), Key: record.Key, Value: record.Value}
		encoded.Length = int32(len(encoded.AppendTo(nil)) - 1) // a length of 0 takes one byte
		longer := encoded.AppendTo(body)
		if count > 0 && batchHeaderBytes+len(longer) > room {
			break
		}
		body = longer
		count++
	}
	header := kmsg.RecordBatch{
		Length:               int32(batchHeaderBytes - batchLengthEnd + len(body)),
		PartitionLeaderEpoch: -1,
		Magic:                batchMagic,
		LastOffsetDelta:      int32(count - 1),
		FirstTimestamp:       now.UnixMilli(),
		MaxTimestamp:         now.UnixMilli(),
		ProducerID:           -1,
		ProducerEpoch:        -1,
		FirstSequence:        -1,
		NumRecords:           int32(count),
		Records:              body,
	}
	batch = header.AppendTo(nil)
	binary.BigEndian.PutUint32(batch[batchChecksumEnd-4:], crc32.Checksum(batch[batchChecksumEnd:], castagnoli))
	return batch, count
}
