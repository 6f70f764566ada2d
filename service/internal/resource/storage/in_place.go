package storage

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/topicconfig"
	"github.com/topicgate/topicgate/internal/text/words"
	"github.com/topicgate/topicgate/service/internal/resource"
)

const cleanupPolicy = "cleanup.policy"

// trimmable is what a topic is set to while it is rebuilt in place. Kafka trims only under a policy with delete,
// and unlimited retention keeps that from deleting anything else. No worker starts on such a topic, which keeps them out meanwhile.
var trimmable = map[string]string{cleanupPolicy: "compact,delete", "retention.ms": "-1", "retention.bytes": "-1"}

var (
	offsetsStep  = inPlaceStep(cluster.WriteRecords, describeOffsets)
	statusesStep = inPlaceStep(cluster.EditConfigs, describeStatuses)
)

func inPlaceStep(ability cluster.Ability, describe func(change.Action) []string) resource.Step {
	return resource.Step{
		Since:   2,
		Order:   resource.OrderStorage,
		Event:   change.StorageRebuilt,
		Verb:    "rebuild",
		Ability: ability,
		Admit: func(p *resource.Planner, op change.Operation, _ change.Action) {
			p.Offers(op, "", cluster.PurgeRecords)
		},
		Rights:         rights,
		Describe:       describe,
		Apply:          resource.AlwaysHigh,
		Loses:          resource.Always,
		NeedsToRecheck: needWorkers,
		Recheck:        recheckWorkers,
		Abandoned:      abandonedInPlace,
		Afterwards:     afterInPlace,
		Write:          resource.Write{Carry: carryInPlace, Batch: 1},
	}
}

func describeOffsets(action change.Action) []string {
	rebuild := action.Rebuild
	phrases := []string{"rebuild in place with " + words.Count(rebuild.Kept, "offset")}
	if rebuild.Split > 0 {
		split := "settle " + words.Count(rebuild.Split, "split key")
		if unlisted := rebuild.Split - len(action.Diff); unlisted > 0 {
			split += fmt.Sprintf(" (%d listed, and %d more)", len(action.Diff), unlisted)
		}
		phrases = append(phrases, split)
	}
	if rebuild.InDoubt > 0 {
		phrases = append(phrases, fmt.Sprintf("%d in doubt", rebuild.InDoubt))
	}
	if rebuild.Away > 0 {
		phrases = append(phrases, "move "+words.Count(rebuild.Away, "key")+" home")
	}
	return phrases
}

func describeStatuses(change.Action) []string { return []string{"remove every status"} }

// borrowing is the edit that makes the topic trimmable.
func borrowing(action change.Action) cluster.ConfigEdit {
	return cluster.ConfigEdit{Topic: action.Topic, Set: trimmable}
}

// puttingBack is the edit that ends it.
func puttingBack(action change.Action) cluster.ConfigEdit {
	set, remove := action.Expect.Under(change.ConfigPrefix)
	return cluster.ConfigEdit{Topic: action.Topic, Set: set, Remove: remove}
}

// IsTrimmable reports whether a topic has the configs that a rebuild gives it while it works.
func IsTrimmable(configs cluster.Configs) bool {
	return shows(configs, cluster.ConfigEdit{Set: trimmable})
}

func shows(configs cluster.Configs, edit cluster.ConfigEdit) bool {
	for key, want := range edit.Set {
		if have, set := configs.Overrides[key]; !set || !topicconfig.Equal(key, have, want) {
			return false
		}
	}
	return configs.Unknown == "" && !slices.ContainsFunc(edit.Remove, func(key string) bool {
		_, set := configs.Overrides[key]
		return set
	})
}

func abandonedInPlace(step *change.Step, action change.Action) string {
	edit := puttingBack(action)
	var todo []string
	for _, key := range slices.Sorted(maps.Keys(edit.Set)) {
		todo = append(todo, "set "+key+"="+edit.Set[key])
	}
	for _, key := range edit.Remove {
		todo = append(todo, "remove "+key)
	}
	progress := "the rebuild is unfinished"
	if step.Saved.Outcome == change.StepApplied {
		progress = "the records are rebuilt"
	}
	return fmt.Sprintf("%s, and %s may be left with cleanup.policy=%s, on which no worker starts. In one update, %s",
		progress, action.Topic, trimmable[cleanupPolicy], strings.Join(todo, ", "))
}

func afterInPlace(_ change.Change, action change.Action, step change.Step) string {
	switch {
	case step.State == change.StepApplied:
		return "Start the workers once their topics have no error left in their findings"
	case step.Saved == nil:
		return ""
	case action.Kind == change.EmptyStatuses:
		return fmt.Sprintf("Keep the workers down, and ask for the rebuild of %s again", action.Topic)
	}
	return fmt.Sprintf("No winning offset was removed from %s. Keep the workers down, and ask for its rebuild again", action.Topic)
}
