package testenv

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
)

//go:embed StreamsApp.java
var streamsSource []byte

// inMemoryStores keeps RocksDB out, which would leave its native library in the temporary directory.
const inMemoryStores = "org.apache.kafka.streams.state.BuiltInDslStoreSuppliers$InMemoryDslStoreSuppliers"

// StreamsOptions describes a Kafka Streams application.
type StreamsOptions struct {
	ApplicationID string // by default a new Name
	// Input is the topic that it reads, by default under a new Name. If it is missing, it is
	// created with two partitions and a few records, and removed with the application.
	Input      string
	Protocol   string            // "classic", the default, or "streams"
	Properties map[string]string // override its configuration
}

// Streams is a running Kafka Streams application with a key-value store, a window store,
// a repartition, a foreign-key join, a stream-stream join and a processor whose window store keeps duplicates.
type Streams struct {
	*Process
	ApplicationID, Input string
	// Changelogs and Repartitions are its internal topics. The foreign-key join's two are among the latter.
	Changelogs, Repartitions []string
	// WindowChangelog is the one of Changelogs that is compact,delete.
	WindowChangelog string
	// JoinChangelog is one of the two that are delete, and named as a join's.
	JoinChangelog string
	// DuplicatesChangelog is the processor's: delete too, under a name that does not tell.
	DuplicatesChangelog string
}

// StartStreams starts an application and waits until it runs. When the test ends it is
// stopped, and its group and internal topics are removed.
func StartStreams(t testing.TB, c *Cluster, o StreamsOptions) *Streams {
	t.Helper()
	skipIfShort(t)
	id := cmp.Or(o.ApplicationID, Name(t))
	s := &Streams{
		ApplicationID: id, Input: cmp.Or(o.Input, Name(t)),
		Changelogs: []string{
			id + "-counts-changelog", id + "-hourly-changelog", id + "-latest-changelog", id + "-lookup-subscription-store-changelog",
			id + "-pairs-outer-this-join-store-changelog", id + "-pairs-outer-other-join-store-changelog", id + "-pairs-outer-shared-join-store-changelog",
			id + "-seen-changelog",
		},
		Repartitions: []string{
			id + "-by-value-repartition", id + "-lookup-subscription-registration-topic", id + "-lookup-subscription-response-topic",
		},
		WindowChangelog: id + "-hourly-changelog", JoinChangelog: id + "-pairs-outer-this-join-store-changelog",
		DuplicatesChangelog: id + "-seen-changelog",
	}
	client := newClient(t, c)
	if ensureTopic(t, client, s.Input, 2, c.replicas()) {
		for i := range 12 {
			record := &kgo.Record{Topic: s.Input, Key: fmt.Append(nil, "key-", i), Value: fmt.Append(nil, "value-", i%5)}
			must(t, client.ProduceSync(context.Background(), record).FirstErr())
		}
	}

	dir := t.TempDir()
	properties := map[string]string{
		"application.id":     id,
		"bootstrap.servers":  c.Bootstrap(),
		"group.protocol":     cmp.Or(o.Protocol, "classic"),
		"replication.factor": strconv.Itoa(c.replicas()),
		"state.dir":          dir,
		"commit.interval.ms": "200",

		"dsl.store.suppliers.class": inMemoryStores,
	}
	maps.Copy(properties, o.Properties)
	source, config := filepath.Join(dir, "StreamsApp.java"), filepath.Join(dir, "streams.properties")
	must(t, os.WriteFile(source, streamsSource, 0o600))
	must(t, writeProperties(config, properties))
	t.Cleanup(func() {
		removeGroup(client, id)
		removeTopics(client, append(s.Changelogs, s.Repartitions...)...)
	})
	s.Process = StartJava(t, source, config, s.Input)
	t.Cleanup(s.Stop)
	s.WaitForLog(t, "application is RUNNING")
	return s
}

// Stop ends the application in good order, so that its group is empty at once. It may be called again.
func (s *Streams) Stop() {
	_ = s.cmd.Process.Signal(syscall.SIGTERM) // fails only when it has already exited
	_ = s.Wait()                              // the signal is its exit status
}
