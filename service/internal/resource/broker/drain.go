package broker

import (
	"fmt"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/balance"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/rules"
)

var drainOp = resource.Op{
	Fields:  []string{"brokers", "throttle"},
	Subject: allBrokers,
	Check:   resource.Checks(checkDrain),
	Needs:   needsToDrain,
	Lower:   lowerDrain,
	Summary: func(op change.Operation, actions []change.Action) string {
		return "drain " + brokerNames(op.Brokers) + ": " + describeMoves(op, actions)
	},
}

func checkDrain(f *resource.Faults, op change.Operation) {
	checkBrokerList(f, op, "/brokers", op.Brokers)
	checkThrottle(f, op)
}

func needsToDrain(op change.Operation, n *resource.Needs) {
	needsLayout(op, n)
	n.Brokers.OpenMoves = true
}

func lowerDrain(p *resource.Planner, op change.Operation) {
	if !canPlan(p, op) {
		return
	}
	c := balance.Cluster{Brokers: brokersOf(p.Facts), Partitions: partitionsOf(p.Facts, p.View.Topics)}
	for i, id := range op.Brokers {
		if _, found := findBroker(p, op, fmt.Sprintf("/brokers/%d", i), c.Brokers, id); !found {
			return
		}
	}
	if moving := movingOn(p.Facts, op.Brokers); len(moving) > 0 {
		p.Invalid(op, "/brokers", "replicas of %s are being moved, so where they end up is not known yet; wait until that move has ended, or cancel it", someOf(moving))
		return
	}
	retiring := p.Targets.Retiring()
	for i, b := range c.Brokers {
		c.Brokers[i].LastResort = slices.Contains(retiring, b.ID)
	}
	ids := slices.Sorted(slices.Values(op.Brokers))
	plan := balance.Drain(c, ids)
	if len(plan.Obstacles) > 0 {
		refuseDrain(p, op, c, plan.Obstacles)
		return
	}
	emitPlan(p, op, c, plan)
	for _, id := range ids {
		found := scan(p.Facts, id)
		lasting := found.lasting()
		switch ref := change.BrokerRef(id); {
		case len(plan.Moves) > 0:
			p.Emit(change.Action{Kind: change.CheckDrained, Resource: &ref})
			if lasting != "" {
				warnOfDrain(p, id, rules.DrainIncomplete, change.Warning, lasting+".", "The drain moves the rest, and then ends as failed.")
			}
		case lasting == "":
			reportEmpty(p, found)
		case len(found.leaderless) > 0:
			p.Invalid(op, "/brokers", "%s", lasting)
		default:
			p.Add(problem.KafkaDenied, op, "/brokers", "%s", lasting)
		}
	}
}

// reportEmpty gives the verdict on a broker that holds nothing, unless another change is to fill it.
func reportEmpty(p *resource.Planner, found remains) {
	if changes := refilling(p.Facts, found.id); len(changes) > 0 {
		message := fmt.Sprintf("Broker %d holds no replica now, but %s is to put some on it.", found.id, someOf(changes))
		warnOfDrain(p, found.id, rules.DrainIncomplete, change.Warning, message, "Cancel that change before you stop the broker, and ask again.")
		return
	}
	warnOfDrain(p, found.id, rules.BrokerEmpty, change.Info, found.verdict()+".", "Nothing is left to drain.")
}

func warnOfDrain(p *resource.Planner, id int32, code string, severity change.Severity, message, remedy string) {
	p.Findings = append(p.Findings, change.Finding{
		Code:     code,
		Severity: severity,
		Resource: new(change.BrokerRef(id)),
		Message:  message,
		Remedy:   remedy,
	})
}

// movingOn names the topics with a partition that is being moved and lies on one of the brokers, or will.
// One without a leader does not count: its move cannot end, and must not keep the rest from being drained.
func movingOn(facts resource.Facts, brokers []int32) (topics []string) {
	for _, topic := range facts.View.Topics {
		for _, p := range topic.Partitions {
			replicas := facts.Moves[cluster.TopicPartition{Topic: topic.Name, Partition: p.ID}].Replicas
			if !p.Offline() && len(cluster.Without(replicas, brokers)) < len(replicas) {
				topics = append(topics, topic.Name)
			}
		}
	}
	return topics
}

// refusals words each reason for which a replica has nowhere to go. It takes the brokers and the topics.
var refusals = []struct {
	reason balance.Reason
	format string
}{
	{balance.TooFewBrokers, "without %s, too few brokers are left for the replicas of %s. A broker that is down or cordoned takes none; " +
		"add a broker first, or lower the replication_factor of those topics"},
	{balance.FewerRacks, "without %s, partitions of %s would lie in fewer racks, or less evenly across them; " +
		"add a broker in the same rack first, or place those topics yourself with move_replicas"},
	{balance.NoRoom, "the brokers that could take over from %s have too little disk for %s, given that a tenth of each stays free; " +
		"add a broker or disk, or lower the retention of large topics"},
}

func refuseDrain(p *resource.Planner, op change.Operation, c balance.Cluster, obstacles []balance.Obstacle) {
	for _, refusal := range refusals {
		var brokers []int32
		var topics []string
		for _, obstacle := range obstacles {
			if obstacle.Reason == refusal.reason {
				brokers = append(brokers, obstacle.Broker)
				topics = append(topics, c.Partitions[obstacle.Partition].Topic)
			}
		}
		if len(topics) > 0 {
			p.Invalid(op, "/brokers", refusal.format, brokerNames(brokers), someOf(topics))
		}
	}
}
