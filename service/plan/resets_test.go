package plan

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
)

// readerFacts has two topics that run from 10 to 20, and a group, a share group and a sink that read them.
func readerFacts() Facts {
	a, b := cluster.TopicPartition{Topic: "a"}, cluster.TopicPartition{Topic: "b"}
	log := cluster.Range{Start: cluster.Known(10), End: cluster.Known(20)}
	return Facts{
		View: cluster.View{Topics: []cluster.Topic{{Name: "a", ID: "1", Partitions: []cluster.Partition{{}}}, {Name: "b", ID: "2", Partitions: []cluster.Partition{{}}}}},
		Logs: map[cluster.TopicPartition]cluster.Range{a: log, b: log},
		Groups: map[string]cluster.Group{
			"strayed": {Name: "strayed", State: "Empty", Topics: []string{"a", "b"}, Committed: map[cluster.TopicPartition]int64{a: 3, b: 99}},
			"queue":   {Name: "queue", State: "Empty", Type: cluster.ShareGroup, Topics: []string{"a"}},
		},
		Connectors: map[change.ConnectorRef]ConnectorFacts{
			{Cluster: "c", Name: "sink"}:   {Connector: cluster.Connector{Type: cluster.SinkConnector, Topics: []string{"a", "b"}}},
			{Cluster: "c", Name: "source"}: {Connector: cluster.Connector{Type: cluster.SourceConnector}},
		},
	}
}

func planReset(facts Facts, op change.Operation) Result {
	if op.Op = change.OpResetOffsets; op.Connector != "" {
		op.Op, op.ConnectCluster = change.OpResetConnector, "c"
	}
	return Build(Request{Operations: []change.Operation{op}, Visible: func(string) bool { return true }}, facts)
}

func TestAResetCountsOnlyRecordsThatExist(t *testing.T) {
	for name, c := range map[string]struct {
		op                change.Operation
		replayed, skipped int64
	}{
		"from before the start":  {change.Operation{Group: "strayed", Topic: "a", To: change.ToLatest}, 0, 10},
		"from past the end":      {change.Operation{Group: "strayed", Topic: "b", To: change.ToEarliest}, 10, 0},
		"a sink with no commits": {change.Operation{Connector: "sink", To: change.ToLatest}, 0, 20},
		"one topic of a sink":    {change.Operation{Connector: "sink", Topic: "b", To: change.ToLatest}, 0, 10},
	} {
		result := planReset(readerFacts(), c.op)
		if len(result.Plan.Actions) != 1 {
			t.Fatalf("%s: no plan: %+v", name, result.Faults)
		}
		if stake := result.Plan.Actions[0].Stake; *stake.Replayed != c.replayed || *stake.Skipped != c.skipped {
			t.Errorf("%s: %d replayed and %d skipped", name, *stake.Replayed, *stake.Skipped)
		}
	}
}

func TestResetsThatCannotBePlanned(t *testing.T) {
	unreadable := func(f *Facts) {
		f.View.Topics, f.View.Unreadable = f.View.Topics[:1], map[string]error{"b": errors.New("no leader")}
	}
	offline := func(f *Facts) { delete(f.Logs, cluster.TopicPartition{Topic: "b"}) }
	nested := []cluster.ConnectorOffset{{Partition: json.RawMessage(`{"a":1}`), Offset: json.RawMessage(`{"at": [1]}`)}}
	for _, c := range []struct {
		op     change.Operation
		damage func(*Facts)
		kind   problem.Kind
		phrase string
	}{
		{change.Operation{Group: "strayed", Topic: "b", To: change.ToLatest}, unreadable, problem.KafkaUnavailable, "no leader"},
		{change.Operation{Connector: "sink", To: change.ToLatest}, unreadable, problem.KafkaUnavailable, "no leader"},
		{change.Operation{Connector: "sink", To: change.ToLatest}, offline, problem.KafkaUnavailable, "partition 0 of b"},
		{change.Operation{Group: "queue", Topic: "a", To: change.ToLatest}, nil, problem.Invalid, "share group"},
		{change.Operation{Connector: "sink", To: change.ToOffsets, Offsets: []change.Offset{{Offset: 10}}}, nil, problem.Invalid, "must name its topic"},
		{change.Operation{Connector: "sink", Topic: "c", To: change.ToLatest}, nil, problem.Invalid, "does not read c"},
		{change.Operation{Connector: "source", To: change.ToSourceOffsets, SourceOffsets: nested}, nil, problem.Invalid, "plain values"},
	} {
		facts := readerFacts()
		if c.damage != nil {
			c.damage(&facts)
		}
		result := planReset(facts, c.op)
		if len(result.Plan.Actions) > 0 || len(result.Faults) != 1 || result.Faults[0].Kind != c.kind || !strings.Contains(result.Faults[0].Detail, c.phrase) {
			t.Errorf("want only a fault with %q, got %d actions and %+v", c.phrase, len(result.Plan.Actions), result.Faults)
		}
	}
}

func TestAResetDoesNotOutliveItsTopic(t *testing.T) {
	for _, op := range []change.Operation{{Group: "strayed", Topic: "b", To: change.ToLatest}, {Connector: "sink", To: change.ToLatest}} {
		facts := readerFacts()
		c := change.Change{Risk: change.High, Plan: planReset(facts, op).Plan}
		for id, want := range map[string]string{"2": "", "3": "b was deleted and created again"} {
			facts.View.Topics[1].ID = id
			if got, err := Recheck(c, c.Plan.Actions, facts); got != want || err != nil {
				t.Errorf("%+v with the id %s: got %q (%v), want %q", op, id, got, err, want)
			}
		}
	}
}
