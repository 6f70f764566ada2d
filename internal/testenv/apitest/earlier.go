package apitest

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// runAt starts the program as it was at a commit, or as it is now if that is empty.
func runAt(t testing.TB, commit string, args ...string) *Program {
	t.Helper()
	if commit == "" {
		return Run(t, nil, args...)
	}
	dir := t.TempDir()
	build := exec.Command("sh", "-ec", `git archive --output "$2/source.tar" "$1"; cd "$2"; tar -xf source.tar; go build -trimpath -o topicgate ./cmd/server`,
		"sh", commit, dir)
	build.Dir = RepositoryFile(t, ".")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("cannot build commit %s; a shallow clone needs git fetch --unshallow: %v\n%s", commit, err, output)
	}
	return run(t, nil, exec.Command(filepath.Join(dir, "topicgate"), args...))
}
