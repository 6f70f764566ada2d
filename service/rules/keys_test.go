package rules

import (
	"testing"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

func TestCompactionIsJudgedByTheKeys(t *testing.T) {
	ordinary := healthy(cluster.Application)
	doubted := ordinary.edited(func(s *Subject) { s.Class.Doubt = "it may not be read" })
	broken := healthy(cluster.ConnectOffsets).with("cleanup.policy=delete")
	for name, c := range map[string]struct {
		topic Subject
		keys  cluster.Keys
		want  string
	}{
		"all have keys":         {ordinary, cluster.Keys{Read: 9, Whole: true}, ""},
		"one has none":          {ordinary, cluster.Keys{Read: 9, Keyless: 1, Failure: "offline"}, "keyless-records:error"},
		"too many to read":      {ordinary, cluster.Keys{Read: 9}, "keys-unknown:warning"},
		"not tried":             {ordinary, cluster.Keys{Skipped: "sampling is off"}, "keys-unknown:warning"},
		"unreadable":            {ordinary, cluster.Keys{Failure: "denied"}, "keys-unknown:error"},
		"and of unknown kind":   {doubted, cluster.Keys{Failure: "denied"}, "kind-uncertain:error keys-unknown:warning"},
		"a special one's cure":  {broken, cluster.Keys{Read: 9, Keyless: 1}, ""},
		"rows among heartbeats": {healthy(cluster.DebeziumHeartbeat), cluster.Keys{Read: 9, Keyless: 1}, "keyless-records:error"},
	} {
		findings := Judge(Transition{Before: &c.topic, After: new(c.topic.with("cleanup.policy=compact")), Keys: &c.keys}, three)
		checkWording(t, findings)
		if got := brief(findings); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
