package rules

import (
	"fmt"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/text/units"
)

// skewLimit is how much must be free to move from one broker to another, without overshooting, for their disks to count as uneven.
type skewLimit struct {
	percent int64 // of the heavier one's bytes
	bytes   int64
}

func (l skewLimit) of(heavy cluster.BrokerState) int64 {
	return max(l.bytes, heavy.Bytes/100*l.percent)
}

// A rebalance leaves each broker within 10% of its share, which is inside both limits. Retention frees
// whole segments, by default of 1 GiB, so a smaller difference comes and goes by itself.
var (
	skewOpens = skewLimit{percent: 15, bytes: 1 << 30}
	skewStays = skewLimit{percent: 12, bytes: 1 << 29}
)

const rebalancedPercent = 10

// skew is proof that a rebalance has work to do: bytes can pass from a broker above the mean to one below it.
type skew struct {
	heavy, light cluster.BrokerState
	mean         int64
	movable      int64
}

func (e BrokerEnv) unevenIsOpen() bool { return e.open[change.Finding{Code: DisksUneven}.Key()] != "" }

// findSkew returns the pair of brokers between which the most can move, or nil if none is worth it.
// Only whole partitions that narrow the gap and keep their racks count, so skew that nothing cures is not found.
func findSkew(brokers []cluster.BrokerState, topics []*Subject, isOpen bool) (worst *skew) {
	limit := skewOpens
	if isOpen {
		limit = skewStays
	}
	pairs := skewedPairs(brokers, limit)
	if len(pairs) == 0 {
		return nil
	}
	racks := racksOf(brokers)
	for _, s := range topics {
		for i, p := range s.Partitions {
			bytes := partitionBytes(s, i)
			for _, from := range p.Replicas {
				for _, pair := range pairs[from] {
					if bytes > 0 && pair.movable+bytes <= pair.most && racks.allow(p.Replicas, from, pair.light.ID) {
						pair.movable += bytes
					}
				}
			}
		}
	}
	for _, b := range brokers {
		for _, pair := range pairs[b.ID] {
			if pair.movable >= limit.of(b) && (worst == nil || pair.movable > worst.movable) {
				worst = &pair.skew
			}
		}
	}
	return worst
}

// pair is a skew whose movable bytes are being counted, up to most.
type pair struct {
	skew
	most int64
}

// skewedPairs sets each broker above the mean against the lightest of each rack, where the gap is wide enough.
func skewedPairs(brokers []cluster.BrokerState, limit skewLimit) map[int32][]*pair {
	open := slices.DeleteFunc(slices.Clone(brokers), func(b cluster.BrokerState) bool { return !b.Open() })
	if len(open) == 0 {
		return nil
	}
	var total int64
	for _, b := range open {
		total += b.Bytes
	}
	mean := total / int64(len(open))
	var lightest []cluster.BrokerState
	for _, b := range open {
		if b.Bytes >= mean || room(b) < limit.bytes {
			continue
		}
		switch i := slices.IndexFunc(lightest, func(other cluster.BrokerState) bool { return other.Rack == b.Rack }); {
		case i < 0:
			lightest = append(lightest, b)
		case b.Bytes < lightest[i].Bytes:
			lightest[i] = b
		}
	}
	pairs := map[int32][]*pair{}
	for _, heavy := range open {
		for _, light := range lightest {
			most := min((heavy.Bytes-light.Bytes)/2, room(light))
			if heavy.Bytes > mean && most >= limit.of(heavy) {
				pairs[heavy.ID] = append(pairs[heavy.ID], &pair{skew: skew{heavy: heavy, light: light, mean: mean}, most: most})
			}
		}
	}
	return pairs
}

func disksUneven(brokers []cluster.BrokerState, env BrokerEnv) verdict {
	if !settled(brokers) {
		unmeasured := slices.ContainsFunc(brokers, func(b cluster.BrokerState) bool { return !b.Down && !b.Measured })
		return verdict{unknown: unmeasured || env.unevenIsOpen()}
	}
	s := env.skew
	if s == nil {
		return verdict{unknown: env.unsettled && env.unevenIsOpen()}
	}
	v := verdict{
		severity: change.Warning,
		message: fmt.Sprintf("broker %d holds %s and broker %d holds %s, where the mean is %s.",
			s.heavy.ID, units.FormatBytes(s.heavy.Bytes), s.light.ID, units.FormatBytes(s.light.Bytes), units.FormatBytes(s.mean)),
		remedy: "Rebalance. Its plan shows what would be copied, and how long that takes.",
		fix:    &change.Operation{Op: change.OpRebalance},
	}
	var empty, drained []int32
	for _, b := range brokers {
		switch {
		case !b.Open():
		case b.Replicas == 0 && b.Served:
			drained = append(drained, b.ID)
		case b.Bytes <= s.mean/100*rebalancedPercent: // new, or drained and since given new topics
			empty = append(empty, b.ID)
		}
	}
	switch {
	case drained != nil:
		v.remedy = fmt.Sprintf("A rebalance would undo the drain of %s. Stop or cordon a broker that is being retired; rebalance only if it is to stay.", numbered("broker", drained))
		v.fix = nil
	case empty != nil:
		v.remedy += fmt.Sprintf(" It fills %s, now nearly empty: stop or cordon a broker first if it is being retired.", numbered("broker", empty))
	}
	if slices.ContainsFunc(brokers, roomIsUnknown) {
		v.remedy += " Kafka does not tell the brokers' free disk, so check that yourself first."
		v.fix = nil
	}
	return v
}
