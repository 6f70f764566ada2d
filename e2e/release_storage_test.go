package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

// The repairs of Connect's storage, as rows of releaseActions. A rebuild works on a topic of workers that never ran.

func rebuildRelease(records int) releaseAction {
	return releaseAction{
		op: func(name string) object { return withField(rebuild(name+".grown"), "connect_group", name) },
		done: func(r *releaseScene, name string) bool {
			return len(readRecords(r.t, r.kafka, name+".grown")) == records
		},
	}
}

var copyRelease = releaseAction{
	after: "create",
	op:    func(name string) object { return withField(rebuildRelease(0).op(name), "to", name+".copy") },
	done:  func(r *releaseScene, name string) bool { return len(readRecords(r.t, r.kafka, name+".copy")) == 1 },
}

// Workers forget at a restart what their topics lack, so a saved restore has only a policy to repair.
var restoringRelease = releaseAction{
	after: "set_configs",
	op:    func(name string) object { return object{"op": "restore_storage", "connect_cluster": name} },
	done: func(r *releaseScene, name string) bool {
		return r.kafka.Topic(name + ".status").Overrides["cleanup.policy"] == "compact"
	},
}

// restorable is the scene's workers under one more name for each stage, each with a status topic that they do not use.
// A release without restores lacks those topics, and does not get the names.
func (r *releaseScene) restorable() (entries string) {
	for _, name := range []string{"applied.restore_storage", "pending.restore_storage"} {
		if r.kafka.Exists(name + ".status") {
			entries += fmt.Sprintf(", {name: %s, url: %q, config_topic: workers-configs, offset_topic: workers-offsets, status_topic: %[1]s.status}", name, r.worker.URL)
		}
	}
	return entries
}

// requireApplied requires that a change has applied the action, after the one that must come before it.
func requireApplied(t *testing.T, c wire.Change, action string) {
	t.Helper()
	want := strings.Fields(releaseActions[action].after + " " + action)
	apitest.Equal(t, "steps", stepOutcomes(c), wire.Each(want, func(name string) string { return name + " applied" }))
}
