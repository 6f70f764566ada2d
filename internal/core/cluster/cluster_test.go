package cluster

import (
	"maps"
	"strings"
	"testing"
)

func TestCheckName(t *testing.T) {
	for name, says := range map[string]string{
		"a.B_c-9": "", "...": "", strings.Repeat("a", 249): "",
		"": "missing", ".": "cannot be named", "..": "cannot be named", strings.Repeat("a", 250): "250 characters",
		"a b": "' '", "a/b": "'/'", "é": "'é'", "a\n": `'\n'`,
	} {
		if err := CheckName(name); (err == nil) != (says == "") || err != nil && !strings.Contains(err.Error(), says) {
			t.Errorf("%q: got %v, want %q", name, err, says)
		}
	}
}

var ailing = Topic{Name: "orders", Partitions: []Partition{
	{ID: 0, Leader: 1, Replicas: []int32{1, 2, 3}, ISR: []int32{1, 2}},
	{ID: 1, Leader: NoLeader, Replicas: []int32{1, 2}},
	{ID: 2, Leader: 2, Replicas: []int32{2, 1}, ISR: []int32{2, 1}},
}}

func TestHealthAndPlacement(t *testing.T) {
	if under, offline := ailing.Health(); under != 2 || offline != 1 {
		t.Errorf("%d under-replicated, %d offline", under, offline)
	}
	if ailing.ReplicationFactor() != 2 || !ailing.On(3) || ailing.On(4) {
		t.Errorf("replication factor %d; on 3: %t; on 4: %t", ailing.ReplicationFactor(), ailing.On(3), ailing.On(4))
	}
}

func TestOneUnknownPartMakesTheSumUnknown(t *testing.T) {
	size := ailing.Size(Sizes{Partitions: map[TopicPartition]Size{
		{"orders", 0}: {Leader: Known(1), Total: Known(3)}, {"orders", 1}: {Leader: Known(0)}, {"orders", 2}: {Leader: Known(4), Total: Known(8)},
	}})
	if size.Leader != Known(5) || size.Total.Ptr() != nil {
		t.Errorf("got %+v", size)
	}
}

func TestWithLeavesSharedMapsAlone(t *testing.T) {
	before := Configs{Overrides: map[string]string{"a": "1", "b": "2"}, Inherited: map[string]Setting{"c": {Value: "3"}, "secret": {Hidden: true}}}
	snapshot := before.Effective()
	after := before.With(map[string]string{"c": "4"}, []string{"a", "b"}, map[string]Setting{"a": {Value: "0"}})
	for key, want := range map[string]string{"a": "0", "b": "", "c": "4", "secret": ""} {
		if got, known := after.Value(key); got != want || known != (want != "") {
			t.Errorf("%s: got %q, %t", key, got, known)
		}
	}
	if _, leaked := before.Inherited["a"]; leaked || !maps.Equal(before.Effective(), snapshot) {
		t.Errorf("the original is now %+v", before)
	}
}
