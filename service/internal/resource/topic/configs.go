package topic

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/topicconfig"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/fields"
)

var configsStep = resource.Step{
	Since:          1,
	Order:          resource.OrderConfigs,
	OrderOf:        orderOfConfigs,
	Event:          change.TopicUpdated,
	Verb:           "set the configs of",
	Ability:        cluster.EditConfigs,
	Rights:         ownTopic,
	Describe:       describeDiff,
	Apply:          withinReach(applyConfigs),
	Compacts:       startsCompaction,
	Loses:          losesRecords,
	NeedsToRecheck: needsDefaults,
	Observe:        observeConfigs,
	Undo:           undoConfigs,
	Baseline:       configsBaseline,
	Write:          resource.Write{Send: sendConfigs, Validate: validateConfigs, ByController: true},
}

// losesRecords is true of compaction, and of every cut in retention, which is what has a stake here.
// A cut that drops nothing when it is planned can drop everything by the time it is approved.
func losesRecords(action change.Action) bool { return action.Stake != nil || startsCompaction(action) }

// meaningDependsOn names what decides the effect of a config besides its own value.
var meaningDependsOn = map[string][]string{
	cleanupPolicy:  {change.EffectivePrefix + retentionMs, change.EffectivePrefix + retentionBytes},
	retentionMs:    {change.EffectivePrefix + cleanupPolicy},
	retentionBytes: {change.EffectivePrefix + cleanupPolicy},
	minISR:         {change.FieldReplicationFactor},
}

// configTarget returns the overrides that the operation would change.
func configTarget(op change.Operation, topic cluster.Topic) change.Fields {
	target := change.Fields{}
	for key, value := range op.Configs {
		if have, overridden := topic.Configs.Overrides[key]; !overridden || !topicconfig.Equal(key, have, value) {
			target[change.ConfigPrefix+key] = &value
		}
	}
	for _, key := range op.RemoveConfigs {
		if _, overridden := topic.Configs.Overrides[key]; overridden {
			target[change.ConfigPrefix+key] = nil
		}
	}
	return target
}

func setConfigs(p *resource.Planner, op change.Operation, topic cluster.Topic, afterMove bool) {
	action := change.Action{Kind: change.SetConfigs, Topic: op.Topic, AfterMove: afterMove, Target: configTarget(op, topic)}
	if len(action.Target) == 0 {
		return
	}
	after := configsAfter(topic, action, p.Defaults)

	var reliesOn []string
	for _, name := range action.Target.Names() {
		_, key := fields.Split(name)
		action.Diff = append(action.Diff, configDiff(key, topic.Configs, after))
		reliesOn = append(reliesOn, change.EffectivePrefix+key)
		reliesOn = append(reliesOn, meaningDependsOn[key]...)
		if action.Target[name] == nil {
			reliesOn = append(reliesOn, change.DefaultPrefix+key)
		}
	}
	p.Emit(action, reliesOn...)
}

func configDiff(key string, before, after cluster.Configs) change.Diff {
	diff := change.Diff{Field: change.ConfigPrefix + key, Before: effective(before, key), After: lookup(after.Overrides, key)}
	if _, overridden := before.Overrides[key]; !overridden {
		diff.Inherited = diff.Before
	} else if diff.After == nil {
		diff.Inherited = effective(after, key)
	}
	return diff
}

func checkTogether(p *resource.Planner, op change.Operation, configs cluster.Configs) {
	if len(op.Configs)+len(op.RemoveConfigs) == 0 {
		return
	}
	for _, err := range topicconfig.CheckTogether(configs.Value) {
		p.Invalid(op, "/configs", "%s: %s", op.Topic, err)
	}
}

func configsAfter(topic cluster.Topic, action change.Action, defaults cluster.Defaults) cluster.Configs {
	request := action.ConfigEdit()
	return topic.Configs.With(request.Set, request.Remove, defaults.Fallbacks())
}

func orderOfConfigs(action change.Action) resource.Order {
	if action.AfterMove {
		return resource.OrderAfterMove
	}
	return resource.OrderConfigs
}

func applyConfigs(s *resource.State, action change.Action) change.Risk {
	before, after := edit(s, action, func(t *cluster.Topic) { t.Configs = configsAfter(*t, action, s.Defaults) })
	risk := change.Low
	for name := range action.Target {
		_, key := fields.Split(name)
		risk = risk.Max(fields.ConfigRisk(key, before.Configs, after.Configs))
	}
	return risk
}

func startsCompaction(action change.Action) bool {
	after, changes := action.Target[change.ConfigPrefix+cleanupPolicy]
	before := action.Expect.Text(change.EffectivePrefix + cleanupPolicy)
	return changes && !mayCompact(&before) && mayCompact(cmp.Or(after, action.Expect[change.DefaultPrefix+cleanupPolicy]))
}

// mayCompact takes a policy that is unknown for one that compacts.
func mayCompact(policy *string) bool {
	return policy == nil || slices.Contains(topicconfig.List(*policy), "compact")
}

func needsDefaults(action change.Action, n *resource.Needs) {
	if len(action.ConfigEdit().Remove) > 0 {
		n.Reverts = append(n.Reverts, action.Topic)
	}
}

func observeConfigs(s *resource.State, action change.Action, seen resource.Sighting) resource.Sighting {
	if topic, exists := s.Topic(action.Topic); exists && topic.ID == action.Expect.Text(change.FieldID) {
		return noteDroppedConfigs(topic, action, seen)
	}
	return seen
}

// noteDroppedConfigs says so if overrides that the action sets are still as they were before.
// Some services answer "yes" to a config that they do not have, and store nothing.
func noteDroppedConfigs(topic cluster.Topic, action change.Action, seen resource.Sighting) resource.Sighting {
	var dropped []string
	for _, key := range slices.Sorted(maps.Keys(action.ConfigEdit().Set)) {
		name, have := change.ConfigPrefix+key, lookup(topic.Configs.Overrides, key)
		if !fields.Equal(name, have, action.Target[name]) && fields.Equal(name, have, action.Expect[name]) {
			dropped = append(dropped, key)
		}
	}
	if len(dropped) > 0 {
		seen.Instead += "; the broker seems to have dropped " + strings.Join(dropped, ", ") +
			", as some services do with a config that they do not support; check which ones yours takes, and leave out the others"
	}
	return seen
}

// undoConfigs adds to what is there, because a topic has two such steps when its min ISR waits for a move.
func undoConfigs(undo *resource.Undo, action change.Action, _ change.Step) {
	set, remove := fields.Only(action.Expect, action.Target).Under(change.ConfigPrefix)
	op := undo.Update(action.Topic)
	maps.Copy(set, op.Configs)
	op.Configs = set
	op.RemoveConfigs = append(op.RemoveConfigs, remove...)
}
