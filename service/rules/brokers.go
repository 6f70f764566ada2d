package rules

import (
	"fmt"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/text/words"
)

// The codes of the findings on brokers.
const (
	BrokerDown          = "broker-down"
	BrokerOutOfSync     = "broker-out-of-sync"
	LeadersNotPreferred = "leaders-not-preferred"
	DiskFilling         = "disk-filling"
	DisksUneven         = "disks-uneven"
)

var brokerRules = []rule{
	{Rule: Rule{
		Code:     BrokerDown,
		Severity: change.Error,
		Summary:  "A broker that should hold replicas is down.",
		Why:      "Each of its partitions survives one failure fewer, and those with no other replica in sync are offline. A broker that was drained before it stopped has no finding.",
	}},
	{Rule: Rule{
		Code:     BrokerOutOfSync,
		Severity: change.Warning,
		Summary:  "A running broker has replicas that are out of sync.",
		Why:      "That is normal for a while after a restart or during a move, and is info. It is a warning when none of them is in sync, as while the broker stops or starts.",
	}},
	{Rule: Rule{
		Code:     LeadersNotPreferred,
		Severity: change.Info,
		Summary:  "Other brokers lead partitions whose preferred replica is in sync on this one.",
		Why:      "Leaders take the writes and most reads, so the other brokers carry its share. After a restart a broker leads nothing until there is an election.",
	}},
	{Rule: Rule{
		Code:     DiskFilling,
		Severity: change.Error,
		Summary:  "A broker's disk is nearly full.",
		Why:      "A log directory that fills up goes offline, and the broker stops when it has no other. It is a warning from 85% and an error from 95%.",
	}},
	{Rule: Rule{
		Code:     DisksUneven,
		Severity: change.Warning,
		Summary:  "A broker holds at least 30% less than another, and moving replicas would mend that.",
		Why:      "The fullest broker runs out of disk while others have room. Skew that racks or large partitions force is no finding.",
	}},
}

// BrokerEnv is what the rules on brokers know beyond each broker's own figures. It takes a look at every
// partition, so it is worked out for each read of the whole cluster and not for each write.
type BrokerEnv struct {
	// open holds, by key, the severity of the findings that are open. Their figures must improve by a margin before they end.
	open map[string]change.Severity
	// drains holds, for each broker that is down, what stands in the way of draining it. It is empty if nothing does.
	drains map[int32]string
	skew   *skew // nil if the disks are even enough
	// unsettled says that no skew was looked for.
	unsettled bool
}

// SurveyBrokers works out the BrokerEnv. brokers is sorted by id, and open holds the findings that were open before.
func SurveyBrokers(brokers []cluster.BrokerState, topics []*Subject, open []change.Finding) BrokerEnv {
	env := BrokerEnv{open: map[string]change.Severity{}, drains: map[int32]string{}}
	for _, finding := range open {
		if finding.Severity.Rank() > env.open[finding.Key()].Rank() {
			env.open[finding.Key()] = finding.Severity
		}
	}
	for _, b := range brokers {
		if isMissed(b) {
			env.drains[b.ID] = drainObstacle(b, brokers, topics)
		}
	}
	env.unsettled = !settled(brokers)
	if !env.unsettled {
		env.skew = findSkew(brokers, topics, env.unevenIsOpen())
	}
	return env
}

// AuditBrokers returns the findings on brokers. It also returns those that may hold or not, with only a code and a resource.
func AuditBrokers(brokers []cluster.BrokerState, env BrokerEnv) (findings, undecided []change.Finding) {
	note := func(code string, resource *change.Ref, v verdict) {
		switch {
		case v.unknown:
			undecided = append(undecided, change.Finding{Code: code, Resource: resource})
		case v.found():
			finding := v.finding(code, "")
			finding.Resource = resource
			findings = append(findings, finding)
		}
	}
	uneven := disksUneven(brokers, env)
	note(DisksUneven, nil, uneven)
	for _, b := range brokers {
		ref := new(change.BrokerRef(b.ID))
		note(BrokerDown, ref, brokerDown(b, env))
		note(BrokerOutOfSync, ref, brokerOutOfSync(b))
		note(LeadersNotPreferred, ref, leadersNotPreferred(b))
		note(DiskFilling, ref, diskFilling(b, env, uneven.fix))
	}
	return findings, undecided
}

// isMissed reports whether a broker is down although partitions count on it.
func isMissed(b cluster.BrokerState) bool { return b.Down && b.Replicas > 0 }

// settled reports whether sizes can be compared: no broker is missed or unmeasured, and no replica is catching up or being moved.
func settled(brokers []cluster.BrokerState) bool {
	return !slices.ContainsFunc(brokers, func(b cluster.BrokerState) bool { return isMissed(b) || b.OutOfSync > 0 || !b.Down && !b.Measured })
}

func brokerDown(b cluster.BrokerState, env BrokerEnv) verdict {
	if !isMissed(b) {
		return verdict{}
	}
	where := ""
	if b.Rack != "" {
		where = fmt.Sprintf(" in rack %q", b.Rack)
	}
	v := verdict{
		severity: change.Error,
		message:  fmt.Sprintf("broker %d%s is down. It should hold %s.", b.ID, where, words.Count(b.Replicas, "replica")),
		remedy:   "Start it, or a new broker with its id.",
	}
	switch obstacle, surveyed := env.drains[b.ID]; {
	case obstacle != "":
		v.remedy += " A drain is not offered: " + obstacle + "."
	case surveyed:
		v.remedy += " Only if it is gone for good, drain it: that copies all its replicas to other brokers."
		v.fix = &change.Operation{Op: change.OpDrainBrokers, Brokers: []int32{b.ID}}
	}
	return v
}

func brokerOutOfSync(b cluster.BrokerState) verdict {
	if b.Down || b.OutOfSync == 0 {
		return verdict{}
	}
	v := verdict{
		severity: change.Info,
		message:  fmt.Sprintf("broker %d is out of sync for %d of its %s.", b.ID, b.OutOfSync, words.Count(b.Replicas, "replica")),
		remedy:   "After a restart or during a move, wait. Otherwise check its log, its disks and its network, and look for a forgotten replication throttle.",
	}
	// A new broker has nothing in sync while its first replicas are copied.
	if b.OutOfSync == b.Replicas && b.Served {
		v.severity = change.Warning
		v.message += " It is stopping or starting, or it has lost its disks or its peers."
	}
	return v
}

func leadersNotPreferred(b cluster.BrokerState) verdict {
	if b.Down || b.Electable == 0 {
		return verdict{}
	}
	return verdict{
		severity: change.Info,
		message: fmt.Sprintf("broker %d is the preferred leader of %s. Others lead %d of them although it is in sync.",
			b.ID, words.Count(b.Preferred, "partition"), b.Electable),
		remedy: "Elect the preferred leaders. With auto.leader.rebalance.enable the controller does that by itself, by default every 5 minutes.",
		fix:    &change.Operation{Op: change.OpElectLeaders},
	}
}
