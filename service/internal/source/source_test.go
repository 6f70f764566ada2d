package source

import (
	"testing"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

func TestDifferencesLeaveOutWhatIsUnknownOrCannotBeSaid(t *testing.T) {
	op := change.Operation{Configs: map[string]string{"cleanup.policy": "compact,delete"}}
	wants := WantsOf(op, cluster.Exact{Configs: true})
	with := func(key, value string) cluster.Configs {
		return cluster.Configs{Overrides: map[string]string{"cleanup.policy": "delete,compact", key: value}}
	}
	for name, c := range map[string]struct {
		configs cluster.Configs
		want    string
	}{
		"no overrides":      {cluster.Configs{}, "cleanup.policy is unset, not compact,delete"},
		"unknown configs":   {cluster.Configs{Unknown: "denied"}, ""},
		"a withheld value":  {cluster.Configs{Inherited: map[string]cluster.Setting{"cleanup.policy": {Hidden: true}}}, ""},
		"another override":  {with("segment.ms", "3600000"), "segment.ms is 1h, not unset"},
		"a throttle":        {with("follower.replication.throttled.replicas", "0:1"), ""},
		"a vendor's range":  {with("min.insync.replicas", "-5"), ""},
		"a template's look": {with("vendor.path", "${topic}"), ""},
	} {
		if got := Describe(Differences(wants, cluster.Topic{Configs: c.configs})); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
