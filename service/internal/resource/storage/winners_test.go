package storage

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/connectrecord"
)

const partitions = 4

// logs is a topic's records, by partition.
type logs [partitions][]cluster.Record

func (l *logs) write(partition int32, key string, value []byte, millis int64) {
	next := int64(0)
	if n := len(l[partition]); n > 0 {
		next = l[partition][n-1].Offset + 1
	}
	l[partition] = append(l[partition], cluster.Record{Partition: partition, Offset: next, Millis: millis, Key: []byte(key), Value: value})
}

func (l *logs) tally(ends map[int32]int64) *tally {
	t := newTally(partitions, ends)
	for _, records := range l {
		for _, record := range records {
			t.add(record)
		}
		t.endPartition()
	}
	return t
}

func (l *logs) winners(t *tally, test func(contest) bool) (records []cluster.Record) {
	for _, record := range slices.Concat(l[:]...) {
		if c := t.contests[idOf(record.Key)]; c.winner.is(record) && test(c) {
			records = append(records, record)
		}
	}
	return records
}

func TestWhichVersionWins(t *testing.T) {
	type version struct {
		fromHome int32
		value    string
		millis   int64
	}
	for name, c := range map[string]struct {
		versions []version
		want     string
	}{
		"the newer, at home":             {[]version{{1, "old", 1}, {0, "new", 2}}, "new"},
		"the last, whatever its clock":   {[]version{{0, "first", 9}, {0, "last", 1}}, "last"},
		"the newer, away":                {[]version{{0, "old", 1}, {1, "new", 2}}, "new in doubt"},
		"after two growths":              {[]version{{2, "old", 1}, {1, "new", 2}}, "new in doubt"},
		"at one time":                    {[]version{{1, "away", 1}, {0, "home", 1}}, "home in doubt"},
		"a tie that a newer one settles": {[]version{{1, "a", 1}, {2, "b", 1}, {0, "new", 2}}, "new"},
		"the same value":                 {[]version{{0, "same", 1}, {1, "same", 2}}, "same"},
		"a deletion at home":             {[]version{{1, "old", 1}, {0, "", 2}}, ""},
		"a deletion away":                {[]version{{0, "old", 1}, {1, "", 2}}, " in doubt"},
	} {
		for _, key := range []string{"a", "b", "c", "d", "e", "f"} { // so that home is read first, last and in between
			var l logs
			for _, v := range c.versions {
				value := []byte(v.value)
				if v.value == "" {
					value = nil
				}
				l.write((connectrecord.Home([]byte(key), partitions)+v.fromHome)%partitions, key, value, v.millis)
			}
			tally := l.tally(nil)
			got := string(l.winners(tally, func(contest) bool { return true })[0].Value)
			if tally.count(contest.inDoubt) > 0 {
				got += " in doubt"
			}
			if got != c.want {
				t.Errorf("%s, for the key %s: got %q, want %q", name, key, got, c.want)
			}
		}
	}
}

// A rebuild may stop after any record and after the trim of any partition. Resumed or planned anew, it must keep the same offsets.
func TestARebuildThatStopsAnywhereKeepsItsWinners(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var l logs
		for range rapid.IntRange(1, 30).Draw(t, "records") {
			value := rapid.SampledFrom([][]byte{nil, {}, []byte("1"), []byte("2")}).Draw(t, "value")
			key := rapid.SampledFrom([]string{"a", "b", "c", "d"}).Draw(t, "key")
			l.write(rapid.Int32Range(0, partitions-1).Draw(t, "partition"), key, value, rapid.Int64Range(1, 5).Draw(t, "time"))
		}
		ends := map[int32]int64{}
		for partition, records := range l {
			ends[int32(partition)] = int64(len(records))
		}
		planned := l.tally(nil).checksum()
		requireSame := func(after string) {
			if resumed, anew := l.tally(ends), l.tally(nil); resumed.checksum() != planned || resumed.strays > 0 || anew.checksum() != planned {
				t.Fatalf("the winners have changed after %s", after)
			}
		}
		for _, winner := range l.winners(l.tally(ends), contest.toAppend) {
			l.write(connectrecord.Home(winner.Key, partitions), string(winner.Key), winner.Value, 6)
			requireSame("an append")
		}
		for _, partition := range rapid.Permutation(slices.Sorted(maps.Keys(ends))).Draw(t, "order") {
			l[partition] = l[partition][ends[partition]:]
			requireSame(fmt.Sprint("the trim of ", partition))
		}
		if done := l.tally(ends); done.count(contest.toAppend)+done.count(contest.conflicts)+done.count(contest.aloneAway) > 0 {
			t.Fatal("it is not finished")
		}
	})
}

func TestConflictsInDoubtAreListedFirstAndForeignRecordsNever(t *testing.T) {
	var l logs
	split := func(key string, homeAt int64) {
		home := connectrecord.Home([]byte(key), partitions)
		l.write((home+1)%partitions, key, []byte(`{"n":1}`), 2)
		l.write(home, key, []byte(`{"n":2}`), homeAt)
	}
	for i := range 2 * mostListed {
		split(fmt.Sprintf(`["files",{"n":%d}]`, i), 3)
	}
	split("a customer's address", 1)
	listed := firstConflicts(l.tally(nil))
	for _, record := range slices.Concat(l[:]...) {
		listed.see(record, offsetWords)
	}
	diff := listed.diff()
	id := idOf([]byte("a customer's address"))
	want := fmt.Sprintf("offsets_in_doubt.(a key that is not Connect's, %x) (not shown)", id[:4])
	if got := diff[0].Field + " " + *diff[0].After; len(diff) != mostListed || got != want {
		t.Errorf("%d are listed, and the first is %q", len(diff), got)
	}
}

// The time for each key must not grow with their number.
func BenchmarkTally(b *testing.B) {
	for _, keys := range []int{50_000, 500_000} {
		var l logs
		for i := range keys {
			for _, partition := range []int{i % partitions, (i + 1) % partitions} {
				l.write(int32(partition), fmt.Sprintf(`["files",{"filename":"part-%d"}]`, i), fmt.Appendf(nil, `{"position":%d}`, partition), int64(partition))
			}
		}
		b.Run(fmt.Sprint(keys), func(b *testing.B) {
			for b.Loop() {
				firstConflicts(l.tally(nil))
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*keys), "ns/key")
		})
	}
}
