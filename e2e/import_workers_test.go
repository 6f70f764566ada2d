package e2e

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

// The sources that move from a standalone worker to a distributed one. All read the same lines.
const (
	plainSource    = "plain"
	ownTopicSource = "own"    // gets an offsets topic of its own before the import
	lateSource     = "late"   // gets one after it
	mirrorSource   = "mirror" // its source partitions have three members
	slashSource    = "logs/in"
)

const importSecret = "hunter2-of-a-moved-connector"

// importScene is a distributed worker, and the sources that a standalone one has run.
type importScene struct {
	*apitest.Service
	t       *testing.T
	kafka   *apitest.Kafka
	worker  *testenv.Worker
	input   string
	lines   []string
	sources map[string]configs
	outputs map[string]string   // by source: the topic that it writes
	want    map[string][]string // by source: what that topic should hold
}

func TestMovingOffAStandaloneWorker(t *testing.T) { testMoveOffStandalone(t, configs{}, 0) }

func testMoveOffStandalone(t *testing.T, properties configs, restarts int) {
	t.Parallel()
	m := newImportScene(t, properties)
	file := m.runStandalone()
	m.worker.WaitReady(t)
	m.importAndGoOn(file)
	for i := range restarts {
		m.worker.Stop()
		m.worker.Start()
		m.addLine(fmt.Sprint("after restart ", i))
		m.awaitOutputs()
	}
	m.removeWhatWasLeft()
	m.removeWithTheWorkersDown()
	apitest.Lacks(t, m.Log()+m.Tables(), importSecret)
}

func newImportScene(t *testing.T, properties configs) *importScene {
	kafka := apitest.Real(t)
	p := kafka.Prefix
	m := &importScene{
		t:       t,
		kafka:   kafka,
		input:   apitest.WriteFile(t, "<in & out>.txt", ""), // Go's JSON would escape these, and Connect's does not
		sources: map[string]configs{},
		outputs: map[string]string{mirrorSource: p + "far." + p + "lines"},
		want:    map[string][]string{},
	}
	maps.Copy(properties, configs{
		"group.id":                  p + "workers",
		"config.storage.topic":      p + "configs",
		"offset.storage.topic":      p + "offsets",
		"status.storage.topic":      p + "status",
		"offset.storage.partitions": "5",
		"status.storage.partitions": "1",
	})
	m.worker = testenv.StartConnect(t, testenv.Kafka(t), properties)
	t.Cleanup(func() {
		m.worker.Kill()
		_, _ = kafka.Admin.DeleteGroups(context.Background(), p+"workers", "connect-"+p+"sink")
	})
	for i, name := range []string{plainSource, ownTopicSource, lateSource, slashSource} {
		m.outputs[name] = fmt.Sprint(p, "out-", i)
		m.sources[name] = configs{"connector.class": "FileStreamSource", "file": m.input, "topic": m.outputs[name], "database.password": importSecret}
	}
	brokers := strings.Join(kafka.Brokers, ",")
	m.sources[mirrorSource] = configs{
		"connector.class":                  "MirrorSourceConnector",
		"source.cluster.alias":             p + "far",
		"source.cluster.bootstrap.servers": brokers,
		"target.cluster.bootstrap.servers": brokers,
		"topics":                           p + "lines",
		"replication.factor":               "1",
		"emit.offset-syncs.enabled":        "false",
		"sync.topic.acls.enabled":          "false",
		"sync.topic.configs.enabled":       "false",
		"key.converter":                    "org.apache.kafka.connect.converters.ByteArrayConverter",
		"value.converter":                  "org.apache.kafka.connect.converters.ByteArrayConverter",
	}
	for _, topic := range append(slices.Collect(maps.Values(m.outputs)), p+"lines") {
		kafka.Create(topic, 1, 1, nil)
	}
	known := "connect: [{name: workers, url: %q, group_id: %[2]sworkers, config_topic: %[2]sconfigs, offset_topic: %[2]soffsets, status_topic: %[2]sstatus}]"
	m.Service = apitest.Start(t, apitest.Options{Brokers: kafka.Brokers, Cluster: fmt.Sprintf(known, m.worker.URL, p)})
	return m
}

// addLine gives every source one more record to deliver.
func (m *importScene) addLine(line string) {
	file, err := os.OpenFile(m.input, os.O_APPEND|os.O_WRONLY, 0)
	mustInMove(m.t, err)
	_, err = fmt.Fprintln(file, line)
	mustInMove(m.t, err, file.Close())
	m.kafka.Write(&kgo.Record{Topic: m.kafka.Prefix + "lines", Value: []byte(line)})
	m.lines = append(m.lines, line)
	for name := range m.sources {
		m.want[name] = append(m.want[name], line)
	}
}

// awaitOutputs waits for each source's last record, by when any that came twice is there too.
func (m *importScene) awaitOutputs() {
	m.t.Helper()
	for name := range m.sources {
		var got []string
		testenv.Eventually(m.t, "the records of "+name, func() bool {
			got = wire.Each(committedRecords(m.t, m.kafka, m.outputs[name]), func(r *kgo.Record) string { return string(r.Value) })
			return len(got) > 0 && got[len(got)-1] == m.lines[len(m.lines)-1]
		})
		apitest.Equal(m.t, "the records of "+name, got, m.want[name])
	}
}

func (m *importScene) create(name, state string) {
	askWorker(m.t, m.worker, http.MethodPost, "/connectors", object{"name": name, "config": m.sources[name], "initial_state": state})
}

func (m *importScene) awaitState(name, state string) {
	m.t.Helper()
	testenv.Eventually(m.t, name+" to be "+state, func() bool {
		list := apitest.Decode[wire.ConnectorList](m.Viewer.Get(connectClusters+"/workers/connectors"), 200)
		return slices.ContainsFunc(list.Items, func(c wire.Connector) bool {
			return c.Name == name && orNull(c.State) == state && (state != "STOPPED" || len(c.Tasks) == 0)
		})
	})
}

// awaitCommitted waits until a file source's offset in the topic is at the end of the input.
func (m *importScene) awaitCommitted(name, topic string) {
	m.t.Helper()
	end := fmt.Sprintf(`{"position":%d}`, len(strings.Join(m.lines, "\n"))+1)
	testenv.Eventually(m.t, name+" to commit "+end, func() bool { return m.lastValue(name, topic) == end })
}

func (m *importScene) lastValue(name, topic string) string {
	values := valuesUnder(m.t, m.kafka, m.kafka.Prefix+topic, fmt.Sprintf(`["%s",{"filename":"%s"}]`, name, m.input))
	if len(values) == 0 {
		return "nothing"
	}
	return values[len(values)-1]
}

// runStandalone returns the file of a worker that has delivered two lines.
func (m *importScene) runStandalone() string {
	var connectors []configs
	for name, settings := range m.sources {
		connectors = append(connectors, maps.Clone(settings))
		connectors[len(connectors)-1]["name"] = name
	}
	m.addLine("one")
	m.addLine("two")
	standalone := testenv.StartStandalone(m.t, testenv.Kafka(m.t), connectors...)
	m.awaitOutputs()
	standalone.Stop()
	data, err := os.ReadFile(standalone.OffsetsFile)
	mustInMove(m.t, err)
	return string(data)
}

func (m *importScene) importAndGoOn(file string) {
	t, p, path := m.t, m.kafka.Prefix, importPath("workers")
	m.addLine("three")
	m.sources[ownTopicSource]["offsets.storage.topic"] = p + "own-offsets"
	m.create(ownTopicSource, "STOPPED")
	m.awaitState(ownTopicSource, "STOPPED")

	pending := m.Requester.Post(path, file).Change(202)
	apitest.Equal(t, "the steps", wire.Each(pending.Steps, func(s wire.Step) string { return strings.ReplaceAll(s.Summary, p, "") }), []string{
		"connector late: import 1 offset into offsets",
		"connector logs/in: import 1 offset into offsets",
		"connector mirror: import 1 offset into offsets",
		"connector own: import 1 offset into offsets",
		"connector own: import 1 offset into own-offsets",
		"connector plain: import 1 offset into offsets",
	})
	m.Approver.Approve(pending).Want(200)
	apitest.Equal(t, "a repeat", m.Requester.Post(path, file).Change(200).State, "unchanged")

	// A key that its own topic lacks hides the copy in the cluster's, so this one starts from the beginning, as the plan warned.
	m.sources[lateSource]["offsets.storage.topic"] = p + "late-offsets"
	m.want[lateSource] = append([]string{"one", "two"}, m.lines...)
	for _, name := range []string{plainSource, lateSource, mirrorSource, slashSource} {
		m.create(name, "RUNNING")
	}
	askWorker(t, m.worker, http.MethodPut, "/connectors/"+ownTopicSource+"/resume", nil)
	m.awaitOutputs()

	m.awaitCommitted(plainSource, "offsets")
	again := path + "?dry_run=true&connector=" + plainSource
	m.Requester.Post(again, file).Problem(422, "invalid-request", `"plain" is not stopped`, "stop_connector")
	askWorker(t, m.worker, http.MethodPut, "/connectors/"+plainSource+"/pause", nil)
	m.awaitState(plainSource, "PAUSED")
	m.Requester.Post(again, file).Problem(422, "invalid-request", "is not stopped")
	askWorker(t, m.worker, http.MethodPut, "/connectors/"+plainSource+"/stop", nil)
	m.awaitState(plainSource, "STOPPED")
	rewind := m.Requester.Post(path+"?connector="+plainSource, file).Change(202)
	apitest.Equal(t, "the rewind", offsetMoves(rewind.Steps[0].Diff), `{"position":14} to {"position":8}`)
	apitest.Equal(t, "its warning", rewind.Findings[0].Code, "import-replaces-offsets")
	askWorker(t, m.worker, http.MethodPut, "/connectors/"+plainSource+"/resume", nil)
	m.Approver.Approve(rewind).Problem(409, "change-stale", "is not stopped")
}

func (m *importScene) removeWhatWasLeft() {
	t, sink := m.t, m.kafka.Prefix+"sink"
	m.sources[sink] = configs{"connector.class": "FileStreamSink", "topics": m.outputs[plainSource], "file": t.TempDir() + "/out"}
	m.create(sink, "STOPPED")
	delete(m.sources, sink)
	m.Requester.Request(importPosition("workers", sink, 1)).Problem(422, "invalid-request", "is a sink")
	for _, topic := range []string{"offsets", "own-offsets"} {
		m.awaitCommitted(ownTopicSource, topic)
	}
	for _, name := range []string{ownTopicSource, sink} {
		askWorker(t, m.worker, http.MethodDelete, "/connectors/"+url.PathEscape(name), nil)
	}
	testenv.Eventually(t, "the deletions to show", func() bool {
		return len(apitest.Decode[wire.ConnectorList](m.Viewer.Get(connectClusters+"/workers/connectors"), 200).Items) == len(m.sources)-1
	})
	m.Requester.Request(removeOffsets("workers", sink)).Problem(404, "connector-not-found", "delete_group", "connect-"+sink)

	removal := removeOffsets("workers", ownTopicSource)
	done := m.Apply(removal)
	apitest.Equal(t, "the steps", stepOutcomes(done), []string{"remove_source_offsets applied", "remove_source_offsets applied"})
	m.Viewer.Get(offsetsPath("workers", ownTopicSource)).Problem(404, "connector-not-found")
	apitest.Equal(t, "a repeat", m.Requester.Request(removal).Change(200).State, "unchanged")
	applyUndo(m.Service, done)
	for _, topic := range []string{"offsets", "own-offsets"} {
		m.awaitCommitted(ownTopicSource, topic)
	}

	m.Apply(removal)
	m.want[ownTopicSource] = append(m.want[ownTopicSource], m.lines...)
	m.addLine("after the removal")
	m.create(ownTopicSource, "RUNNING")
	m.awaitOutputs()
}

func (m *importScene) removeWithTheWorkersDown() {
	t, removal := m.t, removeOffsets("workers", slashSource)
	m.Requester.Request(removal).Problem(422, "invalid-request", "stop every worker")
	m.worker.Stop()
	m.Requester.Request(removeOffsets("workers", plainSource)).Problem(503, "connect-unavailable")
	done := m.Apply(removal)
	apitest.Equal(t, "the warning", done.Findings[0].Code, "workers-taken-for-down")
	apitest.Equal(t, "its offset", m.lastValue(slashSource, "offsets"), "null")
	applyUndo(m.Service, done)
	m.awaitCommitted(slashSource, "offsets")

	m.Apply(removal)
	m.want[slashSource] = append(m.want[slashSource], m.lines...)
	m.addLine("after the stop")
	m.worker.Start()
	m.awaitOutputs()
}
