package rules

import "github.com/topicgate/topicgate/internal/core/change"

// The codes that the plans of drains, rebalances, moves and elections raise.
const (
	RacksWorse      = "racks-worse"
	RoomUnknown     = "room-unknown"
	ThrottleOutrun  = "throttle-outrun"
	DrainIncomplete = "drain-incomplete"
	BrokerEmpty     = "broker-empty"
	StaysUneven     = "stays-uneven"
	LeaderNotReady  = "leader-not-ready"
	MovesWait       = "moves-wait"
	RefillsDrained  = "refills-drained"
)

var moveRules = []rule{
	listedGuard(RacksWorse, change.Error, "The plan spreads a partition less evenly across racks.",
		"Kafka does not check racks when replicas are moved. The loss of one rack would then take more of the partition's copies, or all."),
	listedGuard(RoomUnknown, change.Error, "The plan copies replicas to a broker whose free disk is unknown.",
		"A broker whose disk fills up stops. Kafka tells the free space from 3.3, to a user with Describe on the cluster."),
	listedGuard(ThrottleOutrun, change.Warning, "The writes to the partitions that move would use up the throttle.",
		"A leader counts all that it replicates of a throttled partition against the rate. A new replica then never catches up."),
	listedGuard(DrainIncomplete, change.Warning, "A drain will leave replicas behind or cannot tell whether it does, or another change is to fill the broker.",
		"A partition without a leader cannot be copied, and a topic that the service may not describe cannot be planned for."),
	listedGuard(MovesWait, change.Warning, "Some partitions of the plan have a replica that stays and is out of sync.",
		"A throttle would slow that replica too, so those topics move only once it has caught up."),
	listedGuard(RefillsDrained, change.Warning, "The plan puts replicas on a broker that has been drained, or is being drained.",
		"Whoever drained it may be about to stop it, and wipe its disks."),
	listedGuard(BrokerEmpty, change.Info, "A broker that was to be drained holds nothing already.",
		"The message says whether it is safe to stop."),
	listedGuard(StaysUneven, change.Info, "A rebalance leaves a broker's bytes more than 10% from the mean.",
		"Partitions move whole, never worsen their racks, and need room on their new disk."),
	listedGuard(LeaderNotReady, change.Warning, "An election leaves out partitions whose preferred leader cannot take over.",
		"A replica that is down or out of sync lacks records, so it is never elected."),
}
