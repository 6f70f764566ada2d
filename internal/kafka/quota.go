package kafka

import (
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// The quota controller_mutation_rate counts the partitions that a client creates or deletes.
// KRaft counts those of a validate-only request too.

func overQuota(wait time.Duration) error {
	return &cluster.Refusal{
		Code:    kerr.ThrottlingQuotaExceeded.Message,
		Message: "the service has used up its quota of partitions to create or delete, controller_mutation_rate",
		Wait:    wait,
	}
}

// throttleOf returns the wait that a reply to one of the counted requests asks for.
func throttleOf(response kmsg.Response) time.Duration {
	var millis int32
	switch r := response.(type) {
	case *kmsg.CreateTopicsResponse:
		millis = r.ThrottleMillis
	case *kmsg.CreatePartitionsResponse:
		millis = r.ThrottleMillis
	case *kmsg.DeleteTopicsResponse:
		millis = r.ThrottleMillis
	}
	return time.Duration(millis) * time.Millisecond
}

// lastReply carries a reply through the Transport as an error, which makes it drop the connection.
// A broker reads nothing from a connection during the wait that it has asked for, so the next
// request on it would stall, and the broker would be taken for dead.
type lastReply struct{ reply reply } // not embedded, or the Transport would take it for a message

func (lastReply) Error() string { return "the broker has muted the connection" }
