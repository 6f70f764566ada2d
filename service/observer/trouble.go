package observer

import (
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/rules"
)

// trouble is how far a broker has fallen out of its cluster. It is read from the open findings,
// so it outlasts a restart of the service and passes to the next observer.
type trouble int

const (
	sound  trouble = iota
	behind         // some replicas are out of sync
	// away is down, or running with no replica in sync. A clean stop shows the second and then the first, and a start the reverse.
	away
)

func troubleOf(f change.Finding) trouble {
	switch {
	case f.Code == rules.BrokerDown, f.Code == rules.BrokerOutOfSync && f.Severity != change.Info:
		return away
	case f.Code == rules.BrokerOutOfSync:
		return behind
	}
	return sound
}

// troubleIn returns the brokers that the findings show not to be sound.
func troubleIn(findings []change.Finding) map[change.Ref]trouble {
	brokers := map[change.Ref]trouble{}
	for _, f := range findings {
		if level := troubleOf(f); level != sound {
			brokers[f.Ref()] = level
		}
	}
	return brokers
}
