package rules

import (
	"fmt"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/source"
)

// The codes of the findings on topics and their files.
const (
	SourceLeft     = "source-left"
	SourceDrift    = "source-drift"
	SourceWillUndo = "source-will-undo"
	SourceChanges  = "source-changes"
)

var sourceRules = []rule{
	{
		Rule: Rule{
			Code:     SourceLeft,
			Severity: change.Warning,
			Summary:  "A topic's file no longer lists it.",
			Why:      "A manifest deletes nothing, so the topic keeps its records and its disk space while no file describes it.",
			Kinds:    cluster.Kinds,
		},
		check:    leftItsFile,
		measured: true,
	},
	{
		Rule: Rule{
			Code:     SourceDrift,
			Severity: change.Warning,
			Summary:  "A topic differs from what its file last applied.",
			Why:      "The file no longer tells the truth, and its next apply undoes the edit, whatever that commit is about.",
			Kinds:    cluster.Kinds,
		},
		check:    differsFromItsFile,
		measured: true,
	},
	listedGuard(SourceWillUndo, change.Warning, "A change goes against a topic's file.",
		"The next apply of that file will undo it, unless the file is edited too."),
	listedGuard(SourceChanges, change.Info, "A manifest drops topics, or takes them over from another file.",
		"No step shows that, because a topic's source is no part of a plan. Only the reply to the request has this finding."),
}

func leftItsFile(s Subject, _ Env) verdict {
	if s.File == nil || !s.File.Left {
		return verdict{}
	}
	return verdict{
		severity: change.Warning,
		message:  fmt.Sprintf("%s no longer lists %s, which still exists.", source.Name(*s.File), s.Name),
		remedy: fmt.Sprintf("List it in a file again, or ask for its deletion. To keep it without a file, send DELETE to its cluster's topics/%s/source.",
			s.Name),
	}
}

func differsFromItsFile(s Subject, _ Env) verdict {
	if s.File == nil || s.File.Left {
		return verdict{}
	}
	all := source.Differences(s.File.Wants, s.Topic)
	// A move inflates the count of replicas until the new ones are in sync.
	underReplicated, _ := s.Health()
	differences := slices.DeleteFunc(slices.Clone(all), func(d change.Diff) bool {
		return d.Field == change.FieldReplicationFactor && underReplicated > 0
	})
	switch {
	case len(all) > 0 && s.File.Applying:
		return unknown // these may be the file's own steps, which a fix would undo
	case len(differences) > 0:
	case len(all) > 0 || s.Configs.Unknown != "":
		return unknown
	default:
		return verdict{}
	}
	v := verdict{
		severity: change.Warning,
		message:  fmt.Sprintf("the topic differs from what %s last applied: %s.", source.Name(*s.File), source.Describe(differences)),
		remedy:   "If the topic is right, edit the file and apply it. If the file is right, apply it again and read the plan.",
		fix:      source.Fix(s.Topic, differences),
	}
	if slices.ContainsFunc(differences, func(d change.Diff) bool { return d.Field == change.FieldPartitions }) {
		v.remedy = fmt.Sprintf("Set partitions to %d in the file and apply it: Kafka cannot make them fewer, so the file is refused until then.", len(s.Partitions))
	}
	return v
}
