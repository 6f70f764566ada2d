package localdb

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
)

// ErrInUse means that another running instance holds the data folder.
var ErrInUse = errors.New("in use by another topicgate")

// DefaultDir is the data folder used when none is named. It creates nothing.
func DefaultDir() (string, error) {
	if xdg := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(xdg) {
		return filepath.Join(xdg, "topicgate"), nil
	}
	if os.Geteuid() == 0 && (os.Getenv("HOME") == "" || !canPassFolders()) {
		return "/var/lib/topicgate", nil
	}
	home, err := os.UserHomeDir()
	switch {
	case err != nil:
		return "", fmt.Errorf("no default data folder (%w); name one with --data-dir", err)
	case runtime.GOOS == "darwin":
		return filepath.Join(home, "Library", "Application Support", "topicgate"), nil
	}
	return filepath.Join(home, ".local", "share", "topicgate"), nil
}

// folder is a data folder that this process holds. Its two locks are the kernel's, so neither can go stale.
type folder struct {
	path string
	// instance is locked by the service alone, and holds its process id.
	instance *os.File
	// liveness is inherited by every PostgreSQL process, so it stays locked until the last
	// of them is gone. It holds the path of the server's socket folder.
	liveness *os.File
}

func openFolder(dir string) (*folder, error) {
	if dir == "" {
		return nil, errors.New("no data folder; name one with --data-dir")
	}
	path, err := filepath.Abs(dir)
	if err != nil {
		return nil, fmt.Errorf("data folder %q: %w", dir, err)
	}
	f := &folder{path: path}
	if err := f.lock(); err != nil {
		f.close()
		return nil, err
	}
	return f, nil
}

func (f *folder) lock() error {
	mode := fs.FileMode(0o700)
	if os.Geteuid() == 0 && !canPassFolders() {
		mode = 0o711
	}
	err := os.MkdirAll(f.path, mode)
	if err == nil {
		f.instance, err = f.open("topicgate.lock", os.O_RDWR)
	}
	if err == nil {
		f.liveness, err = f.open("postgres.lock", os.O_RDWR)
	}
	if err != nil {
		return fmt.Errorf("cannot write to the data folder (%w); name another with --data-dir", err)
	}
	locked, err := tryLock(f.instance)
	if err != nil {
		return err
	}
	if !locked {
		holder := ""
		if pid := firstNumber(f.instance.Name()); pid > 0 {
			holder = fmt.Sprintf(" (process %d)", pid)
		}
		return fmt.Errorf("the data folder %q is %w%s; stop that one, or name another folder with --data-dir", f.path, ErrInUse, holder)
	}
	return overwrite(f.instance, strconv.Itoa(os.Getpid()))
}

func (f *folder) close() {
	// Closing is not enough: a child that is being forked holds a copy of the descriptor for a moment.
	_ = syscall.Flock(int(f.instance.Fd()), syscall.LOCK_UN)
	closeQuietly(f.liveness)
	closeQuietly(f.instance)
}

func (f *folder) data() string    { return filepath.Join(f.path, "postgres") }
func (f *folder) staging() string { return filepath.Join(f.path, "postgres.init") }
func (f *folder) logPath() string { return filepath.Join(f.path, "postgres.log") }

func (f *folder) open(name string, flags int) (*os.File, error) {
	return os.OpenFile(filepath.Join(f.path, name), flags|os.O_CREATE|syscall.O_NOFOLLOW, 0o600)
}

// dataVersion is the major version that wrote the database, or 0 when there is none yet.
func (f *folder) dataVersion() (int, error) {
	entries, err := os.ReadDir(f.data())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return 0, fmt.Errorf("cannot read the database (%w); run as the user who made it, or name another folder with --data-dir", err)
	}
	major := firstNumber(filepath.Join(f.data(), "PG_VERSION"))
	if major == 0 && len(entries) > 0 {
		return 0, fmt.Errorf("%q has files but no valid PG_VERSION, and was left as it is; restore it, move it away, or name another folder with --data-dir", f.data())
	}
	return major, nil
}

// initialize builds the database aside and renames it into place, so that a half-made one is never taken for data.
func (f *folder) initialize(ctx context.Context, run launcher, throwaway bool) error {
	if err := os.RemoveAll(f.staging()); err != nil {
		return err
	}
	if err := os.Mkdir(f.staging(), 0o700); err != nil {
		return err
	}
	if err := run.account.own(f.staging()); err != nil {
		return err
	}
	output, err := f.newLog()
	if err != nil {
		return err
	}
	defer closeQuietly(output)
	args := []string{"--username=" + superuser, "--encoding=UTF8", "--locale=C", "--auth-local=peer", "--auth-host=reject"}
	if throwaway {
		args = append(args, "--no-sync")
	}
	initdb, err := run.start("initdb", f.staging(), output, args...)
	if err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		return errors.Join(ctx.Err(), initdb.stop())
	case <-initdb.exited:
	}
	if initdb.err != nil {
		return fmt.Errorf("initdb failed (%w):\n%s", initdb.err, f.logTail())
	}
	// Unlike os.Rename, this replaces an empty folder. It never replaces one with files.
	if err := syscall.Rename(f.staging(), f.data()); err != nil {
		return fmt.Errorf("moving the new database to %q: %w", f.data(), err)
	}
	dir, err := os.Open(f.path)
	if err != nil {
		return err
	}
	defer closeQuietly(dir)
	return dir.Sync()
}

// newLog keeps one earlier log, which explains the crash that led to this start.
func (f *folder) newLog() (*os.File, error) {
	if err := os.Rename(f.logPath(), f.logPath()+".1"); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return f.appendToLog()
}

func (f *folder) appendToLog() (*os.File, error) {
	return f.open(filepath.Base(f.logPath()), os.O_WRONLY|os.O_APPEND)
}

func (f *folder) logTail() string {
	text, err := os.ReadFile(f.logPath())
	if err != nil {
		return err.Error()
	}
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	return strings.Join(lines[max(0, len(lines)-8):], "\n")
}
