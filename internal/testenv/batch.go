package testenv

import (
	"encoding/binary"
	"hash/crc32"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// TransactionalBatch encodes records of a transaction for a Produce request, stamped an hour ago.
func TransactionalBatch(producer int64, epoch int16, sequence int32, values []string) []byte {
	const transactional = 0x10
	stamp := time.Now().Add(-time.Hour).UnixMilli()
	batch := kmsg.RecordBatch{
		PartitionLeaderEpoch: -1,
		Magic:                2,
		Attributes:           transactional,
		LastOffsetDelta:      int32(len(values) - 1),
		FirstTimestamp:       stamp,
		MaxTimestamp:         stamp,
		ProducerID:           producer,
		ProducerEpoch:        epoch,
		FirstSequence:        sequence,
		NumRecords:           int32(len(values)),
	}
	for i, value := range values {
		record := kmsg.Record{OffsetDelta: int32(i), Value: []byte(value)}
		record.Length = int32(len(record.AppendTo(nil)) - 1) // without the byte that a length of 0 takes
		batch.Records = record.AppendTo(batch.Records)
	}
	// The length counts what follows it, and so does the checksum.
	const lengthAt, checksumAt = 8, 17
	data := batch.AppendTo(nil)
	binary.BigEndian.PutUint32(data[lengthAt:], uint32(len(data)-lengthAt-4))
	binary.BigEndian.PutUint32(data[checksumAt:], crc32.Checksum(data[checksumAt+4:], crc32.MakeTable(crc32.Castagnoli)))
	return data
}
