package rules

import (
	"slices"
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

const gibibyte = 1 << 30

// site is brokers with disks of 1,000 GiB, and one topic.
type site struct {
	brokers []cluster.BrokerState
	topic   Subject
	open    []change.Finding
}

// newSite has a broker for each letter, which is its rack. Ids count from 1.
func newSite(racks string) *site {
	s := &site{}
	for i, rack := range racks {
		b := cluster.BrokerState{Measured: true}
		b.Broker = cluster.Broker{ID: int32(i + 1), Host: "host", Rack: strings.Trim(string(rack), "-")}
		s.brokers = append(s.brokers, b)
	}
	return s
}

// with adds n partitions of one size.
func (s *site) with(n int, bytes int64, replicas ...int32) *site {
	for range n {
		s.topic.Partitions = append(s.topic.Partitions, cluster.Partition{Leader: replicas[0], Replicas: replicas, ISR: replicas})
		s.topic.Sizes = append(s.topic.Sizes, cluster.Known(bytes))
		for _, id := range replicas {
			s.brokers[id-1].Replicas++
			s.brokers[id-1].Bytes += bytes
		}
	}
	return s
}

func (s *site) edit(id int32, edit func(*cluster.BrokerState)) *site {
	edit(&s.brokers[id-1])
	return s
}

func (s *site) down(id int32) *site {
	for i, p := range s.topic.Partitions {
		if slices.Equal(p.Replicas, []int32{id}) {
			s.topic.Partitions[i].Leader = cluster.NoLeader
		}
	}
	return s.edit(id, func(b *cluster.BrokerState) { b.Down = true })
}

func (s *site) opened(code string, severity change.Severity, resource *change.Ref) *site {
	s.open = append(s.open, change.Finding{Code: code, Severity: severity, Resource: resource})
	return s
}

func cordon(b *cluster.BrokerState) { b.Disk.Cordoned = true }

func withoutCapacity(b *cluster.BrokerState) { b.Directories = []cluster.Directory{{}} }

// disks gives a broker a directory with each amount of free space, in GiB.
func disks(free ...int64) func(*cluster.BrokerState) {
	return func(b *cluster.BrokerState) {
		for _, gib := range free {
			dir := cluster.Directory{Total: cluster.Known(1000 * gibibyte), Usable: cluster.Known(gib * gibibyte), Bytes: b.Bytes / int64(len(free))}
			b.Directories = append(b.Directories, dir)
			b.Disk.Total = cluster.Known(b.Disk.Total.Value + dir.Total.Value)
			b.Disk.Usable = cluster.Known(b.Disk.Usable.Value + dir.Usable.Value)
		}
	}
}

// want checks the verdict of one rule, as "severity fix", "severity", "unknown" or "", and phrases of its remedy.
func (s *site) want(t *testing.T, name, code, verdict string, phrases ...string) {
	t.Helper()
	for i, b := range s.brokers {
		if b.Directories == nil && !b.Down {
			disks(1000 - b.Bytes/gibibyte)(&s.brokers[i])
		}
	}
	findings, undecided := AuditBrokers(s.brokers, SurveyBrokers(s.brokers, []*Subject{&s.topic}, s.open))
	var got, remedy string
	if hasCode(undecided, code) {
		got = "unknown"
	}
	if i := slices.IndexFunc(findings, func(f change.Finding) bool { return f.Code == code }); i >= 0 {
		got, remedy = string(findings[i].Severity), findings[i].Remedy
		for _, op := range findings[i].Fix {
			got += " " + string(op.Op)
		}
	}
	if got != verdict || slices.ContainsFunc(phrases, func(phrase string) bool { return !strings.Contains(remedy, phrase) }) {
		t.Errorf("%s: got %q with the remedy %q; want %q with %q", name, got, remedy, verdict, phrases)
	}
}

func TestADeadBrokerIsOfferedADrainOnlyIfItsReplicasHaveAPlace(t *testing.T) {
	four := func() *site { return newSite("abca").with(10, gibibyte, 1, 2, 3) }
	forget := func(b *cluster.BrokerState) { b.Broker = cluster.Broker{ID: b.ID} }
	four().down(1).want(t, "a spare in its rack", BrokerDown, "error drain_brokers", "gone for good")
	four().down(4).want(t, "drained and stopped", BrokerDown, "")
	four().down(2).want(t, "its rack's last", BrokerDown, "error", "its rack")
	four().down(1).edit(4, cordon).want(t, "the spare is cordoned", BrokerDown, "error", "its rack")
	four().down(1).edit(4, disks(155)).want(t, "the spare is too full", BrokerDown, "error", "too little disk")
	four().down(1).down(3).want(t, "two are down", BrokerDown, "error", "broker 3 is down too")
	four().down(1).edit(4, withoutCapacity).want(t, "an old Kafka", BrokerDown, "error", "free disk of broker 4 is unknown")
	moving := four()
	moving.topic.Partitions[0] = cluster.Partition{Leader: 2, Replicas: []int32{4, 2, 3, 1}, ISR: []int32{2, 3}}
	moving.down(1).want(t, "a drain is under way", BrokerDown, "error", "being moved")
	four().with(1, 0, 1).down(1).want(t, "it has an only copy", BrokerDown, "error", "no leader")
	four().down(1).edit(1, forget).want(t, "never seen alive", BrokerDown, "error", "rack is unknown")
	newSite("----").with(1, 0, 1, 2, 3).down(1).edit(1, forget).want(t, "the same without racks", BrokerDown, "error drain_brokers")
	newSite("---").with(1, 0, 1, 2, 3).down(1).want(t, "too few brokers", BrokerDown, "error", "no other broker")
}

func TestDisksAreUnevenOnlyWhereARebalanceHelps(t *testing.T) {
	added := func() *site { return newSite("abca").with(100, gibibyte, 1, 2, 3) }
	pair := func(first, second int) *site { return newSite("--").with(first, gibibyte, 1).with(second, gibibyte, 2) }
	served := func(b *cluster.BrokerState) { b.Served = true }
	lagging := func(b *cluster.BrokerState) { b.OutOfSync = 1 }
	const found = "warning rebalance"

	added().want(t, "a new broker", DisksUneven, found, "fills broker 4", "being retired")
	added().edit(4, served).want(t, "a drained broker", DisksUneven, "warning", "undo the drain of broker 4")
	added().edit(4, served).with(1, 1024, 4, 2, 3).want(t, "a drained broker with a new topic", DisksUneven, found, "being retired")
	added().edit(4, withoutCapacity).want(t, "an old Kafka", DisksUneven, "warning", "free disk")
	added().edit(4, cordon).want(t, "a cordoned broker", DisksUneven, "")
	added().down(4).want(t, "a drained broker that has stopped", DisksUneven, "")
	added().edit(4, disks(100)).want(t, "no room on it", DisksUneven, "")
	added().edit(4, lagging).want(t, "during a move", DisksUneven, "")
	added().edit(4, lagging).opened(DisksUneven, change.Warning, nil).want(t, "open, during a move", DisksUneven, "unknown")
	added().down(2).opened(DisksUneven, change.Warning, nil).want(t, "open, with a broker down", DisksUneven, "unknown")
	newSite("abca").with(50, gibibyte, 1, 2, 3).with(50, gibibyte, 4, 2, 3).want(t, "racks force it", DisksUneven, "")
	newSite("abca").with(500, gibibyte, 1, 2, 3).with(500, gibibyte, 4, 2, 3).with(2, gibibyte, 2).want(t, "racks force nearly all of it", DisksUneven, "")
	newSite("abcd").with(100, gibibyte, 1, 2, 3).want(t, "a new rack", DisksUneven, found)
	newSite("abca").with(100, 1<<20, 1, 2, 3).want(t, "a tiny cluster", DisksUneven, "")
	newSite("--").with(1, 100*gibibyte, 1).want(t, "one large partition", DisksUneven, "")
	newSite("-").with(100, gibibyte, 1).want(t, "one broker", DisksUneven, "")

	pair(122, 78).want(t, "36% less", DisksUneven, found)
	pair(116, 84).want(t, "28% less", DisksUneven, "")
	pair(116, 84).opened(DisksUneven, change.Warning, nil).want(t, "28% less, and open", DisksUneven, found)
	pair(110, 90).opened(DisksUneven, change.Warning, nil).want(t, "as a rebalance leaves it", DisksUneven, "")
}

func TestAFillingDiskKeepsItsSeverityUntilItIsClearlyBetter(t *testing.T) {
	one := new(change.BrokerRef(1))
	for _, c := range []struct {
		free int64
		open change.Severity
		want string
	}{
		{160, "", ""}, {140, "", "warning"}, {190, change.Warning, "warning"}, {210, change.Warning, ""},
		{60, change.Warning, "warning"}, {40, change.Warning, "error"}, {90, change.Error, "error"}, {110, change.Error, "warning"},
	} {
		newSite("-").with(1, 500*gibibyte, 1).edit(1, disks(c.free)).opened(DiskFilling, c.open, one).want(t, "after "+string(c.open), DiskFilling, c.want)
	}
	newSite("-").with(1, 500*gibibyte, 1).edit(1, disks(900, 40)).want(t, "one directory of two", DiskFilling, "error")
	newSite("-").with(1, 1<<20, 1).edit(1, disks(20)).want(t, "small logs on a disk that others fill", DiskFilling, "")
	newSite("-").with(1, 1<<20, 1).edit(1, disks(0)).want(t, "until it is really full", DiskFilling, "error")
	newSite("-").with(1, 0, 1).down(1).opened(DiskFilling, change.Error, one).want(t, "it has stopped the broker", DiskFilling, "unknown")
	newSite("--").with(880, gibibyte, 1).with(100, gibibyte, 2).want(t, "another has room", DiskFilling, "warning rebalance")
	newSite("--").with(880, gibibyte, 1).with(860, gibibyte, 2).want(t, "all are full", DiskFilling, "warning", "Grow the disk")
}

func TestANewBrokerThatIsBeingFilledIsNotTakenForStopping(t *testing.T) {
	for served, want := range map[bool]string{false: "info", true: "warning"} {
		newSite("--").with(2, 0, 1, 2).edit(2, func(b *cluster.BrokerState) {
			b.OutOfSync = 2
			b.Served = served
		}).want(t, "no replica in sync", BrokerOutOfSync, want)
	}
}
