package plan_test

import (
	"testing"

	"github.com/topicgate/topicgate/internal/core/change"
)

func TestRisk(t *testing.T) {
	compact, both := values{"cleanup.policy": "compact"}, values{"cleanup.policy": "compact,delete"}
	for name, c := range map[string]struct {
		have values
		op   op
		want change.Risk
	}{
		"create":                          {nil, create("invoices"), change.Low},
		"owner":                           {nil, own("shop"), change.Low},
		"delete":                          {nil, destroy("orders"), change.High},
		"longer than inherited":           {nil, set("retention.ms", "30d"), change.Low},
		"shorter than inherited":          {nil, set("retention.ms", "1d"), change.High},
		"retention to infinite":           {nil, set("retention.ms", "-1"), change.Low},
		"retention from infinite":         {values{"retention.ms": "-1"}, set("retention.ms", "3650d"), change.High},
		"a first size limit":              {nil, set("retention.bytes", "1TiB"), change.High},
		"removal that shortens":           {values{"retention.ms": "-1"}, unset("retention.ms"), change.High},
		"removal that lengthens":          {values{"retention.ms": day}, unset("retention.ms"), change.Low},
		"removal with no known default":   {values{"vendor.other": "x"}, unset("vendor.other"), change.High},
		"pinning the inherited value":     {nil, set("message.timestamp.type", "CreateTime"), change.Low},
		"local retention below the total": {nil, set("local.retention.ms", "1d"), change.High},
		"local retention back to total":   {values{"local.retention.ms": day}, set("local.retention.ms", "-2"), change.Low},
		"shorter tombstones":              {compact, set("delete.retention.ms", "1h"), change.High},
		"delete to compact":               {nil, set("cleanup.policy", "compact"), change.High},
		"compact gains delete":            {compact, set("cleanup.policy", "compact,delete"), change.High},
		"both to compact":                 {both, set("cleanup.policy", "compact"), change.Low},
		"both to delete":                  {both, set("cleanup.policy", "delete"), change.Medium},
		"lower min ISR":                   {nil, set("min.insync.replicas", "1"), change.High},
		"higher min ISR":                  {values{"min.insync.replicas": "1"}, set("min.insync.replicas", "2"), change.Medium},
		"unclean election on":             {nil, set("unclean.leader.election.enable", "true"), change.High},
		"unclean election off":            {values{"unclean.leader.election.enable": "true"}, set("unclean.leader.election.enable", "false"), change.Medium},
		"compression":                     {nil, set("compression.type", "zstd"), change.Medium},
		"a key not known to be safe":      {nil, set("message.timestamp.type", "LogAppendTime"), change.High},
		"a vendor's key":                  {nil, set("vendor.tier", "cold"), change.High},
		"more partitions":                 {nil, grow(12), change.Medium},
		"more partitions when compacted":  {compact, grow(12), change.High},
		"the worst of several": {
			nil, op{Op: change.OpUpdate, Topic: "orders", Owner: new("shop"), Configs: values{"retention.ms": "30d", "compression.type": "lz4"}}, change.Medium,
		},
	} {
		t.Run(name, func(t *testing.T) {
			result := newWorld(c.have).mustBuild(t, c.op)
			if len(result.Plan.Actions) == 0 || result.Risk != c.want {
				t.Errorf("%q is %s, want %s", result.Summary, result.Risk, c.want)
			}
		})
	}
}
