package config

import (
	"slices"
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

func noVariables(string) (string, bool) { return "", false }

func TestAFaultInAPolicyNamesItsLine(t *testing.T) {
	for entries, want := range map[string]string{
		"- code: a\n        require: topic.partition < 3":                   `f:6: require: a topic has no field "partition"; did you mean "partitions"?`,
		"- code: a\n        require: 'true'\n        when: topic.name ==":   "f:7: when: at character 14: Syntax error",
		"- code: a\n        require: 'true'\n        when: !topic.special":  "f:7: a value that starts with '!' is a YAML tag",
		"- code: a\n        require:":                                       "f:6: require has no value",
		"- {code: a}":                                                       `f:5: this policy lacks the key "require"`,
		"- {code: 'a:b', require: 'true'}":                                  "f:5: code must be up to 63",
		"- {code: usage-unknown, require: 'true'}":                          "f:5: code is that of a built-in rule",
		"- {code: a, require: 'true'}\n      - {code: a, require: 'false'}": "f:6: code is already that of the policy at line 5",
		"- {code: a, require: 'true', severity: fatal}":                     "f:5: severity must be critical, error, warning or info",
		"code: a": "f:4: policies must list at least one policy",
	} {
		if _, err := parse("f", []byte(minimal+"    policies:\n      "+entries), noVariables); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s\ngot %v\nwant %s", entries, err, want)
		}
	}
}

func TestTheExamplePoliciesDoWhatTheySay(t *testing.T) {
	c, err := Load("../../docs/examples/policies.yaml", noVariables)
	if err != nil {
		t.Fatal(err)
	}
	for i, example := range []struct {
		want []string
		edit func(*cluster.Topic)
	}{
		{nil, func(*cluster.Topic) {}},
		{[]string{"topic-naming"}, func(t *cluster.Topic) { t.Name = "Refunds" }},
		{[]string{"owner-required"}, func(t *cluster.Topic) { t.Metadata.Owner = "" }},
		{[]string{"max-partitions"}, func(t *cluster.Topic) { t.Partitions = make([]cluster.Partition, 49) }},
		{[]string{"max-retention"}, func(t *cluster.Topic) { t.Configs.Overrides["retention.ms"] = "-1" }},
		{[]string{"gold-is-durable"}, func(t *cluster.Topic) { t.Metadata.Labels = map[string]string{"tier": "gold"} }},
		{nil, func(t *cluster.Topic) {
			t.Configs.Overrides["retention.ms"], t.Configs.Overrides["cleanup.policy"] = "-1", "compact"
		}},
		{nil, func(t *cluster.Topic) {
			t.Name, t.Class.Kind, t.Metadata.Owner, t.Partitions = "__consumer_offsets", cluster.ConsumerOffsets, "", make([]cluster.Partition, 50)
		}},
	} {
		topic := cluster.Topic{Name: "payments.refund-requests", Partitions: make([]cluster.Partition, 48), Metadata: cluster.Metadata{Owner: "payments"}}
		topic.Configs.Overrides = map[string]string{"retention.ms": "2592000000", "retention.bytes": "-1", "cleanup.policy": "delete", "min.insync.replicas": "1"}
		example.edit(&topic)
		var got []string
		for _, finding := range c.Clusters[0].Policies.Judge(nil, topic) {
			if got = append(got, finding.Code); strings.Contains(finding.Message, "cannot be evaluated") {
				t.Error(finding.Message)
			}
		}
		if !slices.Equal(got, example.want) {
			t.Errorf("example %d breaks %v, want %v", i, got, example.want)
		}
	}
}
