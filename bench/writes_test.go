//go:build bench && linux

package bench

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/testenv/benchtable"
)

const apply = apitest.Main + "/manifest/apply"

func manifestOf(names []string, configsOf func(int) map[string]string) string {
	var file strings.Builder
	file.WriteString("topics:\n")
	for i, name := range names {
		fmt.Fprintf(&file, "  - name: %s\n    partitions: 2\n    replication_factor: 1\n", name)
		for key, value := range configsOf(i) {
			fmt.Fprintf(&file, "    configs: {%s: %s}\n", key, value)
		}
	}
	return file.String()
}

func dryRun(r *rig) {
	file := manifestOf(r.names, configsOf)
	times := medians(11, func() {
		call(r.t, r.service, apitest.Admin, http.MethodPost, apply+"?dry_run", file, `"state":"unchanged"`)
	}, func() {
		together(func() { r.bare.metadata(r.names) }, func() { r.bare.configs(r.names) })
	})
	r.rows.Compare("Dry run of a 5,000-topic manifest that changes nothing", times[0], "floor", times[1], benchtable.Within(2), "")
}

func creates(r *rig) {
	made := 0
	newNames := func(n int) (names []string) {
		for range n {
			made++
			names = append(names, fmt.Sprintf("new-%05d", made))
		}
		return names
	}
	// Ours and the bare create take turns at going first, since each leaves the broker with more topics.
	race := func(topics, rounds int) (ours, bare time.Duration) {
		var times [2][]time.Duration
		for turn := range 2 * rounds {
			names, side := newNames(topics), (turn+1)/2%2
			work := func() { r.bare.create(names, noConfigs) }
			if side == 0 {
				c := r.service.Requester.Post(apply, manifestOf(names, noConfigs)).Change(202)
				work = func() {
					call(r.t, r.service, apitest.Approver, http.MethodPost, apitest.Path(c)+"/approve?wait=2m", `{"digest": "`+c.Digest+`"}`, `"state":"applied"`)
				}
			}
			times[side] = append(times[side], timed(work))
			r.bare.awaitLeaders(names)
		}
		return quantile(times[0], 0.5), quantile(times[1], 0.5)
	}
	ours, bare := race(1, 21)
	tool := medians(3, func() { r.kafkaTopics("--create", "--topic", newNames(1)[0], "--partitions", "2") })[0]
	r.rows.Compare("One create, from approval to applied", ours, "kafka-topics --create", tool, benchtable.Faster(10), "bare create "+benchtable.Millis(bare))
	ours, bare = race(1000, 2) // more would take the broker past 20,000 open files
	r.rows.Compare("1,000 creates, from approval to applied, the better of two", ours, "bare", bare, benchtable.Within(1.5), "")
}
