package resource

import (
	"context"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
)

const chunkBytes = 2 << 20

// ReadChunks reads a topic from these offsets to its end, and hands over a few megabytes at a time.
// use must copy what it keeps. It returns where to go on from, and an error that is use's own or a problem.
func ReadChunks(ctx context.Context, from RecordReader, topic cluster.Topic, start map[int32]int64, use func([]cluster.Record) error,
) (next map[int32]int64, err error) {
	next = start
	for complete := false; !complete; {
		var chunk []cluster.Record
		next, complete, err = from.Read(ctx, topic, next, chunkBytes, func(record cluster.Record) { chunk = append(chunk, record) })
		if err != nil {
			return nil, Unreadable(ctx, topic.Name, err)
		}
		if err := use(chunk); err != nil {
			return nil, err
		}
	}
	return next, nil
}

// ReadEach is ReadChunks for a reader of single records.
func ReadEach(ctx context.Context, from RecordReader, topic cluster.Topic, start map[int32]int64, visit func(cluster.Record)) (next map[int32]int64, err error) {
	return ReadChunks(ctx, from, topic, start, func(chunk []cluster.Record) error {
		for _, record := range chunk {
			visit(record)
		}
		return nil
	})
}

// Unreadable words a failure to read a topic's records or offsets.
func Unreadable(ctx context.Context, topic string, cause error) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case cluster.IsDenied(cause):
		return problem.KafkaDenied.New("%s cannot be read: %s", topic, cause)
	}
	return problem.KafkaUnavailable.New("%s cannot be read: %s; check the brokers and try again", topic, cause)
}
