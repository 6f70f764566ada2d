//go:build long

package e2e

import (
	"net/http"
	"slices"
	"testing"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
)

func TestConnectorLifecycleUnderFaults(t *testing.T) {
	otherHalves := slices.Clone(lifecycleCrashes)
	for i := range otherHalves {
		otherHalves[i].arrives = !otherHalves[i].arrives
	}
	runOnOneWorker(t, append(crashCases(otherHalves),
		lifecycleCase{name: "restart that no worker acts on", test: testIgnoredRestart},
		lifecycleCase{name: "pause that no worker follows", test: testIgnoredPause},
		lifecycleCase{name: "killed at a whole restart", binary: true, test: testWholeRestartIsNotSentTwice},
		lifecycleCase{name: "overruled while down", binary: true, test: testOverruledResume},
		lifecycleCase{name: "refused and unanswered", test: testRefusedPause},
		lifecycleCase{name: "abandoned", test: testAbandonedPause},
	))
}

// answerWrites has the proxy answer every write itself.
func (r *resetRig) answerWrites(status int) {
	r.onWrite(func(_ string, w http.ResponseWriter, _ func(http.ResponseWriter)) { w.WriteHeader(status) })
}

// So it is when the task's worker has died: the leader takes the request, and the status stays RUNNING.
func testIgnoredRestart(t *testing.T, r *resetRig) {
	r.startSource()
	r.answerWrites(http.StatusAccepted)
	change := r.Requester.Request(withField(r.op("restart"), "only_failed", false)).Change(202)
	r.Approver.ApproveOnly(change).Want(202)
	r.Viewer.Get(apitest.Path(change)+"/wait?wait=2m").Problem(409, "change-failed", "its status has not changed")
	apitest.Equal(t, "requests", r.sent("POST restart"), 1)
}

func testIgnoredPause(t *testing.T, r *resetRig) {
	r.startSource()
	r.answerWrites(http.StatusAccepted)
	change := r.Requester.Request(r.op("pause")).Change(202)
	r.Approver.ApproveOnly(change).Want(202)
	failed := r.Viewer.Get(apitest.Path(change)+"/wait?wait=2m").Problem(409, "change-failed", "have not followed", "task 0 is RUNNING")
	apitest.Equal(t, "undo", failed.Change.Undo[0].Op, "resume_connector")
}

func testWholeRestartIsNotSentTwice(t *testing.T, r *resetRig) {
	r.startSource()
	change := r.killAtWrite(withField(r.op("restart"), "only_failed", false), true)
	before := r.sent("POST restart")
	r.Replica().Viewer.Wait(change).Want(200)
	apitest.Equal(t, "requests", r.sent("POST restart"), before)
}

func testOverruledResume(t *testing.T, r *resetRig) {
	r.startSource()
	r.putIn("PAUSED")
	change := r.killAtWrite(r.op("resume"), false)
	r.putIn("STOPPED")
	r.Replica().Viewer.Wait(change).Problem(409, "change-failed", "state is STOPPED, not PAUSED")
	apitest.Equal(t, "states and requests", []any{r.states(), r.sent("PUT resume")}, []any{"{STOPPED} []", 1})
}

func testRefusedPause(t *testing.T, r *resetRig) {
	r.startSource()
	r.answerWrites(http.StatusForbidden)
	refused := r.Approver.Approve(r.Requester.Request(r.op("pause")).Change(202)).Problem(409, "change-failed", "denied access")
	apitest.Equal(t, "undo", len(refused.Change.Undo), 0)

	r.answerWrites(http.StatusBadGateway)
	change := r.Requester.Request(r.op("pause")).Change(202)
	r.Approver.ApproveOnly(change).Want(202)
	r.Viewer.Get(apitest.Path(change)+"/wait?wait=2m").Problem(409, "change-failed", "did not answer 5 requests")
}

func testAbandonedPause(t *testing.T, r *resetRig) {
	r.startSource()
	r.onWrite(func(_ string, w http.ResponseWriter, forward func(http.ResponseWriter)) {
		r.away.Store(true)
		forward(w)
	})
	change := r.Requester.Request(r.op("pause")).Change(202)
	r.Approver.ApproveOnly(change).Want(202)
	testenv.Eventually(t, "the request", r.away.Load)
	r.Admin.Post(apitest.Path(change)+"/abandon", object{"comment": "the workers are gone"})
	failed := r.Viewer.Wait(change).Problem(409, "change-failed", "abandoned").Change
	apitest.Contains(t, orNull(failed.Steps[0].Error), "may have been set to PAUSED; it was RUNNING")
	apitest.Equal(t, "undo", failed.Undo[0].Op, "resume_connector")
}

// fillConnectors makes the connectors that the rows of stateAction work on.
func (r *releaseScene) fillConnectors(stage string) {
	for _, verb := range []string{"pause", "resume", "stop", "restart"} {
		sink := &resetRig{t: r.t, worker: r.worker, name: stage + "." + verb + "_connector"}
		sink.configure(configs{"connector.class": "FileStreamSink", "topics": sink.name})
		sink.awaitOffsets(`"kafka_offset":3}`)
		if verb == "resume" {
			sink.putIn("PAUSED")
		}
	}
}
