package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/topicgate/topicgate/internal/change"
	"github.com/topicgate/topicgate/internal/cluster"
	"github.com/topicgate/topicgate/internal/problem"
	"github.com/topicgate/topicgate/internal/suggest"
	"github.com/topicgate/topicgate/internal/topicconfig"
)

// MaxOperations is how many operations one change may hold.
const MaxOperations = 10_000

const (
	maxOwner       = 256
	maxDescription = 4096
	maxLabelKey    = 317 // as long as Kubernetes allows, so that its labels carry over
	maxLabelValue  = 1024
	maxLabels      = 64
	maxConfigs     = 256
)

var topicFields = []string{"topic", "partitions", "replication_factor", "configs", "owner", "description", "labels", "kind", "connect_group"}
var updateFields = append(slices.Clone(topicFields), "remove_configs", "remove_labels", "throttle")

var fieldsOf = map[change.Op][]string{
	change.OpCreate: topicFields,
	change.OpUpdate: updateFields,
	change.OpEnsure: updateFields,
	change.OpDelete: {"topic"},
	change.OpPurge:  {"topic", "time"},

	change.OpResetOffsets:   {"group", "topic", "to", "time", "offsets"},
	change.OpDeleteGroup:    {"group"},
	change.OpResetConnector: {"connect_cluster", "connector", "topic", "to", "time", "offsets", "source_offsets"},
}

func givenFields(op change.Operation) map[string]bool {
	return map[string]bool{
		"topic": op.Topic != "", "partitions": op.Partitions != nil, "replication_factor": op.ReplicationFactor != nil,
		"configs": len(op.Configs) > 0, "owner": op.Owner != nil, "description": op.Description != nil, "labels": len(op.Labels) > 0,
		"remove_configs": len(op.RemoveConfigs) > 0, "remove_labels": len(op.RemoveLabels) > 0, "throttle": op.Throttle != nil, "kind": op.Kind != nil, "connect_group": op.ConnectGroup != nil,
		"group": op.Group != "", "connect_cluster": op.ConnectCluster != "", "connector": op.Connector != "",
		"to": op.To != "", "time": op.Time != nil, "offsets": len(op.Offsets) > 0, "source_offsets": len(op.SourceOffsets) > 0,
	}
}

// Prepare checks all that can be checked without facts, and writes values as Kafka takes them.
// What is at fault is dropped, so that planning can go on and find the remaining faults too.
func Prepare(operations []change.Operation) ([]change.Operation, []problem.Fault) {
	if len(operations) > MaxOperations {
		detail := fmt.Sprintf("the request has %d operations; split it into changes of at most %d", len(operations), MaxOperations)
		return nil, []problem.Fault{{Kind: problem.Invalid, Pointer: "/operations", Detail: detail}}
	}
	var f faults
	var prepared []change.Operation
	position := map[[4]string]int{}
	for _, op := range operations {
		op, sound := f.check(op)
		if !sound {
			continue
		}
		subject := [...]string{op.Topic, op.Group, op.ConnectCluster, op.Connector}
		if op.Op == change.OpResetConnector {
			subject[0] = ""
		}
		if earlier, repeated := position[subject]; repeated {
			prepared[earlier] = f.merge(prepared[earlier], op)
			continue
		}
		position[subject] = len(prepared)
		prepared = append(prepared, op)
	}
	return prepared, f
}

// check is false for an operation that cannot be planned at all.
func (f *faults) check(op change.Operation) (change.Operation, bool) {
	if !f.checkShape(op) {
		return op, false
	}
	if !op.OnTopic() {
		return f.checkReset(op)
	}
	nameErr := cluster.CheckName(op.Topic)
	if nameErr != nil {
		f.invalid(op, nameField(op), "%s", nameErr)
	}
	op.Partitions = f.checkCount(op, "partitions", op.Partitions)
	op.ReplicationFactor = f.checkCount(op, "replication_factor", op.ReplicationFactor)
	if op.Throttle != nil && (*op.Throttle < 1 || op.ReplicationFactor == nil) {
		f.invalid(op, "/throttle", "throttle limits a change of replication_factor, in bytes a second; give both, with a throttle of 1 or more")
	}
	f.checkTime(op)
	op = f.checkConfigs(op)
	f.checkMetadata(op)
	if op.Owner != nil {
		op.Owner = new(cluster.TidyOwner(*op.Owner))
	}
	if nameErr != nil {
		f.checkKeys(op, nil)
	}
	return op, nameErr == nil
}

func (f *faults) checkShape(op change.Operation) bool {
	allowed, known := fieldsOf[op.Op]
	if !known {
		var names []string
		for _, name := range slices.Sorted(maps.Keys(fieldsOf)) {
			names = append(names, string(name))
		}
		f.add(problem.BadRequest, op, "/op", "there is no op %s; %s", problem.Quote(string(op.Op)), suggest.Hint(string(op.Op), names))
		return false
	}
	given, fits := givenFields(op), true
	for _, field := range slices.Sorted(maps.Keys(given)) {
		if given[field] && !slices.Contains(allowed, field) {
			f.add(problem.UnknownField, op, "/"+field, "%s does not take %s; it takes %s", op.Op, field, strings.Join(allowed, ", "))
			fits = false
		}
	}
	return fits
}

// checkCount reads -1 as Kafka does: the cluster's default, which is the same as leaving the field out.
func (f *faults) checkCount(op change.Operation, field string, count *int32) *int32 {
	if count == nil || *count >= 1 {
		return count
	}
	if *count != -1 {
		f.invalid(op, "/"+field, "%s is %d; give 1 or more, or leave it out", field, *count)
	}
	return nil
}

func (f *faults) checkConfigs(op change.Operation) change.Operation {
	given, removals := op.Configs, op.RemoveConfigs
	op.Configs, op.RemoveConfigs = map[string]string{}, nil
	if n := len(given) + len(removals); n > maxConfigs {
		f.invalid(op, "/configs", "the operation names %d configs, far more than a topic has; give at most %d", n, maxConfigs)
		return op
	}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		if err := topicconfig.CheckKey(key); err != nil {
			f.invalid(op, configField(key), "%s", err)
		} else if value, err := topicconfig.Normalize(key, given[key]); err != nil {
			f.invalid(op, configField(key), "%s", err)
		} else {
			op.Configs[key] = value
		}
	}
	for i, key := range removals {
		field := fmt.Sprintf("/remove_configs/%d", i)
		if err := topicconfig.CheckKey(key); err != nil {
			f.invalid(op, field, "%s", err)
		} else if _, both := given[key]; both {
			f.invalid(op, field, "%s is both set and removed; keep one of the two", key)
		} else if !slices.Contains(op.RemoveConfigs, key) {
			op.RemoveConfigs = append(op.RemoveConfigs, key)
		}
	}
	return op
}

func (f *faults) checkMetadata(op change.Operation) {
	if op.Owner != nil {
		f.checkLength(op, "/owner", "the owner", *op.Owner, maxOwner)
		if strings.ContainsFunc(*op.Owner, unicode.IsControl) {
			f.invalid(op, "/owner", "the owner %s holds a control character; write it on one line, as plain text", problem.Quote(*op.Owner))
		}
	}
	if op.Kind != nil && *op.Kind != "" && !cluster.Kind(*op.Kind).IsConnect() {
		f.invalid(op, "/kind", "kind cannot be %s; a change records only connect-configs, connect-offsets or connect-status, and the config's kinds sets the others", problem.Quote(*op.Kind))
	}
	if op.ConnectGroup != nil {
		f.checkLength(op, "/connect_group", "the Connect cluster's group", *op.ConnectGroup, maxGroupName)
	}
	if op.Description != nil {
		f.checkLength(op, "/description", "the description", *op.Description, maxDescription)
	}
	if n := max(len(op.Labels), len(op.RemoveLabels)); n > maxLabels {
		f.invalid(op, "/labels", "the operation names %d labels; give at most %d", n, maxLabels)
		return
	}
	for _, key := range slices.Sorted(maps.Keys(op.Labels)) {
		field := problem.Pointer("/labels", key)
		if key == "" || strings.ContainsFunc(key, func(r rune) bool { return r == '=' || unicode.IsControl(r) }) {
			f.invalid(op, field, "%s cannot be a label's key; use some text without '=' or control characters", problem.Quote(key))
		}
		f.checkLength(op, field, "a label's key", key, maxLabelKey)
		f.checkLength(op, field, "the label "+problem.Quote(key), op.Labels[key], maxLabelValue)
		if slices.Contains(op.RemoveLabels, key) {
			f.invalid(op, field, "the label %s is both set and removed; keep one of the two", problem.Quote(key))
		}
	}
}

func (f *faults) checkLength(op change.Operation, field, what, text string, limit int) {
	if n := utf8.RuneCountInString(text); n > limit {
		f.invalid(op, field, "%s has %d characters; shorten it to %d", what, n, limit)
	}
}

// checkKeys refuses near misses of known keys. Keys that the broker reports are a vendor's own,
// and one that resembles nothing is left to the broker.
func (f *faults) checkKeys(op change.Operation, reported func(key string) bool) (clean change.Operation) {
	isTypo := func(key, field string) bool {
		if topicconfig.Known(key) || reported != nil && reported(key) {
			return false
		}
		nearest, found := topicconfig.Suggest(key)
		if found {
			f.invalid(op, field, "there is no topic config %s; did you mean %q?", problem.Quote(key), nearest)
		}
		return found
	}
	clean = op
	clean.Configs = maps.Clone(op.Configs)
	for _, key := range slices.Sorted(maps.Keys(op.Configs)) {
		if isTypo(key, configField(key)) {
			delete(clean.Configs, key)
		}
	}
	clean.RemoveConfigs = slices.DeleteFunc(slices.Clone(op.RemoveConfigs), func(key string) bool { return isTypo(key, "/remove_configs") })
	return clean
}
