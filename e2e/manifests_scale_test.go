package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/testenv/apitest"
)

func TestAManifestOfManyTopicsIsSentInBatches(t *testing.T) {
	if testing.Short() {
		t.Skip("it creates hundreds of topics")
	}
	applyManyTopics(t, 1100)
}

// applyManyTopics bounds Kafka's requests by the reads of 500 topics and the writes of 1,000, with room for polling.
func applyManyTopics(t *testing.T, n int) {
	s, kafka, proxy := onSimulated(t, apitest.Options{})
	var file strings.Builder
	file.WriteString("topics:\n")
	for i := range n {
		fmt.Fprintf(&file, "- {name: bulk.t%d, partitions: 1, replication_factor: 3, owner: bulk, configs: {retention.ms: 1d}}\n", i)
	}
	batches := (n + 499) / 500
	s.Viewer.Topics("")
	within := func(what string, limit int, do func()) {
		before, began := proxy.Requests(), time.Now()
		do()
		used := proxy.Requests() - before
		if t.Logf("%s: %d requests to Kafka, %s", what, used, time.Since(began)); used > limit {
			t.Errorf("%s took %d requests to Kafka, want at most %d", what, used, limit)
		}
	}

	within("a dry run", 20+4*batches, func() { s.Requester.Post(manifestApply+"?dry_run=true", file.String()).Want(200) })
	change := s.Requester.Post(manifestApply, file.String()).Change(202)
	apitest.Equal(t, "steps and changes", []int{len(change.Steps), len(s.Viewer.Changes(""))}, []int{n, 1})
	within("applying", 20+100*batches, func() { s.Approver.Approve(change).Want(200) })
	apitest.Equal(t, "writes", []int{proxy.Writes(), proxy.Requests(kmsg.IncrementalAlterConfigs)}, []int{(n + 999) / 1000, 0})
	apitest.Equal(t, "the last topic's configs", kafka.Topic(fmt.Sprint("bulk.t", n-1)).Overrides, configs{"retention.ms": "86400000"})

	export := s.Viewer.Get(manifestExport + "?owner=bulk")
	apitest.Equal(t, "exported topics", len(manifestNames(export)), n)
	within("applying the export", 20+4*batches, func() {
		apitest.Equal(t, "the export", s.Requester.Post(manifestApply, export.Body).Change(200).State, "unchanged")
	})
}
