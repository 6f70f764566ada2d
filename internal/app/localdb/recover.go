package localdb

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

func (f *folder) pidFile() string { return filepath.Join(f.data(), "postmaster.pid") }

func (f *folder) recordSocket(dir socketDir) error { return overwrite(f.liveness, string(dir)) }

// recover takes the liveness lock, clearing away whatever a killed instance left behind.
func (f *folder) recover(ctx context.Context, log *slog.Logger) error {
	socket := socketDir(firstLine(f.liveness.Name()))
	if err := f.stopOrphan(ctx, socket, log); err != nil {
		return err
	}
	// A copied data folder names the socket of its original, which may be in use.
	if socket.listener(ctx) == 0 {
		socket.remove()
	}
	// A single-user server writes its process id negated.
	pid := firstNumber(f.pidFile())
	if pid = max(pid, -pid); pid > 0 && mayServe(ctx, pid, f.data()) {
		return fmt.Errorf("a PostgreSQL that topicgate did not start (process %d) seems to be using %q; stop it, or remove %q if it serves another folder", pid, f.data(), f.pidFile())
	}
	// PostgreSQL would refuse a file that is empty, or whose process id has been reused.
	if err := os.Remove(f.pidFile()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot use the database (%w); run as the user who made it, or name another folder with --data-dir", err)
	}
	return nil
}

// stopOrphan signals a process only on three proofs: the folder's server is still alive, the
// folder names that process as its postmaster, and the kernel names it as the socket's listener.
func (f *folder) stopOrphan(ctx context.Context, socket socketDir, log *slog.Logger) error {
	deadline := time.After(stopTimeout)
	signalled := false
	for {
		if locked, err := tryLock(f.liveness); locked || err != nil {
			return err
		}
		if pid := firstNumber(f.pidFile()); !signalled && pid > 0 && pid == socket.listener(ctx) {
			log.Warn("stopping the PostgreSQL that an earlier run left behind", "pid", pid)
			if err := syscall.Kill(pid, syscall.SIGINT); err != nil && !errors.Is(err, syscall.ESRCH) {
				return fmt.Errorf("cannot stop the PostgreSQL of an earlier run (process %d): %w", pid, err)
			}
			signalled = true
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("waiting for the PostgreSQL of an earlier run to stop: %w", ctx.Err())
		case <-deadline:
			return fmt.Errorf("PostgreSQL processes of an earlier run still hold %q; find them with lsof, stop them and start again", f.liveness.Name())
		case <-time.After(pollInterval):
		}
	}
}
