package localdb

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
)

// With one of these set, the test binary plays another process.
const (
	serveVariable   = "LOCALDB_TEST_SERVE"
	connectVariable = "LOCALDB_TEST_CONNECT"
)

func TestMain(m *testing.M) {
	var err error
	switch dir, url := os.Getenv(serveVariable), os.Getenv(connectVariable); {
	case dir != "":
		err = serve(dir)
	case url != "":
		_, err = pgx.Connect(context.Background(), url)
	default:
		m.Run()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// serve prints the URL and runs until its input ends, like a service that is slow to finish after Ctrl-C.
func serve(dir string) error {
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	s, err := Start(context.Background(), Options{Dir: dir, Throwaway: true})
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintln(os.Stdout, s.URL()); err != nil {
		return err
	}
	if _, err := io.Copy(io.Discard, os.Stdin); err != nil {
		return err
	}
	return s.Stop()
}

// self runs a copy of the test binary, since the original lies where only its owner can go.
func self(t *testing.T, who account, variable, value string) *exec.Cmd {
	t.Helper()
	original, err := os.Executable()
	must(t, err)
	program, err := os.ReadFile(original)
	must(t, err)
	path := filepath.Join(openTempDir(t), "service")
	// A process forked meanwhile would hold the file open for writing, and it could not be run.
	syscall.ForkLock.RLock()
	err = os.WriteFile(path, program, sharedMode)
	syscall.ForkLock.RUnlock()
	must(t, err)
	must(t, os.Chmod(path, sharedMode))
	cmd := who.command(context.WithoutCancel(t.Context()), path)
	cmd.Env = append(os.Environ(), variable+"="+value)
	return cmd
}

type service struct {
	*exec.Cmd
	input  io.Closer
	output *bufio.Reader
}

func launch(t *testing.T, who account, dir string, env ...string) service {
	t.Helper()
	cmd := self(t, who, serveVariable, dir)
	cmd.Env, cmd.Stderr = append(cmd.Env, env...), os.Stderr
	input, err := cmd.StdinPipe()
	must(t, err)
	output, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	return service{cmd, input, bufio.NewReader(output)}
}

func (s service) url(t *testing.T) string {
	t.Helper()
	line, err := s.output.ReadString('\n')
	must(t, err)
	return strings.TrimSpace(line)
}

func (s service) finish(t *testing.T) {
	t.Helper()
	must(t, s.input.Close())
	must(t, s.Wait())
}

func (s service) kill(t *testing.T) {
	t.Helper()
	must(t, s.Process.Kill())
	if s.Wait() == nil {
		t.Fatal("the service ended before it was killed")
	}
}

// ordinaryUser is nobody when the tests run as root, and otherwise the current user.
func ordinaryUser(t *testing.T) account {
	t.Helper()
	if os.Geteuid() != 0 {
		return account{}
	}
	who, err := unprivileged("nobody")
	must(t, err)
	return who
}

func TestCtrlCLeavesTheServerToTheService(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	s := launch(t, account{}, t.TempDir())
	url := s.url(t)
	must(t, syscall.Kill(-s.Process.Pid, syscall.SIGINT))
	save(t, url)
	wantSaved(t, url)
	s.finish(t)
}

func TestAnOrdinaryUserCanAlternateWithRoot(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	who, home := ordinaryUser(t), openTempDir(t)
	must(t, who.own(home))
	dir := filepath.Join(home, "data")
	s := launch(t, who, dir, "HOME="+home)
	save(t, s.url(t))
	s.finish(t)

	ours := start(t, dir)
	wantSaved(t, ours.URL())
	must(t, ours.Stop())

	s = launch(t, who, dir, "HOME="+home)
	wantSaved(t, s.url(t))
	s.finish(t)
}

func TestOnlyTheServicesUserCanConnect(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	dir := t.TempDir()
	url := start(t, dir).URL()
	if output, err := self(t, account{}, connectVariable, url).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	// Only root can act as others. The server's own account is one of them.
	owner, err := accountFor(filepath.Join(dir, "postgres"))
	must(t, err)
	if !owner.borrowed() {
		return
	}
	stranger := account{&syscall.Credential{Uid: 54321, Gid: 54321}}
	for who, want := range map[account]string{stranger: "permission denied", owner: "Peer authentication failed"} {
		output, err := self(t, who, connectVariable, url).CombinedOutput()
		if err == nil || !strings.Contains(string(output), want) {
			t.Errorf("user %d: %v: %s", who.credential.Uid, err, output)
		}
	}
}
