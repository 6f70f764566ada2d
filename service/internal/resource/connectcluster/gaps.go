package connectcluster

import (
	"bytes"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// isGiven is false where a worker lists a source partition and gives no offset for it. It looks offsets up by
// a key of its own making, which misses if the connector orders the members otherwise, or has its own topic.
func isGiven(offset cluster.ConnectorOffset) bool {
	return len(offset.Offset) > 0 && !bytes.Equal(offset.Offset, []byte("null"))
}

// stateOf returns the state that a connector was put in, as far as its status shows; "" while it does not.
// One that has failed was running then: a connector that is paused or stopped is not started.
func stateOf(c cluster.Connector) string {
	states := []string{c.State}
	for _, task := range c.Tasks {
		states = append(states, task.State)
	}
	for _, state := range states {
		if cluster.IsTargetState(state) {
			return state
		}
	}
	if c.State == cluster.ConnectorFailed {
		return cluster.ConnectorRunning
	}
	return ""
}

// mustBeLeftAlone reports whether a source's running tasks are the last to know where it stands. A restore could restart
// them. And with its config back, the next start of the workers would have it begin anew, which is worse than its absence.
func mustBeLeftAlone(gap resource.Gap) bool {
	return gap.Uncached && gap.Unreadable && !gap.Forgotten()
}
