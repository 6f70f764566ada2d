package storage

import (
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/rules"
)

func judge(before resource.Facts, _ *resource.State, actions []change.Action) (findings []change.Finding) {
	for _, action := range actions {
		if action.Rebuild != nil {
			findings = append(findings, rules.JudgeRebuild(action, before.Storage[action.Topic].Strangers)...)
		}
	}
	return findings
}
