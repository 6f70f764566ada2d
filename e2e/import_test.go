package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

// The keys in the sample file "sources".
const (
	sampleLogKey   = `["logs",{"filename":"a.log"}]`
	sampleGoneKey  = `["logs",{"filename":"gone.log"}]`
	sampleTableKey = `["orders",{"table":"<café & bar>","protocol":"1","db":"shop"}]`
)

func TestAnImportWritesTheFilesBytesAtTheirHome(t *testing.T) {
	s, kafka, _ := onReal(t, apitest.Options{})
	provisionStorage(s, kafka)
	topic, path, file := kafka.Prefix+"offsets", importPath(kafka.Prefix), sampleOffsetsFile(t, "sources")
	kafka.Write(&kgo.Record{Topic: topic, Partition: homeOf(sampleGoneKey, 5), Key: []byte(sampleGoneKey), Value: []byte(`{"position":1}`)})

	apitest.Contains(t, s.Requester.Post(path+"?dry_run=true&format=text", file).Want(200).Body,
		`+ offsets.{"table":"<café & bar>","protocol":"1","db":"shop"}`, `{"incrementing":9007199254740993}`, `- offsets.{"filename":"gone.log"}`,
		`"logs" (1 offset and 1 removed)`, "Sinks have none there", "connect-<name>", "would read that topic only")
	planned := s.Requester.Post(path+"?dry_run=true", file).Change(200)
	apitest.Equal(t, "the risk", planned.Risk, "high")
	apitest.Equal(t, "records after a dry run", len(committedRecords(t, kafka, topic)), 1)
	s.As(apitest.Scoped).Post(path, file).Problem(403, "forbidden", "every topic")

	// The operations go out as JSON, come back, and wait in the database.
	pending := s.Requester.Post(apitest.Main+"/changes", object{"operations": planned.Operations}).Change(202)
	apitest.Equal(t, "the digest of the posted operations", pending.Digest, planned.Digest)
	done := s.Approver.Approve(pending).Change(200)
	apitest.Equal(t, "the events", allEventTypes(s.Viewer, done), applied("offsets.imported", "offsets.imported"))
	written := func() (values [][]string) {
		for _, key := range []string{sampleLogKey, sampleGoneKey, sampleTableKey} {
			values = append(values, valuesUnder(t, kafka, topic, key))
		}
		return values
	}
	want := [][]string{{`{"position":8}`}, {`{"position":1}`, "null"}, {`{"incrementing":9007199254740993}`}}
	apitest.Equal(t, "the topic", written(), want)
	repeat := s.Requester.Post(path, file).Change(200)
	apitest.Equal(t, "a repeat", []string{repeat.State, repeat.Findings[0].Code}, []string{"unchanged", "import-sources-only"})

	applyUndo(s, done)
	want = [][]string{append(want[0], "null"), append(want[1], `{"position":1}`), append(want[2], "null")}
	apitest.Equal(t, "the topic after the undo", written(), want)

	old := s.Requester.Post(path+"?connector=logs", sampleOffsetsFile(t, "old")).Change(202)
	apitest.Contains(t, s.Viewer.Get(apitest.Path(old)+"?format=text").Body, "envelope of old workers off 1 offset", "leaves out 2 records")
	s.Approver.Approve(old).Want(200)
	apitest.Equal(t, "an offset that had an envelope", valuesUnder(t, kafka, topic, `["logs",{"filename":"b.log"}]`), []string{`{"position":12}`})
	apitest.Equal(t, "another connector's", valuesUnder(t, kafka, topic, `["clock",null]`), nil)
}

func TestAnImportOrRemovalThatCouldLoseAnOffsetIsRefused(t *testing.T) {
	s, kafka, _ := onReal(t, apitest.Options{})
	provisionStorage(s, kafka)
	name, topic := kafka.Prefix, kafka.Prefix+"offsets"

	commitPosition(kafka, topic, "moving", 4)
	for i, op := range []object{importPosition(name, "moving", 100), removeOffsets(name, "moving")} {
		pending := s.Requester.Request(op).Change(202)
		commitPosition(kafka, topic, "moving", 5+i)
		s.Approver.Approve(pending).Problem(409, "change-stale", fmt.Sprintf(`is {"position":%d}`, 5+i))
	}

	// A tombstone away from home can erase the offset just as an old value can replace it.
	key := offsetKey("split")
	kafka.Write(&kgo.Record{Topic: topic, Partition: (homeOf(key, 5) + 1) % 5, Key: []byte(key)})
	commitPosition(kafka, topic, "split", 8)
	s.Requester.Request(importPosition(name, "split", 8)).Problem(422, "invalid-request", "rebuild_storage")
	s.Requester.Request(removeOffsets(name, "split")).Problem(422, "invalid-request", "rebuild_storage")

	s.Requester.Request(removeOffsets(name, "typo")).Problem(404, "connector-not-found", "orphaned=true", "delete_group")
	s.Requester.Request(withField(removeOffsets(name, "moving"), "topic", topic)).Problem(422, "invalid-request", "is a source")
	s.Requester.Request(importPosition("typo", "moving", 1)).Problem(404, "connect-cluster-not-found")
	kafka.Delete(kafka.Prefix + "configs")
	s.Requester.Request(importPosition(name, "moving", 1)).Problem(503, "connect-unavailable", "does not exist")
	kafka.Delete(topic)
	s.Requester.Request(importPosition(name, "moving", 1)).Problem(422, "invalid-request", "does not exist yet")
}

func TestAFileThatCannotBeImportedIsNamedAsWhatItIs(t *testing.T) {
	s, _, _ := onSimulated(t, apitest.Options{Cluster: "connect: [{name: etl, config_topic: c, offset_topic: o}]"})
	path, file := importPath("etl"), sampleOffsetsFile(t, "sources")
	s.Requester.Post(path, file[:len(file)-1]).Problem(400, "unreadable-file", "is truncated")
	s.Requester.Post(path, "").Problem(400, "unreadable-file", "the body is empty")
	s.Requester.Post(path, strings.ReplaceAll(file, "\x00", "")).Problem(400, "unreadable-file", "--data-binary")
	s.Requester.Post(path, "offset.storage.file.filename=/tmp/o").Problem(400, "unreadable-file", "not a standalone worker's offsets file")
	s.Requester.Post(path, sampleOffsetsFile(t, "empty")).Problem(422, "invalid-request", "holds no offsets", "consumer group")
	s.Requester.Post(path+"?connector=oders", file).Problem(422, "invalid-request", `did you mean "orders"`)
	s.Requester.Post(path+"?connector=", file).Problem(400, "bad-request", "connector is empty")
	s.Viewer.Post(path, file).Problem(403, "forbidden")

	// A refusal still says what the file holds.
	refusal := s.Requester.Post(path, file).Problem(422, "invalid-request", "does not exist yet")
	apitest.Equal(t, "its findings", wire.Each(refusal.Findings, func(f wire.Finding) string { return f.Code }), []string{"import-sources-only"})
}
