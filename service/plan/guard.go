package plan

import (
	"slices"

	"github.com/topicgate/topicgate/internal/change"
	"github.com/topicgate/topicgate/internal/cluster"
)

var brokerTopics = []string{"__consumer_offsets", "__transaction_state", "__share_group_state"}

// judge returns the findings that the actions introduce or worsen.
func judge(_ *state, actions []change.Action) []change.Finding {
	var findings []change.Finding
	for _, action := range actions {
		if slices.Contains(brokerTopics, cluster.CollisionKey(action.Topic)) {
			findings = append(findings, change.Finding{
				Code: "broker-topic", Severity: change.Critical, Topic: action.Topic,
				Message: action.Topic + " belongs to the brokers, which lose offsets or transactions when it is changed.",
				Remedy:  "Leave it out of the request.",
			})
		}
	}
	return findings
}

func blocks(findings []change.Finding) []change.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f change.Finding) bool { return !f.Severity.Blocks() })
}
