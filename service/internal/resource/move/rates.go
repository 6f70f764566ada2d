package move

import (
	"cmp"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/topicconfig"
	"github.com/topicgate/topicgate/internal/text/units"
)

// Limited returns the rates that a broker has during a move with this throttle.
func Limited(before cluster.Rates, throttle int64) cluster.Rates {
	return cluster.Rates{
		Leader:   atMost(cmp.Or(before.Leader, before.InheritedLeader), throttle),
		Follower: atMost(cmp.Or(before.Follower, before.InheritedFollower), throttle),
	}
}

// atMost keeps a rate that is within the limit: others' replicas share it, so it is only ever lowered.
func atMost(rate *string, limit int64) *string {
	if rate != nil {
		if n, ok := topicconfig.Int(*rate); ok && n <= limit {
			return rate
		}
	}
	return change.Number(limit)
}

// AtThrottle words a throttle, to follow what is moved.
func AtThrottle(throttle int64) string { return " at up to " + units.FormatBytes(throttle) + "/s" }
