//go:build long

package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/topicgate/topicgate/docs"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
	"github.com/topicgate/topicgate/service/plan"
)

var saveRelease = flag.String("save-release", "", "the `name` under which TestSaveRelease keeps its result in testdata/releases")

// TestSaveRelease has today's code write what later releases must open, and opens it once.
func TestSaveRelease(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if *saveRelease != "" {
		dir = filepath.Join("testdata", "releases", *saveRelease)
		mustInMove(t, os.Mkdir(dir, 0o750))
	}
	if t.Run("write", func(t *testing.T) { writeRelease(t, dir) }) {
		t.Run("open", func(t *testing.T) { testUpgrade(t, dir) })
	}
}

func writeRelease(t *testing.T, dir string) {
	r := startReleaseScene(t, "")
	r.fill("applied")
	r.fill("pending")
	r.fillBrokers()
	r.startService(testenv.Database(t))
	openSQLSession(t, r.Options.Database).awaitFirstSight()
	r.fillAccess()

	notes := savedNotes{Token: mintToken(r.Requester, object{"name": "pipeline"}).Token, Answers: map[string]any{}}
	guarded := r.Apply(createGuarded("guarded", 2))
	paths := []string{apitest.Path(guarded)}
	for _, kind := range plan.Kinds() {
		action := string(kind)
		requester := requesterOf(r.Service, releaseActions[action].admin)
		done := r.Approver.Approve(requester.Request(releaseActions[action].op("applied." + action)).Change(202)).Change(200)
		requireApplied(t, done, action)
		if kind == change.Create {
			requester = bearing(t, r.Service, notes.Token).With("Idempotency-Key", releaseKey)
		}
		pending := requester.Request(releaseActions[action].op("pending." + action)).Change(202)
		notes.Pending = append(notes.Pending, savedChange{Action: action, ID: *pending.ID, Digest: pending.Digest})
		paths = append(paths, apitest.Path(done), apitest.Path(pending))
	}

	notes.Head = apitest.Decode[wire.Verification](r.Admin.Get("/history/verify"), 200)
	history := fmt.Sprintf("/history?after=0&limit=%d", notes.Head.Position)
	notes.Answers[history] = object{"items": apitest.Decode[object](r.Admin.Get(history), 200)["items"]}
	for _, path := range paths {
		notes.Answers[path] = apitest.Decode[any](r.Admin.Get(path), 200)
	}
	// The rest of a topic is read from Kafka or judged anew, so it may differ.
	for _, path := range []string{topics + "/guarded", topics + "/applied.set_metadata"} {
		topic := apitest.Decode[object](r.Admin.Get(path), 200)
		notes.Answers[path] = object{"owner": topic["owner"], "description": topic["description"], "labels": topic["labels"], "kind": topic["kind"]}
	}

	r.Stop()
	r.worker.Stop()
	r.cluster.Save(filepath.Join(dir, releaseKafka))
	runPostgresTool(t, "pg_dump", "--inserts", "--no-owner", "--no-privileges", "--file", filepath.Join(dir, releaseDatabase), r.Options.Database)
	text, err := json.Marshal(notes)
	mustInMove(t, err, os.WriteFile(filepath.Join(dir, releaseNotes), text, 0o600), os.WriteFile(filepath.Join(dir, releaseOpenAPI), docs.OpenAPI, 0o600))
}

// fill makes what the actions of a stage work on. The records are years old, so no rule judges them otherwise as time passes.
func (r *releaseScene) fill(stage string) {
	for action := range releaseActions {
		if action == "create" {
			continue
		}
		name := stage + "." + action
		r.kafka.Create(name, 1, 1, nil)
		for _, place := range []string{"first", "second", "last"} {
			value := fmt.Appendf(nil, "the %s record of %s", place, name)
			r.kafka.Write(&kgo.Record{Topic: name, Value: value, Timestamp: time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)})
		}
	}
	for _, name := range []string{stage + ".commit_offsets", stage + ".delete_offsets", stage + ".delete_group"} {
		testenv.Eventually(r.t, "a commit for "+name, func() bool {
			return r.kafka.Admin.CommitAllOffsets(r.t.Context(), name, kadmOffsets(name, byPartition{0: 2})) == nil
		})
	}
	r.kafka.BareProducer(r.t, stage).Forgotten().Write(stage+".abort_transaction", 0, "hanging")
	r.fillConnectors(stage)
	r.fillStorage(stage)
	commitPosition(r.kafka, "workers-offsets", stage+".remove_source_offsets", 8)
	sink := r.connector(stage)
	settings, err := json.Marshal(configs{"connector.class": "org.apache.kafka.connect.file.FileStreamSinkConnector", "topics": sink.name})
	mustInMove(r.t, err)
	sink.ask(http.MethodPut, "/config", settings)
	sink.awaitOffsets(`"kafka_offset":3}`)
}

// fillAccess makes what is to be revoked and deleted. It takes the service, since a revoke goes by its ledger.
func (r *releaseScene) fillAccess() {
	for _, stage := range []string{"applied", "pending"} {
		r.Apply(grantRelease.op(stage + ".revoke"))
		r.kafka.CreateACLs(ownWriteEntry(stage + ".delete_acl"))
	}
}

func (r *releaseScene) fillStorage(stage string) {
	for action, record := range map[string][2]string{
		"rebuild_offsets": {offsetKey("files"), `{"position":8}`},
		"empty_statuses":  {"status-connector-files", `{"state":"RUNNING","worker_id":"w:8083","generation":1}`},
		"copy_configs":    {"connector-files", `{"properties":{"name":"files","connector.class":"Files"}}`},
	} {
		topic := stage + "." + action + ".grown"
		r.kafka.Create(topic, 2, 2, configs{"cleanup.policy": "compact"})
		writeOffset(r.kafka, topic, 1-homeOf(record[0], 2), record[0], record[1], 0)
	}
	r.kafka.Create(stage+".restore_storage.status", 1, 2, configs{"cleanup.policy": "compact,delete"})
}
