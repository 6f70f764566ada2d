package connector

import (
	"fmt"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/connectrecord"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
)

var importOp = resource.Op{
	Fields:  []string{"connect_cluster", "connector", "records"},
	Subject: subject,
	Check:   checkImport,
	Needs:   func(op change.Operation, n *resource.Needs) { n.Sources = append(n.Sources, keyOf(subject(op).Ref)) },
	Lower:   lowerImport,
}

var importStep = sourceStep(change.OffsetsImported, "import the offsets of")

func checkImport(f *resource.Faults, op change.Operation) (change.Operation, bool) {
	before := len(*f)
	checkNames(f, op)
	switch {
	case len(*f) > before:
	case len(op.Records) == 0:
		f.Invalid(op, "/records", "import_offsets needs records; post a standalone worker's file to the Connect cluster's offsets/import, which makes them")
	case len(op.Records) > maxRecords:
		f.Invalid(op, "/records", "%s", tooManyRecords(op))
	default:
		checkRecords(f, op)
	}
	return op, len(*f) == before
}

// checkRecords lets nothing into an offsets topic but what a worker could have written for the connector.
func checkRecords(f *resource.Faults, op change.Operation) {
	topicsOfKey := map[string][]string{}
	for i, record := range op.Records {
		at := fmt.Sprintf("/records/%d", i)
		key, keyErr := connectrecord.ParseOffset([]byte(record.Key), nil)
		earlier := topicsOfKey[record.Key]
		switch {
		case keyErr != nil || key.Enveloped || key.Connector != op.Connector:
			f.Invalid(op, at+"/key", `a record's key must be the text of a JSON list: the name %s, and its source partition as an object of plain values`,
				problem.Quote(op.Connector))
		case record.Value != nil && !isFlatObject([]byte(*record.Value)):
			f.Invalid(op, at+"/value", "a record's value must be the text of a JSON object of plain values, or null to remove the offset")
		case len(earlier) > 0 && (record.Topic == "" || earlier[0] == "" || slices.Contains(earlier, record.Topic)):
			f.Invalid(op, at+"/key", "two records have this key; keep one")
		}
		topicsOfKey[record.Key] = append(earlier, record.Topic)
	}
}

// lowerImport writes as a worker does: to the connector's own offsets topic, which alone it reads, and to the copy in the cluster's.
func lowerImport(p *resource.Planner, op change.Operation) {
	facts := p.Sources[keyOf(subject(op).Ref)]
	if facts.Refusal != "" {
		p.Invalid(op, "/connect_cluster", "%s", facts.Refusal)
		return
	}
	if facts.Exists && facts.Hidden != "" { // even if the topics in sight hold the offsets already
		p.Invalid(op, "/connector", "%s", whyHidden(problem.Quote(op.Connector), facts))
		return
	}
	topics := topicNames(facts)
	for i, record := range op.Records {
		if record.Topic != "" && !slices.Contains(topics, record.Topic) {
			p.Invalid(op, fmt.Sprintf("/records/%d/topic", i), "%s keeps no offsets in %s, but in %s; leave topic out",
				problem.Quote(op.Connector), problem.Quote(record.Topic), strings.Join(topics, " and "))
			return
		}
	}
	for _, stored := range facts.Topics {
		target := change.Fields{}
		for _, record := range op.Records {
			if record.Topic == "" || record.Topic == stored.Topic.Name {
				target[recordPrefix+record.Key] = record.Value
			}
		}
		if !emitRecords(p, op, change.ImportOffsets, stored, target) {
			return
		}
	}
}
