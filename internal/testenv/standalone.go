package testenv

import (
	"context"
	"path/filepath"
	"strconv"
	"testing"
)

// Standalone is a Kafka Connect worker in standalone mode.
type Standalone struct {
	// URL is the base of its REST API.
	URL string
	// OffsetsFile is where it keeps its sources' offsets. The file is whole once the worker has stopped.
	OffsetsFile string

	worker *Worker
}

// StartStandalone starts a worker with these connectors, and waits until it is ready. It is killed when the test ends.
func StartStandalone(t testing.TB, c *Cluster, connectors ...map[string]string) *Standalone {
	t.Helper()
	skipIfShort(t)
	dir := t.TempDir()
	offsets := filepath.Join(dir, "connect.offsets")
	w, err := newWorker(c, dir, Name(t), map[string]string{"offset.storage.file.filename": offsets})
	must(t, err)
	w.t = t
	var paths []string
	for i, properties := range append([]map[string]string{w.Properties}, connectors...) {
		paths = append(paths, filepath.Join(dir, strconv.Itoa(i)+".properties"))
		must(t, writeProperties(paths[i], properties))
	}
	java := jvm{version: DefaultVersion, logDir: dir, logLevel: "info"}
	w.process, err = java.start(context.Background(), "the standalone worker", "org.apache.kafka.connect.cli.ConnectStandalone", paths...)
	must(t, err)
	t.Cleanup(w.Kill)
	w.WaitReady(t)
	return &Standalone{URL: w.URL, OffsetsFile: offsets, worker: w}
}

// Stop ends the worker cleanly, so that its connectors commit where they are.
func (s *Standalone) Stop() { s.worker.Stop() }
