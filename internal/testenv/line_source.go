package testenv

import (
	_ "embed"
	"os"
	"path/filepath"
	"testing"
)

//go:embed LineSource.java
var lineSource []byte

// LineSourcePlugin compiles the connector class LineSource, and returns the folder to give a worker as its plugin.path.
func LineSourcePlugin(t testing.TB) string {
	t.Helper()
	source := filepath.Join(t.TempDir(), "LineSource.java")
	must(t, os.WriteFile(source, lineSource, 0o600))
	plugins := t.TempDir()
	services := filepath.Join(plugins, "lines", "META-INF", "services")
	must(t, os.MkdirAll(services, 0o700))
	must(t, os.WriteFile(filepath.Join(services, "org.apache.kafka.connect.source.SourceConnector"), []byte("LineSource\n"), 0o600))
	RunJava(t, "com.sun.tools.javac.Main", "-proc:none", "-d", filepath.Join(plugins, "lines"), source)
	return plugins
}
