package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/kafka"
	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

const rescuePassword = "correct-horse-battery"

// rescueRig is a real worker whose sources each copy a file of their own to a topic, and a service that can be killed.
type rescueRig struct {
	*killable
	worker                         *testenv.Worker
	group, config, offsets, status string
	own                            string // the offsets topic of the source "own-topic"
	dir                            string
	states                         map[string]string // in which each connector must be
	lines                          map[string]int    // in each source's file
	delivered                      map[string]int    // of those, by a source that has since been halted
}

func newRescueRig(t *testing.T, kafka *apitest.Kafka, servers *testenv.Cluster, exactlyOnce bool) *rescueRig {
	p := kafka.Prefix
	r := &rescueRig{
		group: p + "workers", config: p + "red", offsets: p + "green", status: p + "blue", own: p + "grey",
		dir: t.TempDir(), states: map[string]string{}, lines: map[string]int{}, delivered: map[string]int{},
	}
	properties := configs{
		"group.id": r.group, "config.storage.topic": r.config, "offset.storage.topic": r.offsets, "status.storage.topic": r.status,
		"offset.storage.partitions": "2", "status.storage.partitions": "2", "plugin.path": testenv.LineSourcePlugin(t),
	}
	if exactlyOnce {
		properties["exactly.once.source.support"] = "enabled"
	}
	r.worker = testenv.StartConnect(t, servers, properties)
	r.worker.WaitReady(t)
	r.killable = newKillable(t, kafka, r.worker.URL, func(url string) string {
		return fmt.Sprintf("connect: [{name: etl, url: %q, group_id: %s, config_topic: %s, offset_topic: %s, status_topic: %s}]", url, r.group, r.config, r.offsets, r.status)
	})
	return r
}

// rest calls the worker until it answers with a success, or with a 404.
func (r *rescueRig) rest(method, path string, body any) string {
	r.t.Helper()
	var sent []byte
	if body != nil {
		sent, _ = json.Marshal(body)
	}
	return callUntilTaken(r.t, method, r.worker.URL+"/connectors"+path, sent, true)
}

// addSources starts these sources, and returns once each has delivered a line. A name says what is special about its source.
func (r *rescueRig) addSources(names ...string) {
	for _, name := range names {
		r.kafka.Create(r.topicOf(name), 1, 1, nil)
		mustInMove(r.t, os.WriteFile(r.fileOf(name), nil, 0o600))
		settings := configs{"connector.class": "LineSource", "file": r.fileOf(name), "topic": r.topicOf(name), "database.password": rescuePassword}
		switch name {
		case "file":
			settings["connector.class"] = "org.apache.kafka.connect.file.FileStreamSourceConnector"
		case "own-order":
			settings["own.order"] = "true"
		case "own-topic":
			settings["offsets.storage.topic"] = r.own
		}
		r.rest(http.MethodPut, "/"+name+"/config", settings)
		r.states[name] = "RUNNING"
		r.lines[name] = 0
	}
	r.feed()
}

func (r *rescueRig) fileOf(name string) string  { return filepath.Join(r.dir, name) }
func (r *rescueRig) topicOf(name string) string { return r.kafka.Prefix + "lines-" + name }

func (r *rescueRig) putIn(name, state string) {
	r.rest(http.MethodPut, "/"+name+"/"+stateWrites[state], nil)
	r.states[name] = state
	r.requireStates()
}

func (r *rescueRig) remove(name string) {
	r.rest(http.MethodDelete, "/"+name, nil)
	delete(r.states, name)
}

// requireStates waits until the workers have exactly the wanted connectors, with their tasks, in the wanted states.
func (r *rescueRig) requireStates() {
	r.t.Helper()
	got := map[string]string{}
	defer func() { apitest.Equal(r.t, "states", got, r.states) }()
	testenv.Eventually(r.t, "the connectors' states", func() bool {
		var listed map[string]struct {
			Status struct {
				Connector struct{ State string }
				Tasks     []struct{ State string }
			}
		}
		_ = json.Unmarshal([]byte(r.rest(http.MethodGet, "?expand=status", nil)), &listed)
		clear(got)
		for name, c := range listed {
			got[name] = c.Status.Connector.State
			for _, task := range c.Status.Tasks {
				if task.State != c.Status.Connector.State {
					got[name] += " with a task " + task.State
				}
			}
		}
		return maps.Equal(got, r.states)
	})
}

// feed adds a line to every source's file. It returns once the running ones have delivered and committed it,
// and requires that every source has delivered each of its lines once, in order, and a halted one no new line.
func (r *rescueRig) feed() {
	r.t.Helper()
	for name, state := range r.states {
		r.lines[name]++
		file, err := os.OpenFile(r.fileOf(name), os.O_APPEND|os.O_WRONLY, 0)
		mustInMove(r.t, err)
		_, err = fmt.Fprintf(file, "%03d\n", r.lines[name])
		mustInMove(r.t, err, file.Close())
		if state == "RUNNING" {
			r.delivered[name] = r.lines[name]
		}
	}
	for name, state := range r.states {
		var want []string
		for line := range r.delivered[name] {
			want = append(want, fmt.Sprintf("%03d", line+1))
		}
		var got []string
		testenv.Eventually(r.t, "the lines of "+name, func() bool {
			got = wire.Each(readRecords(r.t, r.kafka, r.topicOf(name)), func(record cluster.Record) string { return string(record.Value) })
			return slices.Contains(got, want[len(want)-1])
		})
		apitest.Equal(r.t, "the lines of "+name, got, want)
		if state == "RUNNING" {
			r.awaitCommit(name)
		}
	}
}

func (r *rescueRig) awaitCommit(name string) {
	r.t.Helper()
	want := fmt.Sprintf(`{"lines":%d}`, r.lines[name])
	if name == "file" {
		want = fmt.Sprintf(`{"position":%d}`, 4*r.lines[name])
	}
	testenv.Eventually(r.t, name+" to commit "+want, func() bool {
		return slices.ContainsFunc(readRecords(r.t, r.kafka, r.offsets), func(record cluster.Record) bool {
			return strings.HasPrefix(string(record.Key), `["`+name+`"`) && string(record.Value) == want
		})
	})
}

func (r *rescueRig) start() {
	r.t.Helper()
	r.worker.Start()
	r.worker.WaitReady(r.t)
	r.requireStates()
}

// surviveRestarts starts the stopped worker three times. At last the halted sources must go on from where they were.
func (r *rescueRig) surviveRestarts() {
	r.t.Helper()
	for i := range 3 {
		if i > 0 {
			r.worker.Stop()
		}
		r.start()
		r.feed()
	}
	for name := range r.states {
		r.putIn(name, "RUNNING")
	}
	r.feed()
}

// expire removes all records of the topics, as retention does under the policy that it leaves them with.
func expire(t *testing.T, kafka *apitest.Kafka, topics ...string) {
	t.Helper()
	for _, topic := range topics {
		kafka.Set(topic, "cleanup.policy", "compact,delete")
	}
	testenv.Eventually(t, "the records to go", func() bool {
		ends, err := kafka.Admin.ListEndOffsets(t.Context(), topics...)
		mustInMove(t, err)
		answers, err := kafka.Admin.DeleteRecords(t.Context(), ends.Offsets())
		return err == nil && answers.Error() == nil
	})
}

// readRecords returns a topic's committed records, partition by partition.
func readRecords(t *testing.T, witness *apitest.Kafka, name string) (records []cluster.Record) {
	t.Helper()
	client := kafka.New(kafka.Options{Brokers: witness.Brokers})
	defer client.Close()
	testenv.Eventually(t, "the records of "+name, func() bool {
		view, _ := client.Metadata(t.Context(), kafka.AnyBroker, []string{name})
		topic, exists := view.Topic(name)
		records = nil
		_, complete, _ := client.Read(t.Context(), topic, nil, 1<<40, func(record cluster.Record) { records = append(records, record) })
		return exists && complete
	})
	slices.SortStableFunc(records, func(a, b cluster.Record) int { return int(a.Partition - b.Partition) })
	return records
}

// lastOffsets returns the value of each key that has one, and requires that no key lies away from its home.
func lastOffsets(t *testing.T, kafka *apitest.Kafka, topic string) configs {
	t.Helper()
	last, partitions := configs{}, kafka.Topic(topic).Partitions
	for _, record := range readRecords(t, kafka, topic) {
		if home := homeOf(string(record.Key), partitions); record.Partition != home {
			t.Fatalf("%s lies in partition %d, and its home is %d", record.Key, record.Partition, home)
		}
		last[string(record.Key)] = string(record.Value)
		if record.Value == nil {
			delete(last, string(record.Key))
		}
	}
	return last
}

func rebuild(topic string) object { return object{"op": "rebuild_storage", "topic": topic} }

// requireNoPassword searches all that the service shows, logs and stores.
func (r *rescueRig) requireNoPassword() {
	r.t.Helper()
	shown := r.logs + r.Log() + r.Tables()
	paths := []string{apitest.Main + "/findings?fresh", "/history?limit=1000", apitest.Main + "/connect-clusters/etl/connectors?"}
	for _, c := range r.Admin.Changes("") {
		paths = append(paths, "/changes/"+*c.ID+"?")
	}
	for _, path := range paths {
		shown += r.Admin.Get(path).Want(200).Body + r.Admin.Get(path+"&format=text").Want(200).Body
	}
	apitest.Lacks(r.t, shown, rescuePassword, fmt.Sprintf("%x", rescuePassword))
}
