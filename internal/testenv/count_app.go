package testenv

import (
	_ "embed"
	"maps"
	"os"
	"path/filepath"
	"testing"
)

//go:embed CountApp.java
var countSource []byte

// StartCounter starts a Streams application that counts the values of input into output, by way of one repartition
// topic and one changelog. The properties must hold application.id and bootstrap.servers.
// It does not wait, since a test may expect a refusal.
func StartCounter(t testing.TB, input, output string, properties map[string]string) *Streams {
	t.Helper()
	dir := t.TempDir()
	all := map[string]string{
		"state.dir":                     dir,
		"commit.interval.ms":            "200",
		"repartition.purge.interval.ms": "200",
		"dsl.store.suppliers.class":     inMemoryStores,
	}
	maps.Copy(all, properties)
	source := filepath.Join(dir, "CountApp.java")
	config := filepath.Join(dir, "streams.properties")
	must(t, os.WriteFile(source, countSource, 0o600))
	must(t, writeProperties(config, all))
	id := all["application.id"]
	return &Streams{
		Process:       StartJava(t, source, config, input, output),
		ApplicationID: id,
		Input:         input,
		Changelogs:    []string{id + "-counts-changelog"},
		Repartitions:  []string{id + "-by-value-repartition"},
	}
}
