package e2e

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

var restoreEtl = object{"op": "restore_storage", "connect_cluster": "etl"}

func TestWhatExpiredUnderARealWorkerIsRestored(t *testing.T) { testRestore(t, false) }

func testRestore(t *testing.T, killed bool) {
	t.Parallel()
	kafka := apitest.Real(t)
	r := newRescueRig(t, kafka, testenv.Kafka(t), false)
	r.addSources("file", "members", "own-topic", "paused", "stopped", "busy")
	r.putIn("paused", "PAUSED")
	r.putIn("stopped", "STOPPED")
	apitest.Equal(t, "with nothing to restore", dryRunOf(r.Service, restoreEtl).State, "unchanged")
	want, wantOwn := lastOffsets(t, kafka, r.offsets), lastOffsets(t, kafka, r.own)

	// The cluster's topic keeps its copy of the one offset that is also in another topic, and the offset of a source at work.
	r.expireAllBut("own-topic", "busy")
	finding := r.awaitLacking(r.offsets, `"file", "members", "paused", "stopped".`)
	apitest.Contains(t, finding.Remedy, "Do not restart")
	r.awaitLacking(r.config, `"busy", "file", "members", "own-topic", "paused" and 1 more`)
	r.awaitLacking(r.own, `"own-topic".`)

	r.Fix(r.Viewer.AwaitFinding("policy-loses-data", r.offsets))
	apitest.Equal(t, "once the policy is repaired", findingWith(t, r.Viewer.Findings("topic="+r.offsets), "records-gone"), finding)

	c := r.Requester.Post(apitest.Main+"/changes", object{"operations": finding.Fix}).Change(202)
	apitest.Equal(t, "steps", stepOutcomes(c), []string{"set_configs pending", "set_configs pending", "set_configs pending", "restore_storage pending"})
	planned := c.Steps[3].Diff
	apitest.Equal(t, "the plan", wire.Each(planned, func(d wire.Diff) string { return d.Field + ": " + *d.After }), []string{
		"connectors.busy: its config",
		"connectors.file: its config; 1 offset",
		"connectors.members: its config; 1 offset",
		"connectors.own-topic: its config; 1 offset from the copies in the Connect cluster's topic; any offsets that turn out to be gone, which the workers do not tell now",
		"connectors.paused: its config; its state, PAUSED; 1 offset",
		"connectors.stopped: its config; its state, STOPPED; 1 offset",
	})
	if killed {
		end, _ := r.approveAndKill(c)
		end.Want(200)
	} else {
		r.Approver.Approve(c).Want(200)
	}
	*planned[3].After, _, _ = strings.Cut(*planned[3].After, "; any offsets")
	apitest.Equal(t, "the history", r.Viewer.History("type=storage.restored")[0].Diff, planned)
	apitest.Equal(t, "the offsets, to the byte", []configs{lastOffsets(t, kafka, r.offsets), lastOffsets(t, kafka, r.own)}, []configs{want, wantOwn})
	// A snapshot does not wait long for the workers. Until they have answered, it shows what they said before the restore.
	for _, topic := range []string{r.config, r.offsets, r.status, r.own} {
		testenv.Eventually(t, "no findings on "+topic, func() bool {
			return len(r.Viewer.Findings("code=records-gone,policy-loses-data&topic="+topic)) == 0
		})
	}
	apitest.Equal(t, "asking again", dryRunOf(r.Service, restoreEtl).State, "unchanged")
	r.requireStates()
	r.feed()

	r.worker.Stop()
	r.surviveRestarts()
	apitest.Contains(t, r.rest(http.MethodGet, "/file/config", nil), rescuePassword)
	r.requireNoPassword()
}

// A worker that joins knows only what the topic holds, and is given tasks that another has made.
func TestWorkersCanRestartOneByOneAfterARestore(t *testing.T) {
	t.Parallel()
	kafka := apitest.Real(t)
	r := newRescueRig(t, kafka, testenv.Kafka(t), false)
	r.addSources("a", "b", "c")
	expire(t, kafka, r.config)

	// Storing a config again does not store its tasks'.
	r.rest(http.MethodPatch, "/a/config", object{})
	r.awaitLacking(r.config, `"a", "b", "c".`)
	c := r.Apply(restoreEtl)
	apitest.Equal(t, "the plan", diffInBrief(c.Steps[1].Diff), []string{"connectors.a null its tasks' configs", "connectors.b null its config", "connectors.c null its config"})
	r.requireStates()

	properties := maps.Clone(r.worker.Properties)
	delete(properties, "listeners")
	joined := testenv.StartConnect(t, testenv.Kafka(t), properties)
	joined.WaitForLog(t, "Source task finished initialization and start")
	r.requireStates()
	r.feed()
}

// Workers give no offset for these two sources, and the worker here lacks the route that rewrites a config.
func TestARestoreSavesWhatItCanAndNamesTheRest(t *testing.T) {
	t.Parallel()
	kafka := apitest.Real(t)
	r := newRescueRig(t, kafka, testenv.Kafka(t), false)
	r.addSources("own-order", "own-topic", "plain")
	r.Viewer.Topic(r.own) // its records show its kind, which is then remembered
	expire(t, kafka, r.config, r.offsets, r.own)
	r.Fix(r.Viewer.AwaitFinding("policy-loses-data", r.own))
	r.withoutRoute.Store("PATCH /connectors/plain/config")

	c := r.Requester.Request(restoreEtl).Change(202)
	apitest.Contains(t, findingWith(t, c.Findings, "offsets-unrecoverable").Message, `"own-order", "own-topic"`)
	r.Approver.Approve(c).Problem(409, "change-failed", `"own-order" is not restored`, `"own-topic" is not restored`, "left alone", `could cost "own-topic" its place`, "Restart no worker")
	r.awaitLacking(r.offsets, `"own-order", "plain".`)
	apitest.Contains(t, fmt.Sprint(wire.Each(readRecords(t, kafka, r.config), func(record cluster.Record) string { return string(record.Key) })), "connector-plain")

	// As the warning says, their next records store their offsets again.
	r.feed()
	r.Apply(restoreEtl)
	apitest.Equal(t, "findings", r.Viewer.Findings("code=records-gone&topic="+r.offsets), nil)
	r.worker.Stop()
	r.start()
	r.feed()
	apitest.Contains(t, r.rest(http.MethodGet, "/plain/config", nil), rescuePassword)
	r.requireNoPassword()
}

// expireAllBut empties every topic, but for the records of these sources in the cluster's offsets topic.
func (r *rescueRig) expireAllBut(sources ...string) {
	kept := readRecords(r.t, r.kafka, r.offsets)
	expire(r.t, r.kafka, r.config, r.offsets, r.status, r.own)
	for _, record := range kept {
		if key := string(record.Key); slices.Contains(sources, strings.Split(key, `"`)[1]) {
			writeOffset(r.kafka, r.offsets, record.Partition, key, string(record.Value), 0)
		}
	}
}

// awaitLacking returns the topic's records-gone finding once it names these connectors.
func (r *rescueRig) awaitLacking(topic, names string) (finding wire.Finding) {
	r.t.Helper()
	defer func() { apitest.Contains(r.t, finding.Message, names) }()
	testenv.Eventually(r.t, "records-gone on "+topic, func() bool {
		finding = r.Viewer.AwaitFinding("records-gone", topic)
		return strings.Contains(finding.Message, names)
	})
	return finding
}
