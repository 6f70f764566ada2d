package broker

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/topicconfig"
	"github.com/topicgate/topicgate/internal/text/units"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/move"
	"github.com/topicgate/topicgate/service/rules"
)

// forecast completes what the planner has begun. An explicit move has no planner, and is its own least.
func forecast(p *resource.Planner, all []copying) {
	bytes := cluster.Known(0)
	for _, c := range all {
		for range c.Added {
			bytes = bytes.Plus(c.size)
		}
	}
	if p.Forecast == nil {
		p.Forecast = &change.Forecast{LeastBytes: bytes.Ptr()}
	}
	p.Forecast.Bytes = bytes.Ptr()
	before, after := loads(p, p.View.Topic), loads(p, p.Topic)
	for _, b := range brokersOf(p.Facts) {
		if !b.Down || before[b.ID].replicas > 0 {
			row := change.BrokerForecast{ID: b.ID, Rack: b.Rack, Before: before[b.ID].stored(), After: after[b.ID].stored()}
			p.Forecast.Brokers = append(p.Forecast.Brokers, row)
		}
	}
	if bytes.Known {
		p.Forecast.Seconds = seconds(p, all)
	}
}

type load struct {
	bytes             int64
	bytesUnknown      bool
	replicas, leaders int
}

func (l load) stored() change.BrokerLoad {
	return change.BrokerLoad{
		Bytes:            cluster.Figure{Value: l.bytes, Known: !l.bytesUnknown}.Ptr(),
		Replicas:         l.replicas,
		PreferredLeaders: l.leaders,
	}
}

// loads sums up each broker, with the replicas that placed gives. Every copy counts at the size of the leader's, so a dead broker has a figure too.
func loads(p *resource.Planner, placed func(name string) (cluster.Topic, bool)) map[int32]load {
	byBroker := map[int32]load{}
	for _, topic := range p.View.Topics {
		now, _ := placed(topic.Name)
		for i, partition := range topic.Partitions[:min(len(topic.Partitions), len(now.Partitions))] {
			size := p.Layout.Size(topic.Name, partition)
			for place, id := range now.Partitions[i].Replicas {
				l := byBroker[id]
				l.bytes += size.Value
				l.bytesUnknown = l.bytesUnknown || !size.Known
				l.replicas++
				if place == 0 {
					l.leaders++
				}
				byBroker[id] = l
			}
		}
	}
	return byBroker
}

// link is what one broker sends, or receives, under its throttle.
type link struct {
	broker int32
	sends  bool
}

// traffic is the copies that go over a link.
type traffic struct {
	bytes  int64
	writes []int64  // what the writes to each partition take of the throttle
	topics []string // those that are being written to
}

// seconds returns how long the throttles let the copies take. Steps with different throttles run one after the other.
// It is nil if a copy has no throttle, or would be outrun, of which it warns.
func seconds(p *resource.Planner, all []copying) *int64 {
	byThrottle := map[int64][]copying{}
	for _, c := range all {
		byThrottle[c.throttle] = append(byThrottle[c.throttle], c)
	}
	total := cluster.Known(0)
	for _, throttle := range slices.Sorted(maps.Keys(byThrottle)) {
		total = total.Plus(secondsAt(p, throttle, byThrottle[throttle]))
	}
	return total.Ptr()
}

// secondsAt goes by the busiest link, with the partitions that are written to most in its window.
func secondsAt(p *resource.Planner, throttle int64, all []copying) cluster.Figure {
	if throttle == 0 {
		return cluster.Figure{}
	}
	links := trafficOf(all)
	var longest float64
	var worst outrun
	for _, at := range slices.SortedFunc(maps.Keys(links), compareLinks) {
		t, rate := links[at], rateOf(p, at, throttle)
		var writes int64
		slices.Sort(t.writes)
		for _, each := range t.writes[max(len(t.writes)-move.Window, 0):] {
			writes += each
		}
		if writes < rate {
			longest = max(longest, float64(t.bytes)/float64(rate-writes))
		} else if writes > worst.writes {
			worst = outrun{broker: at.broker, rate: rate, writes: writes, topics: t.topics}
		}
	}
	if worst.writes > 0 {
		p.Findings = append(p.Findings, worst.finding())
		return cluster.Figure{}
	}
	return cluster.Known(int64(math.Ceil(longest)))
}

func compareLinks(a, b link) int {
	if a.broker != b.broker || a.sends == b.sends {
		return cmp.Compare(a.broker, b.broker)
	} else if a.sends {
		return -1
	}
	return 1
}

// trafficOf charges a leader with a partition's writes once for each follower, old or new: Kafka counts them all, and delays only the new.
func trafficOf(all []copying) map[link]traffic {
	links := map[link]traffic{}
	add := func(at link, c copying, copies, readers int) {
		t := links[at]
		t.bytes += c.size.Value * int64(copies)
		t.writes = append(t.writes, c.writeRate*int64(readers))
		if c.writeRate > 0 {
			t.topics = append(t.topics, c.topic)
		}
		links[at] = t
	}
	for _, c := range all {
		if len(c.Added) > 0 {
			add(link{broker: c.From, sends: true}, c, len(c.Added), c.followers+len(c.Added))
		}
		for _, id := range c.Added {
			add(link{broker: id}, c, 1, 1)
		}
	}
	return links
}

// rateOf is the throttle, or the broker's own rate where that is lower: a move never raises one.
func rateOf(p *resource.Planner, at link, throttle int64) int64 {
	rates := move.Limited(p.Layout.Rates[at.broker], throttle)
	text := rates.Follower
	if at.sends {
		text = rates.Leader
	}
	rate, _ := topicconfig.Int(*text)
	return rate
}

// outrun is a link whose throttle the writes use up.
type outrun struct {
	broker       int32
	rate, writes int64
	topics       []string
}

func (o outrun) finding() change.Finding {
	return change.Finding{
		Code:     rules.ThrottleOutrun,
		Severity: change.Warning,
		Resource: new(change.BrokerRef(o.broker)),
		Message: fmt.Sprintf("replicating the writes to %s takes up to %s/s at broker %d, and its throttle is %s/s. The new replicas may never catch up.",
			someOf(o.topics), units.FormatBytes(o.writes), o.broker, units.FormatBytes(o.rate)),
		Remedy: fmt.Sprintf("Ask for a throttle of %s or more.", units.FormatBytes(2*o.writes)),
	}
}
