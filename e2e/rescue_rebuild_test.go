package e2e

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

func TestEveryGrownTopicOfARealWorkerIsRebuilt(t *testing.T) { testRebuilds(t, false, false) }

// testRebuilds grows all topics of a Connect cluster, and repairs them with the fixes of their findings.
func testRebuilds(t *testing.T, exactlyOnce, killed bool) {
	t.Parallel()
	kafka := apitest.Real(t)
	r := newRescueRig(t, kafka, testenv.Kafka(t), exactlyOnce)
	r.addSources("file", "members", "own-order", "own-topic", "paused", "stopped", "deleted")
	r.putIn("paused", "PAUSED")
	r.putIn("stopped", "STOPPED")
	r.remove("deleted")

	// The first start after a growth is sound. Its commits split the keys.
	r.worker.Stop()
	keys := map[string][]string{}
	for _, topic := range []string{r.offsets, r.own, r.status} {
		keys[topic] = slices.Sorted(maps.Keys(lastOffsets(t, kafka, topic)))
		kafka.Grow(topic, countThatMovesAll(keys[topic][:min(len(keys[topic]), 7)], kafka.Topic(topic).Partitions))
	}
	apitest.Equal(t, "before any key is split", r.Viewer.AwaitFinding("offset-keys-split", r.offsets).Severity, "warning")
	r.start()
	r.feed()
	kafka.Grow(r.config, 3)

	var fixes []wire.Operation
	for code, topics := range map[string][]string{"offset-keys-split": {r.offsets, r.own}, "status-keys-split": {r.status}, "partition-count-refused": {r.config}} {
		for _, topic := range topics {
			fix := r.Viewer.AwaitFinding(code, topic).Fix
			r.Requester.Post(apitest.Main+"/changes", object{"operations": fix}).Problem(409, "workers-running", r.group, "1 member")
			fixes = append(fixes, fix...)
		}
	}
	r.worker.Stop()
	before, original, copied := kafka.Topic(r.offsets), readRecords(t, kafka, r.config), r.config+"-rebuilt"
	c := r.Requester.Post(apitest.Main+"/changes", object{"operations": fixes}).Change(202)
	apitest.Equal(t, "risk and findings", append(findingsInBrief(c.Findings), c.Risk), []string{"statuses-removed:warning", "copy-holds-passwords:warning", "high"})
	plan := r.Viewer.Get(apitest.Path(c) + "?format=text").Body
	apitest.Contains(t, plan, "with 7 offsets, settle 4 split keys, move 3 keys home", `{"lines":1} -> {"lines":2}`, `{"position":4} -> {"position":8}`, "copy 6 connectors")

	if killed {
		end, writes := r.approveAndKill(c)
		c = end.Change(200)
		apitest.Equal(t, "the writes at which it was killed", len(writes), 2+4+4+3)
	} else {
		c = r.Approver.Approve(c).Change(200)
	}
	apitest.Contains(t, *c.Detail, "config.storage.topic="+copied)
	apitest.Equal(t, "the offsets topic", kafka.Topic(r.offsets), before)
	for _, topic := range []string{r.offsets, r.own} {
		apitest.Equal(t, "the keys' bytes", slices.Sorted(maps.Keys(lastOffsets(t, kafka, topic))), keys[topic])
	}
	apitest.Equal(t, "the statuses", readRecords(t, kafka, r.status), nil)
	apitest.Equal(t, "the original configs", readRecords(t, kafka, r.config), original)
	r.requireFollowed(copied)

	r.worker.Properties["config.storage.topic"] = copied
	r.surviveRestarts()
	noAlarm(t, r.Service, r.offsets, r.own, r.status, r.config, copied)
	apitest.Equal(t, "split keys", r.Viewer.Findings("code=offset-keys-split,status-keys-split&topic="+r.offsets), nil)
	apitest.Equal(t, "edits that seem to be others'", r.Viewer.History("field=cleanup.policy&type=topic.updated&topic="+r.offsets), nil)
	r.requireNoPassword()
}

// countThatMovesAll returns a larger partition count under which each key has another home.
func countThatMovesAll(keys []string, before int) int {
	after := before + 1
	for slices.ContainsFunc(keys, func(key string) bool { return homeOf(key, after) == homeOf(key, before) }) {
		after++
	}
	return after
}

// requireFollowed checks, with no new read of the cluster, that the service knows the new config topic and that the trouble is gone.
func (r *rescueRig) requireFollowed(copied string) {
	t := r.t
	t.Helper()
	summary := apitest.Decode[wire.ConnectCluster](r.Viewer.Get(apitest.Main+"/connect-clusters/etl"), 200)
	apitest.Equal(t, "the config topic", summary.StorageTopics[0].Name, copied)
	apitest.Lacks(t, fmt.Sprint(findingsInBrief(summary.Findings)), "split", "error", "critical")
	apitest.Contains(t, findingWith(t, r.Viewer.Findings("topic="+r.config), "storage-replaced").Remedy, copied)
	r.Requester.Request(remove(copied)).Blocked("special-topic-deleted")

	file := "group.id=%s\nconfig.storage.topic=%s\noffset.storage.topic=%s\nstatus.storage.topic=%s\n"
	check := func(config string) string {
		return r.Viewer.Post("/worker-configs/check?cluster=main", fmt.Sprintf(file, r.group, config, r.offsets, r.status)).Want(200).Body
	}
	apitest.Lacks(t, check(copied), "connect-group-split")
	apitest.Contains(t, check(r.config), "connect-group-split", copied)
}
