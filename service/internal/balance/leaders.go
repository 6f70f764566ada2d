package balance

import "slices"

// evenLeaders evens the open brokers' numbers of preferred leaders by reordering the lists of the given partitions.
// It turns to the last of them first, and gives the lead only to replicas that may take it.
func (l *layout) evenLeaders(partitions []int, mayLead func(p, b int) bool) {
	counts := make([]int, len(l.brokers))
	for _, p := range l.partitions {
		if len(p.replicas) > 0 {
			counts[p.replicas[0]]++
		}
	}
	t := &leadTrade{layout: l, mayLead: mayLead, led: byPair[[]int](l)}
	for _, p := range partitions {
		t.list(p)
	}
	for changed := true; changed; {
		changed = level(l.open, counts, t)
	}
}

func anyReplica(_, _ int) bool { return true }

type leadTrade struct {
	*layout
	mayLead func(p, b int) bool
	// led lists, for a leader and a follower, the partitions that they share. Some may have another leader by now.
	led [][][]int
}

func (t *leadTrade) list(p int) {
	replicas := t.partitions[p].replicas
	for i := 1; i < len(replicas); i++ {
		if t.mayLead(p, replicas[i]) {
			led := &t.led[replicas[0]][replicas[i]]
			*led = append(*led, p)
		}
	}
}

func (t *leadTrade) offer(from, to int) int {
	for led := t.led[from][to]; len(led) > 0; led = led[:len(led)-1] {
		if p := led[len(led)-1]; t.partitions[p].replicas[0] == from {
			t.led[from][to] = led
			return p
		}
	}
	t.led[from][to] = nil
	return none
}

func (t *leadTrade) hand(p, _, to int) {
	t.putFirst(p, to)
	t.list(p)
}

// putFirst swaps a replica with the preferred leader.
func (l *layout) putFirst(p, b int) {
	replicas := l.partitions[p].replicas
	replicas[slices.Index(replicas, b)] = replicas[0]
	replicas[0] = b
}
