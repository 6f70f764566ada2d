package plan_test

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/plan"
)

type values = map[string]string

const (
	day  = "86400000"
	week = "604800000"
)

var brokerDefaults = values{
	"cleanup.policy": "delete", "retention.ms": week, "retention.bytes": "-1", "min.insync.replicas": "2", "compression.type": "producer",
	"unclean.leader.election.enable": "false", "local.retention.ms": "-2", "delete.retention.ms": day, "segment.ms": week,
	"min.compaction.lag.ms": "0", "max.compaction.lag.ms": "9223372036854775807", "message.timestamp.type": "CreateTime", "vendor.tier": "hot",
}

// world is a model of a three-broker cluster, written apart from the planner's own.
type world struct {
	id       string
	defaults values
	topics   map[string]*topic
	moving   map[string]bool
	denied   map[string]error
	made     int
	also     func(*plan.Facts) // adds what the model leaves out
}

type topic struct {
	id                   string
	partitions, replicas int32
	configs              values
	metadata             cluster.Metadata
	configsUnknown       string
	placed               map[int32][]int32 // partitions that are not on the first brokers
}

// newWorld holds "orders", of 6 partitions and 3 replicas, with these overrides.
func newWorld(overrides values) *world {
	w := &world{id: "cluster-1", defaults: merged(brokerDefaults), topics: map[string]*topic{}}
	w.add("orders", overrides)
	return w
}

func merged(all ...values) values {
	out := values{}
	for _, some := range all {
		for key, value := range some {
			out[key] = value
		}
	}
	return out
}

func (w *world) add(name string, overrides values) *topic {
	w.made++
	w.topics[name] = &topic{id: "id-" + strconv.Itoa(w.made), partitions: 6, replicas: 3, configs: merged(overrides)}
	return w.topics[name]
}

func (w *world) inherited(overrides values) map[string]cluster.Setting {
	settings := map[string]cluster.Setting{}
	for key, value := range w.defaults {
		if _, overridden := overrides[key]; !overridden {
			settings[key] = cluster.Setting{Value: value, Source: cluster.SourceDefault}
		}
	}
	return settings
}

func (w *world) facts() plan.Facts {
	view := cluster.View{ClusterID: w.id, Brokers: []cluster.Broker{{ID: 0}, {ID: 1}, {ID: 2}}, Unreadable: w.denied}
	for name, t := range w.topics {
		seen := cluster.Topic{Name: name, ID: t.id, Metadata: t.metadata, Configs: cluster.Configs{Unknown: t.configsUnknown}}
		if t.configsUnknown == "" {
			seen.Configs = cluster.Configs{Overrides: merged(t.configs), Inherited: w.inherited(t.configs)}
		}
		for id := range t.partitions {
			replicas, placed := t.placed[id]
			if !placed {
				replicas = []int32{0, 1, 2}[:t.replicas]
			}
			seen.Partitions = append(seen.Partitions, cluster.Partition{ID: id, Leader: replicas[0], Replicas: replicas, ISR: replicas})
		}
		view.Topics = append(view.Topics, seen)
	}
	slices.SortFunc(view.Topics, func(a, b cluster.Topic) int { return strings.Compare(a.Name, b.Name) })
	facts := plan.Facts{View: view, Reassigning: w.moving, Defaults: cluster.Defaults{Partitions: 4, ReplicationFactor: 3, Configs: w.inherited(nil)}}
	if w.also != nil {
		w.also(&facts)
	}
	return facts
}

// apply does what Kafka and the executor would do with the actions.
func (w *world) apply(actions ...change.Action) {
	for _, action := range actions {
		// The model has only topics, and no records.
		//exhaustive:ignore
		switch t := w.topics[action.Topic]; action.Kind {
		case change.Create:
			request := action.NewTopic()
			t = w.add(request.Name, request.Configs)
			t.partitions, t.replicas, t.metadata = request.Partitions, request.ReplicationFactor, action.Target.Patch(cluster.Metadata{})
		case change.SetConfigs:
			edit := action.ConfigEdit()
			t.configs = merged(t.configs, edit.Set)
			for _, key := range edit.Remove {
				delete(t.configs, key)
			}
		case change.AddPartitions:
			t.partitions = action.Growth().Partitions
		case change.Reassign:
			if t.placed == nil {
				t.placed = map[int32][]int32{}
			}
			maps.Copy(t.placed, action.Target.Replicas())
		case change.SetMetadata:
			t.metadata = action.Target.Patch(t.metadata)
		case change.Delete:
			delete(w.topics, action.Topic)
		}
	}
}

// build plans for a caller who may see every topic whose name does not start with "secret".
func (w *world) build(operations ...change.Operation) plan.Result {
	operations = slices.Clone(operations)
	for i := range operations {
		operations[i].Origin.Pointer = "/operations/" + strconv.Itoa(i)
	}
	prepared, faults := plan.Prepare(operations)
	visible := func(name string) bool { return !strings.HasPrefix(name, "secret") }
	result := plan.Build(plan.Request{Cluster: "prod", Operations: prepared, Visible: visible}, w.facts())
	result.Faults = append(faults, result.Faults...)
	return result
}

func (w *world) mustBuild(t testing.TB, operations ...change.Operation) plan.Result {
	t.Helper()
	result := w.build(operations...)
	if len(result.Faults) > 0 {
		t.Fatalf("faults: %+v", result.Faults)
	}
	return result
}

func filed(result plan.Result) change.Change {
	return change.Change{Cluster: "prod", State: change.Pending, Risk: result.Risk, Findings: result.Findings, Plan: result.Plan, Steps: change.NewSteps(result.Plan)}
}

type op = change.Operation

func set(key, value string) op {
	return op{Op: change.OpUpdate, Topic: "orders", Configs: values{key: value}}
}
func unset(key string) op {
	return op{Op: change.OpUpdate, Topic: "orders", RemoveConfigs: []string{key}}
}
func grow(to int32) op       { return op{Op: change.OpUpdate, Topic: "orders", Partitions: &to} }
func own(owner string) op    { return op{Op: change.OpUpdate, Topic: "orders", Owner: &owner} }
func create(name string) op  { return op{Op: change.OpCreate, Topic: name} }
func destroy(name string) op { return op{Op: change.OpDelete, Topic: name} }
