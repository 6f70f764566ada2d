package apitest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/topicgate/topicgate/internal/testenv"
)

// Version is what the built program reports.
const Version = "v0.0.0-test"

var moduleRoot = sync.OnceValues(func() (string, error) {
	goMod, err := exec.Command("go", "env", "GOMOD").Output()
	return filepath.Dir(strings.TrimSpace(string(goMod))), err
})

// RepositoryFile returns the path of a file, given from the repository's root.
func RepositoryFile(t testing.TB, name string) string {
	t.Helper()
	root, err := moduleRoot()
	must(t, err)
	return filepath.Join(root, name)
}

// build keeps the program in one place, so that Go links it only when the code has changed.
// The lock keeps test processes from writing it at the same time.
var build = sync.OnceValues(func() (string, error) {
	root, err := moduleRoot()
	if err != nil {
		return "", err
	}
	path := filepath.Join(root, ".cache", "apitest", "topicgate")
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	lock, err := os.Create(path + ".lock")
	if err != nil {
		return "", err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return "", err
	}
	cmd := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-ldflags", "-s -X main.version="+Version, "-o", path, "./cmd/server")
	cmd.Dir, cmd.Env = root, append(os.Environ(), "CGO_ENABLED=0") // as make build does, so that they share compiled packages
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the program: %w\n%s", err, output)
	}
	return path, nil
})

// Program is a run of the built binary. Its Log holds both of its outputs, and its Kill is kill -9.
type Program struct {
	*testenv.Process
	t   testing.TB
	cmd *exec.Cmd
}

// Run starts the binary with more environment variables, each NAME=VALUE. It never inherits DATABASE_URL.
func Run(t testing.TB, env []string, args ...string) *Program {
	t.Helper()
	path, err := build()
	must(t, err)
	return run(t, env, exec.Command(path, args...))
}

func run(t testing.TB, env []string, cmd *exec.Cmd) *Program {
	t.Helper()
	cmd.Env = append(append(os.Environ(), "DATABASE_URL="), env...)
	p := &Program{Process: testenv.StartProcess(t, cmd), t: t, cmd: cmd}
	showOnFailure(t, p.Log)
	return p
}

var announcement = regexp.MustCompile(`(?:"msg":"listening","url":"|Topicgate is at )(http://[0-9.:]+)[" ]`)

// URL waits until the program says where it listens.
func (p *Program) URL() string {
	p.t.Helper()
	testenv.Eventually(p.t, "the program to listen", func() bool { return p.Exited() || announcement.MatchString(p.Log()) })
	match := announcement.FindStringSubmatch(p.Log())
	if match == nil {
		p.t.Fatal("the program ended without listening")
	}
	return match[1]
}

// Signal sends a signal, such as SIGSTOP or SIGCONT.
func (p *Program) Signal(signal os.Signal) {
	p.t.Helper()
	must(p.t, p.cmd.Process.Signal(signal))
}

// Freeze sends SIGSTOP, and returns once every thread of the program has stopped.
func (p *Program) Freeze() {
	p.t.Helper()
	p.Signal(syscall.SIGSTOP)
	var status syscall.WaitStatus
	_, err := syscall.Wait4(p.cmd.Process.Pid, &status, syscall.WUNTRACED, nil)
	must(p.t, err)
}

// ExitCode waits for the program to end.
func (p *Program) ExitCode() int {
	p.t.Helper()
	testenv.Eventually(p.t, "the program to end", p.Exited)
	return p.cmd.ProcessState.ExitCode()
}

// Terminate sends SIGTERM, and requires a clean exit.
func (p *Program) Terminate() {
	p.t.Helper()
	p.Signal(syscall.SIGTERM)
	if code := p.ExitCode(); code != 0 {
		p.t.Errorf("after SIGTERM the program exited with %d, want 0", code)
	}
}

// DataDir returns a new folder for --data-dir. Under root the embedded database runs as another
// user, who could not pass through a t.TempDir.
func DataDir(t testing.TB) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "topicgate-data-")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	must(t, os.Chmod(dir, 0o711))
	return filepath.Join(dir, "data")
}
