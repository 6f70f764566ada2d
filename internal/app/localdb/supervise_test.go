package localdb

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
)

func TestAServerThatDiesIsStartedAgain(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	s := start(t, t.TempDir())
	save(t, s.URL())
	signal := func(signal syscall.Signal) (pid int) {
		pid = firstNumber(s.folder.pidFile())
		if pid <= 0 {
			t.Fatal("no postmaster")
		}
		must(t, syscall.Kill(pid, signal))
		return pid
	}
	awaitSuccessor := func(dead int) {
		eventually(t, "another server", func() bool {
			if pid := firstNumber(s.folder.pidFile()); pid == 0 || pid == dead {
				return false
			}
			conn, err := pgx.Connect(t.Context(), s.URL())
			return err == nil && conn.Close(t.Context()) == nil
		})
		wantSaved(t, s.URL())
	}
	settings := filepath.Join(s.folder.data(), "postgresql.auto.conf")
	awaitFailedStart := func(setting string) {
		eventually(t, "a start to fail", func() bool { return strings.Contains(s.folder.logTail(), setting) })
	}

	// It is killed with a session open, and its access rules have been cleaned away.
	_, err := pgx.Connect(t.Context(), s.URL())
	must(t, err)
	must(t, os.Remove(s.socket.file(hbaName)))
	awaitSuccessor(signal(syscall.SIGKILL))

	// It cannot start for a while, and the whole folder of its socket has been cleaned away.
	must(t, os.RemoveAll(string(s.socket)))
	write(t, settings, "first_mistake = 1\n")
	dead := signal(syscall.SIGINT)
	awaitFailedStart("first_mistake")
	write(t, settings, "")
	awaitSuccessor(dead)

	// Stop ends the tries, and frees the folder.
	write(t, settings, "second_mistake = 1\n")
	signal(syscall.SIGINT)
	awaitFailedStart("second_mistake")
	must(t, s.Stop())
	write(t, settings, "")
	wantSaved(t, start(t, s.folder.path).URL())
}
