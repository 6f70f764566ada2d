//go:build long

package e2e

import (
	"fmt"
	"testing"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
)

func TestARebuildKeepsExactlyOnceSources(t *testing.T) { testRebuilds(t, true, false) }

func TestARebuildKilledAtEveryWriteResumes(t *testing.T) { testRebuilds(t, false, true) }

func TestARestoreKeepsExactlyOnceSources(t *testing.T) { testRestore(t, true, false) }

func TestARestoreKilledAtEveryWriteResumes(t *testing.T) { testRestore(t, false, true) }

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
