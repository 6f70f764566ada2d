package kafka

import (
	"fmt"
	"math"
	"unicode/utf8"

	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// invalid refuses what cannot be put on the wire.
func invalid(format string, args ...any) error {
	return &cluster.Refusal{Code: kerr.InvalidRequest.Message, Message: fmt.Sprintf(format, args...)}
}

// checkOffsets refuses negative offsets, to which Kafka gives other meanings: -1 truncates a whole log.
func checkOffsets(offsets map[int32]int64) error {
	for partition, offset := range offsets {
		if partition < 0 || offset < 0 {
			return invalid("a partition or an offset is negative; both count from 0")
		}
	}
	return nil
}

func (w *Writer) checkTopic(name string) error {
	switch {
	case w.client.options.ReadOnly:
		return errReadOnly
	case cluster.CheckName(name) != nil:
		return invalid("a topic's name is 1 to %d ASCII letters, digits, '.', '_' and '-'", cluster.MaxNameLength)
	}
	return nil
}

func (w *Writer) checkGroup(name string) error {
	switch {
	case w.client.options.ReadOnly:
		return errReadOnly
	case name == "" || len(name) > math.MaxInt16 || !utf8.ValidString(name):
		return invalid("a group's name is 1 to %d bytes of UTF-8", math.MaxInt16)
	}
	return nil
}
