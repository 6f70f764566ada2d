package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/text/suggest"
)

// MaxOperations is how many operations one change may hold.
const MaxOperations = 10_000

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
