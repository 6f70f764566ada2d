package kafka

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/topicgate/topicgate/internal/cluster"
)

// outcome follows one part of a write, such as a partition, through its tries.
type outcome struct {
	err     error // nil once it is written
	again   bool  // another try may succeed, and does no harm
	doubted bool  // a try may have been written
}

// record keeps the result of a try. After one that may have been written, no later error claims that nothing was.
func (o *outcome) record(err error, again bool) {
	o.err, o.again = asVerdict(err), again && err != nil
	switch {
	case err == nil:
	case !wroteNothing(o.err):
		o.doubted = true
	case o.doubted:
		o.err = leftOpen("an earlier try may have been written", o.err)
	}
}

func wroteNothing(err error) bool {
	return cluster.AsRefusal(err) != nil || errors.Is(err, cluster.ErrNotSent)
}

// leftOpen keeps the words of an error, and drops its promise that nothing was written.
func leftOpen(why string, err error) error { return errors.New(why + ": " + err.Error()) }

// verdictOf sums up the errors of an item's partitions, nil for each that was written.
// It says that nothing was written only if that holds for all of them.
func verdictOf(partitions []error) error {
	var failures causes
	var refusal, notSent error
	written, open := 0, 0
	for _, err := range partitions {
		failures.add(err)
		switch {
		case err == nil:
			written++
		case !wroteNothing(err):
			open++
		case cluster.AsRefusal(err) == nil:
			notSent = err
		case refusal == nil:
			refusal = err
		}
	}
	switch {
	case written == len(partitions):
		return nil
	case written > 0:
		return leftOpen(fmt.Sprintf("it was done for %d of %d partitions", written, len(partitions)), failures.err())
	case open == len(partitions):
		return failures.err()
	case open > 0:
		return leftOpen("it may have been done for some partitions", failures.err())
	case refusal != nil:
		return refusal
	default:
		return notSent
	}
}

// invalid refuses what cannot be put on the wire.
func invalid(format string, args ...any) error {
	return &cluster.Refusal{Code: kerr.InvalidRequest.Message, Message: fmt.Sprintf(format, args...)}
}

// checkOffsets refuses negative offsets, to which Kafka gives other meanings: -1 truncates a whole log.
func checkOffsets(topic string, offsets map[int32]int64) error {
	if cluster.CheckName(topic) != nil {
		return invalid("the topic's name is not one that Kafka accepts")
	}
	for partition, offset := range offsets {
		if partition < 0 || offset < 0 {
			return invalid("a partition or an offset is negative; both count from 0")
		}
	}
	return nil
}

// answerTo returns the error of one part of a request, given the reply's codes or the request's own error.
func answerTo[K comparable](part K, codes map[K]int16, err error) error {
	code, answered := codes[part]
	if !answered {
		return cmp.Or(err, errNoAnswer)
	}
	return errorFor(code, nil)
}

// lasting are the reasons for not sending that another try does not mend.
var lasting = []error{cluster.ErrUnsupported, cluster.ErrWrongCluster, errClosed}
