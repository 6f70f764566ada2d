//go:build long

package e2e

import (
	"fmt"
	"maps"
	"net/http"
	"testing"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
)

func TestARebuildKeepsExactlyOnceSources(t *testing.T) { testRebuilds(t, true, false) }

func TestARebuildKilledAtEveryWriteResumes(t *testing.T) { testRebuilds(t, false, true) }

func TestARestoreKilledAtEveryWriteResumes(t *testing.T) { testRestore(t, true) }

func TestARebuildAbandonedAtAnyWriteLosesNoWinner(t *testing.T) {
	for write := range 4 {
		for _, arrives := range []bool{false, true} {
			for _, cutOff := range []bool{false, true} {
				t.Run(fmt.Sprint("write ", write, " arrives ", arrives, " cut off ", cutOff), func(t *testing.T) { testAbandonedRebuild(t, write, arrives, cutOff) })
			}
		}
	}
}

func TestAnAbandonedRestorePutsItsConnectorBackOrSaysSo(t *testing.T) {
	t.Parallel()
	kafka := apitest.Real(t)
	r := newRescueRig(t, kafka, testenv.Kafka(t), false)
	r.addSources("first", "second")
	for _, write := range []string{"PUT /connectors/first/stop", "PATCH /connectors/first/offsets", "PATCH /connectors/first/config"} {
		expire(t, kafka, r.config, r.offsets)
		c := r.approveAndAbandon(r.Requester.Request(restoreEtl).Change(202), write, true, false)
		apitest.Contains(t, *c.Detail, "abandoned", "Restart no worker")
		r.requireStates()
	}
	expire(t, kafka, r.config, r.offsets)
	c := r.approveAndAbandon(r.Requester.Request(restoreEtl).Change(202), "PUT /connectors/first/stop", true, true)
	apitest.Contains(t, *c.Steps[len(c.Steps)-1].Error, `"first" may be left stopped; it was RUNNING`)
	r.putIn("first", "RUNNING")

	r.Apply(restoreEtl)
	r.worker.Stop()
	r.surviveRestarts()
}

// Exactly-once workers read offsets from the topic alone, so only a source's running tasks know one that has expired.
func TestARestoreCostsNoExactlyOnceSourceItsPlace(t *testing.T) {
	t.Parallel()
	kafka := apitest.Real(t)
	r := newRescueRig(t, kafka, testenv.Kafka(t), true)
	r.addSources("file", "members", "own-topic", "paused", "idle", "stopped")
	r.putIn("paused", "PAUSED")
	r.putIn("stopped", "STOPPED")
	r.expireAllBut("file", "members", "own-topic", "paused")
	r.awaitLacking(r.offsets, `connector "idle".`)

	c := r.Requester.Request(restoreEtl).Change(202)
	apitest.Contains(t, findingWith(t, c.Findings, "offsets-unrecoverable").Message, `"idle", "stopped"`, "Exactly-once")
	apitest.Contains(t, fmt.Sprint(diffInBrief(c.Steps[len(c.Steps)-1].Diff)), "STOPPED; offsets are gone for good")
	r.Approver.Approve(c).Problem(409, "change-failed", `"idle" is not restored`, "left alone", `"file" is not restored`, "could cost", "restored 1 connector")
	apitest.Equal(t, "what the worker gives", r.rest(http.MethodGet, "/idle/offsets", nil), `{"offsets":[]}`)
	r.awaitLacking(r.config, `"file", "idle", "members", "own-topic", "paused".`)

	// The advice: a new record for the one that was left alone, a stop for each that has tasks, and a reset for the one that is stopped.
	r.feed()
	r.Approver.Approve(r.Requester.Request(restoreEtl).Change(202)).Problem(409, "change-failed", "could cost")
	states := maps.Clone(r.states)
	for _, name := range []string{"file", "idle", "members", "paused"} {
		r.putIn(name, "STOPPED")
	}
	r.Apply(restoreEtl)
	for name, state := range states {
		r.putIn(name, state)
	}
	apitest.Equal(t, "asking again", dryRunOf(r.Service, restoreEtl).State, "unchanged")
	partition := object{"z": "<café & 😀>", "m": 7, "a": r.topicOf("stopped")}
	r.Apply(object{
		"op": "reset_connector_offsets", "connect_cluster": "etl", "connector": "stopped",
		"source_offsets": []object{{"partition": partition, "offset": object{"lines": 1}}},
	})
	apitest.Equal(t, "findings", r.Viewer.Findings("fresh&code=records-gone&topic="+r.offsets), nil)
	apitest.Equal(t, "findings on the configs", r.Viewer.Findings("code=records-gone&topic="+r.config), nil)
	r.worker.Stop()
	r.surviveRestarts()
	r.requireNoPassword()
}
