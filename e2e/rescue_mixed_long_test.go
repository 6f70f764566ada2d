//go:build long

package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"testing"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

// These tests are of a repair that meets a second fault.

func TestACopyOfAnOffsetBuriesNoCommit(t *testing.T) {
	t.Parallel()
	kafka := apitest.Real(t)
	r := newRescueRig(t, kafka, testenv.Kafka(t), false)
	r.addSources("own-topic")
	r.Viewer.Topic(r.own)
	expire(t, kafka, r.own)
	c := r.Requester.Request(restoreEtl).Change(202)

	reached, committed := make(chan struct{}), make(chan struct{})
	var first sync.Once
	r.hook(func(write string, forward func()) bool {
		apitest.Lacks(t, write, "/stop")
		if write == "append to "+r.own {
			first.Do(func() { close(reached) })
			<-committed
		}
		forward()
		return true
	})
	r.Approver.ApproveOnly(c).Want(202)
	<-reached
	r.feed()
	close(committed)
	r.Viewer.Wait(c).Want(200)
	values := wire.Each(readRecords(t, kafka, r.own), func(record cluster.Record) string { return string(record.Value) })
	apitest.Equal(t, "the commit, the copy, and the commit again", values, []string{`{"lines":2}`, `{"lines":1}`, `{"lines":2}`})
}

// A stop has the workers rebalance, which moves the tasks of other connectors.
func TestARestoreStopsNothingWhileASourceCouldLoseItsPlace(t *testing.T) {
	t.Parallel()
	kafka := apitest.Real(t)
	r := newRescueRig(t, kafka, testenv.Kafka(t), true)
	r.addSources("idle")
	sink := configs{"connector.class": "org.apache.kafka.connect.file.FileStreamSinkConnector", "topics": r.topicOf("idle"), "file": r.fileOf("sink")}
	r.rest(http.MethodPut, "/sink/config", sink)
	r.worker.WaitForLog(t, "Sink task finished initialization and start")
	expire(t, kafka, r.config, r.offsets)
	r.hook(func(write string, forward func()) bool {
		apitest.Lacks(t, write, "/stop")
		forward()
		return true
	})
	c := r.Requester.Request(restoreEtl).Change(202)
	apitest.Contains(t, findingWith(t, c.Findings, "stops-unsafe").Message, `the source "idle"`, `"sink"`)
	r.Approver.Approve(c).Problem(409, "change-failed", `"sink" is not restored`, `could cost "idle" its place`)
	r.feed()
}

func TestARebuildsTrimIsNotTakenForExpiry(t *testing.T) {
	t.Parallel()
	kafka := apitest.Real(t)
	r := newRescueRig(t, kafka, testenv.Kafka(t), true)
	r.addSources("kept", "reset")
	r.putIn("reset", "STOPPED")
	r.rest(http.MethodDelete, "/reset/offsets", nil)
	r.worker.Stop()
	kafka.Grow(r.offsets, countThatMovesAll(slices.Collect(maps.Keys(lastOffsets(t, kafka, r.offsets))), 2))
	r.Apply(rebuild(r.offsets))

	// It has written records and has no offset, as after a loss.
	r.start()
	r.putIn("reset", "PAUSED")
	apitest.Equal(t, "findings", r.Viewer.Findings("fresh&code=records-gone&topic="+r.offsets), nil)
	apitest.Equal(t, "a restore", dryRunOf(r.Service, restoreEtl).State, "unchanged")
	expire(t, kafka, r.offsets)
	r.awaitLacking(r.offsets, `"kept", "reset".`)
}

func TestOffsetsAreSavedFromWorkersWhoseConfigTopicHasGrown(t *testing.T) {
	t.Parallel()
	kafka := apitest.Real(t)
	r := newRescueRig(t, kafka, testenv.Kafka(t), false)
	r.followGrowth()
	r.addSources("file")
	kafka.Grow(r.config, countThatMovesAll([]string{"connector-file", "target-state-file"}, 1))
	expire(t, kafka, r.config, r.offsets)
	r.awaitLacking(r.offsets, `"file".`)
	apitest.Contains(t, r.Viewer.AwaitFinding("partition-count-refused", r.config).Remedy, "First see to the finding records-gone")

	c := r.Requester.Request(restoreEtl).Change(202)
	apitest.Contains(t, findingWith(t, c.Findings, "stops-unsafe").Message, `"file"`)
	r.Approver.Approve(c).Problem(409, "change-failed", "save its offsets")

	// The runbook's way.
	saved := apitest.Decode[struct {
		Offsets []struct{ Partition, Offset json.RawMessage }
	}](r.Viewer.Get(apitest.Main+"/connect-clusters/etl/connectors/file/offsets"), 200).Offsets[0]
	r.worker.Stop()
	r.Fix(r.Viewer.AwaitFinding("partition-count-refused", r.config))
	records := []object{{"key": fmt.Sprintf(`["file",%s]`, saved.Partition), "value": string(saved.Offset)}}
	r.Apply(object{"op": "import_offsets", "connect_cluster": "etl", "connector": "file", "records": records})
	r.worker.Properties["config.storage.topic"] = r.config + "-rebuilt"
	r.start()
	r.feed()
}

func TestARestoreStopsNoSourceThatTheWorkersWouldSetBack(t *testing.T) {
	t.Parallel()
	kafka := apitest.Real(t)
	r := newRescueRig(t, kafka, testenv.Kafka(t), false)
	r.followGrowth()
	r.addSources("file")
	key := slices.Collect(maps.Keys(lastOffsets(t, kafka, r.offsets)))[0]
	partitions := 3
	for homeOf(key, partitions) < 2 {
		partitions++
	}
	kafka.Grow(r.offsets, partitions)
	testenv.Eventually(t, "a commit to a new partition", func() bool {
		r.feed()
		return slices.ContainsFunc(readRecords(t, kafka, r.offsets), func(record cluster.Record) bool { return record.Partition >= 2 })
	})
	expire(t, kafka, r.config)

	r.Approver.Approve(r.Requester.Request(restoreEtl).Change(202)).Problem(409, "change-failed", `could cost "file" its place`)
	r.feed()
	r.worker.Stop()
	r.Apply(rebuild(r.offsets))
	r.start()
	r.feed()
}

// followGrowth has the worker write to new partitions at once, as any does within five minutes.
func (r *rescueRig) followGrowth() {
	r.worker.Stop()
	r.worker.Properties["metadata.max.age.ms"] = "200"
	r.start()
}
