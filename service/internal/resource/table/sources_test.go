package table_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/plan"
)

var (
	stoppedSource = change.ConnectorRef{Cluster: "etl", Name: "jdbc"}
	deletedSource = change.ConnectorRef{Cluster: "etl", Name: "logs/old"}
)

// Its members are in no order, and one has characters that Go's JSON would escape.
const (
	stoppedKey = `["jdbc",{"table":"<a&b>","protocol":"1"}]`
	deletedKey = `["logs/old",{"filename":"a.log"}]`
)

var importSample = sample{op: change.Operation{
	Op:             change.OpImportOffsets,
	ConnectCluster: stoppedSource.Cluster,
	Connector:      stoppedSource.Name,
	Records:        []change.OffsetRecord{{Key: stoppedKey, Value: new(`{"id":9007199254740993}`)}},
}}

var removalSample = sample{op: change.Operation{
	Op:             change.OpResetConnector,
	ConnectCluster: deletedSource.Cluster,
	Connector:      deletedSource.Name,
	To:             change.ToEarliest,
}}

func storedOffsets(topic string, keys map[string]resource.StoredKey) resource.StoredOffsets {
	return resource.StoredOffsets{Topic: cluster.Topic{Name: topic, ID: "id-" + topic}, Keys: keys}
}

func worldSources() map[change.ConnectorRef]resource.SourceFacts {
	return map[change.ConnectorRef]resource.SourceFacts{
		stoppedSource: {
			SourceStanding: cluster.SourceStanding{Exists: true, Type: cluster.SourceConnector, Stopped: true},
			Topics: []resource.StoredOffsets{
				storedOffsets("jdbc-offsets", map[string]resource.StoredKey{}),
				storedOffsets("etl-offsets", map[string]resource.StoredKey{stoppedKey: {Value: new(`{"id":7}`)}}),
			},
		},
		deletedSource: {
			Topics: []resource.StoredOffsets{storedOffsets("etl-offsets", map[string]resource.StoredKey{deletedKey: {Value: new(`{"position":8}`)}})},
		},
	}
}

func keepNeededSources(facts resource.Facts, needs resource.Needs) {
	maps.DeleteFunc(facts.Sources, func(ref change.ConnectorRef, _ resource.SourceFacts) bool {
		return !slices.Contains(needs.Sources, ref) && !slices.Contains(needs.Emptied, ref)
	})
}

func disturbSource(t *testing.T, facts *resource.Facts, action change.Action, field string) {
	ref := change.ConnectorRef{Cluster: action.Ref().Parent, Name: action.Ref().Name}
	source := facts.Sources[ref]
	i := slices.IndexFunc(source.Topics, func(s resource.StoredOffsets) bool { return s.Topic.Name == action.Topic })
	other := resource.StoredKey{Value: new(`{"other":1}`)}
	switch key, isRecord := strings.CutPrefix(field, "records."); {
	case isRecord:
		source.Topics[i].Keys[key] = other
	case field == change.FieldID:
		source.Topics[i].Topic.ID = "made anew"
	case field == "offset_count":
		source.Topics[i].Keys[`["logs/old",{"filename":"b.log"}]`] = other
	case field == "offsets_topics":
		source.Topics = append(source.Topics, storedOffsets("another", nil))
	default:
		t.Fatalf("say here how to change %s of a source", field)
	}
	facts.Sources[ref] = source
}

func faultsOf(facts resource.Facts, op change.Operation) []problem.Fault {
	operations, faults := plan.Prepare([]change.Operation{op})
	request := plan.Request{Cluster: "prod", Operations: operations, Visible: func(string) bool { return true }}
	return append(faults, plan.Build(request, facts).Faults...)
}

func TestWhatRefusesAWriteToASourcesTopicsAlsoMakesItStale(t *testing.T) {
	for phrase, edit := range map[string]func(*resource.SourceFacts){
		"is not stopped":        func(s *resource.SourceFacts) { s.Stopped = false },
		"stop every worker":     func(s *resource.SourceFacts) { s.Stopped, s.Unaddressable = false, true },
		"is a sink":             func(s *resource.SourceFacts) { s.Type = cluster.SinkConnector },
		"a placeholder":         func(s *resource.SourceFacts) { s.Hidden = "it is a placeholder" },
		"may still run it":      func(s *resource.SourceFacts) { s.Exists, s.Stopped, s.MayExist = false, false, true },
		"green has a connector": func(s *resource.SourceFacts) { s.SharedWith = "green" },
		"no such topic":         func(s *resource.SourceFacts) { s.Refusal = "no such topic" },
		"rebuild_storage":       func(s *resource.SourceFacts) { s.Topics[0].Keys[stoppedKey] = resource.StoredKey{Away: true} },
	} {
		facts := world()
		source := facts.Sources[stoppedSource]
		edit(&source)
		facts.Sources[stoppedSource] = source
		if faults := faultsOf(facts, importSample.op); len(faults) != 1 || !strings.Contains(faults[0].Detail, phrase) {
			t.Errorf("%s: planned with the faults %+v", phrase, faults)
		}
		if reason, err := recheck(filed(mustPlan(t, importSample)), facts); !strings.Contains(reason, phrase) {
			t.Errorf("%s: rechecked as %q, %v", phrase, reason, err)
		}
	}
}

func TestAnImportTakesOnlyItsConnectorsOffsets(t *testing.T) {
	type records = []change.OffsetRecord
	for name, c := range map[string]struct {
		records records
		pointer string
	}{
		"none":                {nil, "/records"},
		"too many":            {make(records, 10_001), "/records"},
		"another connector's": {records{{Key: deletedKey}}, "/records/0/key"},
		"a config's key":      {records{{Key: "connector-jdbc"}}, "/records/0/key"},
		"an envelope":         {records{{Key: `{"schema":null,"payload":` + stoppedKey + `}`}}, "/records/0/key"},
		"a nested value":      {records{{Key: stoppedKey, Value: new(`{"a":{}}`)}}, "/records/0/value"},
		"an empty value":      {records{{Key: stoppedKey, Value: new("")}}, "/records/0/value"},
		"a key twice":         {records{{Key: stoppedKey, Topic: "etl-offsets"}, {Key: stoppedKey}}, "/records/1/key"},
		"another topic":       {records{{Key: stoppedKey, Topic: "orders"}}, "/records/0/topic"},
	} {
		op := importSample.op
		op.Records = c.records
		if faults := faultsOf(world(), op); len(faults) != 1 || faults[0].Pointer != c.pointer {
			t.Errorf("%s: got %+v", name, faults)
		}
	}
}

func TestAnImportTellsItsApproverWhatItDoes(t *testing.T) {
	const slotKey = `["logs/old",{"server":"shop"}]`
	for name, c := range map[string]struct {
		record         change.OffsetRecord
		summary, codes string
	}{
		"a tombstone": {
			change.OffsetRecord{Key: deletedKey},
			"remove 1 offset from etl-offsets", "import-replaces-offsets",
		},
		"a key with spaces": {
			change.OffsetRecord{Key: `["logs/old", {"filename": "a.log"}]`, Value: new(`{"position":4}`)},
			"import 1 offset into etl-offsets", "import-before-create import-key-unread",
		},
		"a space in a file's name": {
			change.OffsetRecord{Key: `["logs/old",{"filename":"a b.log"}]`, Value: new(`{"position": 4}`)},
			"import 1 offset into etl-offsets", "import-before-create",
		},
		"an earlier lsn": {
			change.OffsetRecord{Key: slotKey, Value: new(`{"lsn":400}`)},
			"import 1 offset into etl-offsets", "import-before-create import-replaces-offsets lsn-rewound",
		},
		"a later lsn": {
			change.OffsetRecord{Key: slotKey, Value: new(`{"lsn":600}`)},
			"import 1 offset into etl-offsets", "import-before-create import-replaces-offsets lsn-advanced",
		},
	} {
		facts := world()
		facts.Sources[deletedSource].Topics[0].Keys[slotKey] = resource.StoredKey{Value: new(`{"lsn":500}`)}
		op := importSample.op
		op.Connector = deletedSource.Name
		op.Records = []change.OffsetRecord{c.record}
		result := plan.Build(plan.Request{Cluster: "prod", Operations: []change.Operation{op}}, facts)
		var codes []string
		for _, finding := range result.Findings {
			codes = append(codes, finding.Code)
		}
		if !strings.HasSuffix(result.Summary, ": "+c.summary) || strings.Join(codes, " ") != c.codes {
			t.Errorf("%s: got %q with %v", name, result.Summary, codes)
		}
	}
}
