package testenv

import (
	"archive/zip"
	"bytes"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// Save shuts the cluster down cleanly and writes its data to a zip file, for StartSavedKafka. A stopped broker is left out.
func (c *Cluster) Save(path string) {
	c.t.Helper()
	data := c.t.TempDir()
	// The controllers come first in the list and stop last, because a broker's clean shutdown needs them.
	for _, n := range slices.Backward(c.nodes) {
		if n.stopped {
			continue
		}
		must(c.t, n.process.terminate(context.Background()))
		n.stopped = true
		must(c.t, os.Rename(n.dataDir, filepath.Join(data, filepath.Base(n.dataDir))))
	}
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	must(c.t, writer.AddFS(os.DirFS(data)))
	must(c.t, writer.Close())
	must(c.t, os.WriteFile(path, archive.Bytes(), 0o600))
}

// StartSavedKafka is StartKafka on the data that Save wrote, and so with the same cluster id and topic ids.
// The saved cluster must have had o.Nodes nodes and one controller.
func StartSavedKafka(t testing.TB, path string, o KafkaOptions) *Cluster {
	t.Helper()
	skipIfShort(t)
	dir, controllers := t.TempDir(), []string{FreeAddr(t)}
	c := &Cluster{t: t, dir: dir, java: jvm{version: DefaultVersion, logDir: dir, logLevel: "warn"}}
	t.Cleanup(func() { must(t, c.Close()) })
	for id := 1; id <= o.Nodes; id++ {
		n, err := newNode(id, dir, controllers, o)
		must(t, err)
		c.nodes, c.Brokers = append(c.nodes, n), append(c.Brokers, n.addr)
		must(t, n.restore(path))
		must(t, n.start(t.Context(), c.java))
	}
	must(t, c.awaitBrokers(t.Context()))
	return c
}

// restore gives the node its data from a file that Save wrote.
func (n *node) restore(path string) error {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return err
	}
	defer archive.Close()
	data, err := fs.Sub(archive, filepath.Base(n.dataDir))
	if err != nil {
		return err
	}
	return os.CopyFS(n.dataDir, data)
}
