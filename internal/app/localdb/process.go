package localdb

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"time"
)

// launcher starts PostgreSQL's programs on one data folder.
type launcher struct {
	bin      string
	account  account
	liveness *os.File
}

// command gives a program a process group of its own, out of reach of the terminal's Ctrl-C,
// and an environment without the service's secrets, the user's locale or any PG* setting.
func (a account) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = "/"
	cmd.Env = []string{"LC_ALL=C", "TZ=UTC"}
	for _, name := range []string{"PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"} {
		if value, ok := os.LookupEnv(name); ok {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Credential: a.credential}
	return cmd
}

func (l launcher) start(program, data string, output *os.File, args ...string) (*process, error) {
	files := []*os.File{l.liveness}
	if !l.account.canEnter(data) {
		if !canPassFolders() {
			return nil, fmt.Errorf("PostgreSQL refuses to run as root, and no other user can reach %q; run as an ordinary user, or name a folder that others may enter with --data-dir", data)
		}
		// An open folder can be entered whatever its parents allow, and grants nothing beyond itself.
		dir, err := os.Open(data)
		if err != nil {
			return nil, err
		}
		defer closeQuietly(dir)
		files, data = append(files, dir), "/proc/self/fd/4"
	}
	cmd := l.account.command(context.Background(), filepath.Join(l.bin, program), append([]string{"-D", data}, args...)...)
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = output, output, files
	stopWithParent(cmd.SysProcAttr)

	p := &process{cmd: cmd, exited: make(chan struct{})}
	started := make(chan error)
	go func() {
		// To the kernel the parent is this thread, so it must live as long as the child.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		started <- err
		if err == nil {
			p.err = cmd.Wait()
			close(p.exited)
		}
	}()
	if err := <-started; err != nil {
		return nil, fmt.Errorf("starting %s: %w", program, err)
	}
	return p, nil
}

// process is a child of ours. err may be read once exited is closed.
type process struct {
	cmd    *exec.Cmd
	exited chan struct{}
	err    error
}

func (p *process) status() error { return errors.New(p.cmd.ProcessState.String()) }

// stop asks for PostgreSQL's fast shutdown, then its immediate one, and then kills.
func (p *process) stop() error {
	var late error
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGQUIT, syscall.SIGKILL} {
		if err := p.cmd.Process.Signal(signal); err != nil && !errors.Is(err, os.ErrProcessDone) {
			return fmt.Errorf("stopping PostgreSQL: %w", err)
		}
		select {
		case <-p.exited:
			return late
		case <-time.After(stopTimeout):
			late = fmt.Errorf("PostgreSQL did not stop within %s and was forced to; it recovers at the next start", stopTimeout)
		}
	}
	return late
}
