package e2e

import (
	"testing"

	"github.com/topicgate/topicgate/internal/testenv/apitest"
)

func TestAnExactFileThatDropsALabelLeavesAPolicysReach(t *testing.T) {
	s, _, _ := onSimulated(t, apitest.Options{Cluster: `policies: [{code: small, when: "has(topic.labels.tier)", require: "topic.partitions < 9"}]`})
	s.Apply(object{"op": "create", "topic": "gold", "labels": object{"tier": "gold"}})
	c := s.Requester.Post(fromPipeline+"&exact=true&dry_run", "topics: [{name: gold}]").Change(200)
	apitest.Equal(t, "risk and findings", []any{c.Risk, findingsInBrief(c.Findings)}, []any{"high", []string{"leaves-policy:warning"}})
}
