package kafka

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/topicgate/topicgate/internal/core/cluster"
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

// verdictsOf returns the verdict of each topic that failed.
func verdictsOf(partitions map[string][]error) map[string]error {
	failed := map[string]error{}
	for topic, errs := range partitions {
		if err := verdictOf(errs); err != nil {
			failed[topic] = err
		}
	}
	return failed
}

// answerTo returns the error of one part of a request, given the reply's answers or the request's own error.
func answerTo[K comparable](part K, answers map[K]error, err error) error {
	answer, answered := answers[part]
	if !answered {
		return cmp.Or(err, errNoAnswer)
	}
	return answer
}

// lasting are the reasons for not sending that another try does not mend.
var lasting = []error{cluster.ErrUnsupported, cluster.ErrWrongCluster, errClosed}
