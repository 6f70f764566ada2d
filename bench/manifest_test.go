//go:build bench && linux

package bench

import (
	"fmt"
	"net/http"
	"strings"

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
