package testenv

import (
	"context"
	"path/filepath"
	"strconv"
	"testing"
)

// Standalone is a Kafka Connect worker in standalone mode. Once stopped, it is not started again.
type Standalone struct {
	*Worker
	// OffsetsFile is where it keeps its sources' offsets. The file is whole once the worker has stopped.
	OffsetsFile string
}

// StartStandalone starts a worker with these connectors, and waits until it is ready. It is killed when the test ends.
func StartStandalone(t testing.TB, c *Cluster, connectors ...map[string]string) *Standalone {
	t.Helper()
	skipIfShort(t)
	s, err := LaunchStandalone(context.Background(), c, t.TempDir(), connectors...)
	must(t, err)
	s.t = t
	t.Cleanup(s.Kill)
	return s
}

// LaunchStandalone is StartStandalone outside any test, with the worker's files in dir. The caller kills it.
func LaunchStandalone(ctx context.Context, c *Cluster, dir string, connectors ...map[string]string) (*Standalone, error) {
	offsets := filepath.Join(dir, "connect.offsets")
	w, err := newWorker(c, dir, "standalone", map[string]string{"offset.storage.file.filename": offsets})
	if err != nil {
		return nil, err
	}
	var paths []string
	for i, properties := range append([]map[string]string{w.Properties}, connectors...) {
		paths = append(paths, filepath.Join(dir, strconv.Itoa(i)+".properties"))
		if err := writeProperties(paths[i], properties); err != nil {
			return nil, err
		}
	}
	java := jvm{version: DefaultVersion, logDir: dir, logLevel: "info"}
	w.process, err = java.start(ctx, "the standalone worker", "org.apache.kafka.connect.cli.ConnectStandalone", paths...)
	if err != nil {
		return nil, err
	}
	if err := w.awaitReady(ctx); err != nil {
		w.Kill()
		return nil, err
	}
	return &Standalone{Worker: w, OffsetsFile: offsets}, nil
}
