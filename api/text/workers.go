package text

import (
	"maps"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/wire"
)

// WorkerCheck shows the workers of a file, and what is wrong with them.
func (l Links) WorkerCheck(check wire.WorkerCheck) string {
	var p page
	for i, w := range check.Workers {
		if i > 0 {
			p.gap()
		}
		p.worker(w)
	}
	p.findings(check.Findings, l.Changes)
	if len(check.Findings) == 0 {
		p.gap()
		p.line("No findings.")
	}
	return p.String()
}

func (p *page) worker(w wire.Worker) {
	p.row("Worker:", w.Mode+" ("+w.Form+")")
	p.field("Run by", strings.Join(w.Names, ", "))
	p.field("Stored on", or(w.Target, ""))
	if w.Mode == "unknown" {
		return
	}
	if w.ConfigTopic == nil {
		p.field("Source offsets", or(w.OffsetFile, unknown))
		return
	}
	p.field("Group", or(w.GroupID, unknown))
	p.gap()
	p.row("STORE", "TOPIC", "PARTITIONS", "REPLICAS", "CONFIGS")
	p.storageTopic("config", w.ConfigTopic)
	p.storageTopic("offset", w.OffsetTopic)
	p.storageTopic("status", w.StatusTopic)
}

func (p *page) storageTopic(store string, t *wire.WorkerTopic) {
	count := func(n *int32) string {
		if n != nil && *n < 0 {
			return "default"
		}
		return or(n, unknown)
	}
	configs := wire.Each(slices.Sorted(maps.Keys(t.Configs)), func(key string) string { return key + "=" + t.Configs[key] })
	p.row(store, or(t.Name, unknown), count(t.Partitions), count(t.ReplicationFactor), strings.Join(configs, " "))
}
