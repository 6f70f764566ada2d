package connector

import (
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/connectrecord"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/offsets"
	"github.com/topicgate/topicgate/service/rules"
)

// judgeResets gives only warnings, which are no part of a plan's digest.
func judgeResets(before resource.Facts, s *resource.State, actions []change.Action) (findings []change.Finding) {
	for _, action := range actions {
		if action.Kind != change.ResetConnector {
			continue
		}
		reset := action.Connector
		if reset.Type == cluster.SinkConnector {
			findings = append(findings, offsets.Judge(s, action)...)
			continue
		}
		have := before.Connectors[reset.ConnectorRef].Offsets
		findings = append(findings, rules.JudgeSourceReset(action.Ref(), byPartition(have), byPartition(reset.Offsets))...)
	}
	return findings
}

func byPartition(all []cluster.ConnectorOffset) rules.SourceOffsets {
	found := make(rules.SourceOffsets, len(all))
	for _, offset := range all {
		if partition := connectrecord.Canonical(offset.Partition); partition != nil {
			found[*partition] = connectrecord.Canonical(offset.Offset)
		}
	}
	return found
}
