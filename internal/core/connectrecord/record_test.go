package connectrecord

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const tombstone = "\x00tombstone"

type example[T any] struct {
	key, value string
	want       T
	err        error
}

func check[T any](t *testing.T, parse func(key, value []byte) (T, error), examples []example[T]) {
	t.Helper()
	for _, e := range examples {
		value := []byte(e.value)
		if e.value == tombstone {
			value = nil
		}
		got, err := parse([]byte(e.key), value)
		if diff := cmp.Diff(e.want, got); diff != "" || !errors.Is(err, e.err) {
			t.Errorf("%s = %s: error %v, want %v\n%s", e.key, e.value, err, e.err, diff)
		}
	}
}

var configs = []example[Config]{
	{key: "connector-a-b", value: `{"properties":{"x":"1","y":null}}`, want: Config{Type: ConnectorConfig, Connector: "a-b", Properties: map[string]Secret{"x": "1", "y": ""}}},
	{key: "task-a-1-12", value: `{"properties":{}}`, want: Config{Type: TaskConfig, Connector: "a-1", Task: 12, Properties: map[string]Secret{}}},
	{key: "commit-a", value: `{"tasks":2}`, want: Config{Type: Commit, Connector: "a", Tasks: 2}},
	{key: "tasks-fencing-a", value: `{"task-count":3}`, want: Config{Type: TaskFencing, Connector: "a", Tasks: 3}},
	{key: "target-state-a", value: `{"state":"PAUSED","state.v2":"STOPPED"}`, want: Config{Type: TargetState, Connector: "a", State: "STOPPED"}},
	{key: "target-state-a", value: `{"state":"STARTED"}`, want: Config{Type: TargetState, Connector: "a", State: "STARTED"}},
	{key: "restart-connector-a", value: `{"include-tasks":true,"only-failed":false}`, want: Config{Type: Restart, Connector: "a"}},
	{key: "logger-cluster-org.apache", value: `{"level":"DEBUG"}`, want: Config{Type: LoggerLevel}},
	{key: "session-key", value: `{"key":"c2VjcmV0","algorithm":"HmacSHA256","creation-timestamp":1700000000000}`, want: Config{Type: SessionKey}},
	{key: "connector-a", value: tombstone, want: Config{Type: ConnectorConfig, Connector: "a", Tombstone: true}},
	{key: "connector-", value: `{"properties":{}}`, err: ErrKey},
	{key: "task-a", value: `{"properties":{}}`, err: ErrKey},
	{key: "task-7", value: `{"properties":{}}`, err: ErrKey},
	{key: "connector-a", value: `{"properties":{"volts":230}}`, err: ErrValue},
	{key: "connector-a", value: `{"Properties":{}}`, err: ErrValue},
	{key: "connector-a", value: ``, err: ErrValue},
	{key: "commit-a", value: `{"tasks":-1}`, err: ErrValue},
	{key: "target-state-a", value: `{"state":"OHIO"}`, err: ErrValue},
}

var offsets = []example[Offset]{
	{key: `["a",{"z":1,"f":"x"}]`, value: `{"lsn":9223372036854775807}`, want: Offset{Connector: "a", Partition: []byte(`{"z":1,"f":"x"}`), Offset: []byte(`{"lsn":9223372036854775807}`)}},
	{key: `["a", null]`, value: tombstone, want: Offset{Connector: "a", Tombstone: true}},
	{key: `{"schema":null,"payload":["a",{}]}`, value: `{"schema":null,"payload":{"p":1}}`, want: Offset{Connector: "a", Partition: []byte(`{}`), Offset: []byte(`{"p":1}`), Enveloped: true}},
	{key: `["a",{},1]`, value: `{}`, err: ErrKey},
	{key: `[null,{}]`, value: `{}`, err: ErrKey},
	{key: `["a",{"n": {}}]`, value: `{}`, err: ErrKey},
	{key: `["a",{}]`, value: `{"n": [1]}`, err: ErrValue},
	{key: `["a",{}]`, value: `42`, err: ErrValue},
}

const running = `{"state":"RUNNING","trace":null,"worker_id":"w:8083","generation":4}`

var statuses = []example[Status]{
	{key: "status-connector-a", value: running, want: Status{Type: ConnectorStatus, Connector: "a", State: "RUNNING", WorkerID: "w:8083", Generation: 4}},
	{key: "status-task-a-b-3", value: `{"state":"FAILED","trace":"boom","worker_id":"w","generation":1,"version":"4.1"}`,
		want: Status{Type: TaskStatus, Connector: "a-b", Task: 3, State: "FAILED", Trace: "boom", WorkerID: "w", Generation: 1, Version: "4.1"}},
	{key: "status-topic-t:connector-a:b", value: `{"topic":{"name":"t","connector":"a:b","task":1,"discoverTimestamp":5}}`,
		want: Status{Type: TopicStatus, Connector: "a:b", Topic: "t", Task: 1, DiscoveredMillis: 5}},
	{key: "status-task-a-0", value: tombstone, want: Status{Type: TaskStatus, Connector: "a", Tombstone: true}},
	{key: "status-topic-t", value: running, err: ErrKey},
	{key: "status-connector-", value: running, err: ErrKey},
	{key: "status-connector-a", value: `{"state":"RUNNING"}`, err: ErrValue},
}

func TestParseConfig(t *testing.T) { check(t, ParseConfig, configs) }
func TestParseOffset(t *testing.T) { check(t, ParseOffset, offsets) }
func TestParseStatus(t *testing.T) { check(t, ParseStatus, statuses) }

func TestSecretsAreMasked(t *testing.T) {
	config, _ := ParseConfig([]byte("connector-a"), []byte(`{"properties":{"password":"hunter2"}}`))
	if config.Properties["password"] != "hunter2" {
		t.Fatal("the value is not readable")
	}
	var out strings.Builder
	for _, record := range []any{config, Status{Trace: "hunter2"}, Secret("hunter2")} {
		fmt.Fprintf(&out, "%v %+v %#v %s %q", record, record, record, record, record)
		slog.New(slog.NewJSONHandler(&out, nil)).Info("read", "record", record)
		slog.New(slog.NewTextHandler(&out, nil)).Info("read", "record", record)
	}
	if strings.Contains(out.String(), "hunter2") {
		t.Errorf("the password shows: %s", &out)
	}
}

func seed[T any](f *testing.F, examples []example[T]) {
	for _, e := range examples {
		f.Add([]byte(e.key), []byte(e.value))
	}
}

func FuzzParse(f *testing.F) {
	seed(f, configs)
	seed(f, offsets)
	seed(f, statuses)
	f.Fuzz(func(t *testing.T, key, value []byte) {
		_, configErr := ParseConfig(key, value)
		offset, offsetErr := ParseOffset(key, value)
		_, statusErr := ParseStatus(key, value)
		families := 0
		for _, err := range []error{configErr, offsetErr, statusErr} {
			if !errors.Is(err, ErrKey) {
				families++
			}
			if err != nil && err.Error() != ErrKey.Error() && err.Error() != ErrValue.Error() {
				t.Errorf("an error may repeat the record: %v", err)
			}
		}
		if families > 1 {
			t.Errorf("the key %q belongs to %d topics", key, families)
		}
		if _, err := json.Marshal(offset); err != nil {
			t.Errorf("an offset holds invalid JSON: %v", err)
		}
	})
}
