package testenv

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
)

// Process is a running child whose standard output and error are kept in a log.
type Process struct {
	name    string
	logPath string
	cmd     *exec.Cmd
	exited  chan struct{}
	exitErr error // set before exited is closed
}

// StartProcess starts cmd, takes over its output, and kills it when the test ends.
func StartProcess(t testing.TB, cmd *exec.Cmd) *Process {
	t.Helper()
	p, err := startProcess(filepath.Base(cmd.Path), t.TempDir(), cmd)
	must(t, err)
	t.Cleanup(p.Kill)
	return p
}

func startProcess(name, logDir string, cmd *exec.Cmd) (*Process, error) {
	log, err := os.CreateTemp(logDir, "*.log")
	if err != nil {
		return nil, err
	}
	defer log.Close()
	attributes := childAttributes()
	if cmd.SysProcAttr != nil {
		attributes.Credential = cmd.SysProcAttr.Credential
	}
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = log, log, attributes

	p := &Process{name: name, logPath: log.Name(), cmd: cmd, exited: make(chan struct{})}
	started := make(chan error)
	go func() {
		// The parent-death signal follows the thread that forked, so that thread must outlive the child.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		started <- err
		if err == nil {
			p.exitErr = cmd.Wait()
			close(p.exited)
		}
	}()
	if err := <-started; err != nil {
		return nil, fmt.Errorf("starting %s: %w", name, err)
	}
	return p, nil
}

// Kill ends the process with SIGKILL and returns once it is gone. It may be called again.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // fails only when it has already exited
	<-p.exited
}

// terminate sends SIGTERM and waits until the process is gone.
func (p *Process) terminate(ctx context.Context) error {
	_ = p.cmd.Process.Signal(syscall.SIGTERM) // fails only when it has already exited
	return p.await(ctx, p.name+" to stop", p.Exited)
}

// Exited reports whether the process has ended.
func (p *Process) Exited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// Log returns all that the process has written so far.
func (p *Process) Log() string {
	text, err := os.ReadFile(p.logPath)
	if err != nil {
		return fmt.Sprintf("(no log: %v)", err)
	}
	return string(text)
}

// WaitForLog waits until the log holds substring, and fails the test if the process ends without it.
func (p *Process) WaitForLog(t testing.TB, substring string) {
	t.Helper()
	must(t, p.await(context.Background(), fmt.Sprintf("%q in the log of %s", substring, p.name), func() bool {
		return strings.Contains(p.Log(), substring)
	}))
}

// await polls cond for as long as the process lives. Its error ends with the tail of the log.
func (p *Process) await(ctx context.Context, what string, cond func() bool) error {
	err := Poll(ctx, what, func() (bool, error) {
		exited := p.Exited() // read first, so that cond sees the last words of a dying process
		if cond() {
			return true, nil
		}
		if exited {
			return false, fmt.Errorf("%s ended (%s)", p.name, p.cmd.ProcessState)
		}
		return false, nil
	})
	if err != nil {
		return fmt.Errorf("%w\n%s", err, p.logTail())
	}
	return nil
}

// Wait waits for the process to end, and returns an error with the tail of the log unless it succeeded.
func (p *Process) Wait() error { return p.wait(context.Background()) }

func (p *Process) wait(ctx context.Context) error {
	defer p.Kill()
	if err := p.await(ctx, p.name+" to finish", p.Exited); err != nil {
		return err
	}
	if p.exitErr != nil {
		return fmt.Errorf("%s: %w\n%s", p.name, p.exitErr, p.logTail())
	}
	return nil
}

func (p *Process) logTail() string {
	const keep = 40
	lines := strings.Split(strings.TrimSpace(p.Log()), "\n")
	return strings.Join(lines[max(0, len(lines)-keep):], "\n")
}
