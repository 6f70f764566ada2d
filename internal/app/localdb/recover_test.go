package localdb

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
)

func TestAfterTheServiceWasKilled(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	for name, killServer := range map[string]bool{"alone": false, "with its server": true} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			s := launch(t, account{}, dir)
			save(t, s.url(t))
			socket := firstLine(filepath.Join(dir, "postgres.lock"))
			if killServer {
				postmaster := firstNumber(filepath.Join(dir, "postgres", "postmaster.pid"))
				if postmaster <= 0 {
					t.Fatal("no postmaster")
				}
				must(t, syscall.Kill(postmaster, syscall.SIGKILL))
			}
			s.kill(t)
			wantSaved(t, start(t, dir).URL())
			if _, err := os.Stat(socket); socket == "" || !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("the old socket folder %q is left: %v", socket, err)
			}
		})
	}
}

// Where the kernel does not stop the server with the service, it is found running.
func TestAnOrphanedServerIsStopped(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	dir := t.TempDir()
	orphan := start(t, dir)
	save(t, orphan.URL())
	orphan.endSupervision()
	orphan.supervisor.Wait()
	orphan.folder.close()
	wantSaved(t, start(t, dir).URL())
	<-orphan.postmaster.exited
	must(t, orphan.postmaster.err)
}

func TestAPidFileAloneNeverGetsAProcessSignalled(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	bystander := exec.CommandContext(t.Context(), "cat")
	input, err := bystander.StdinPipe()
	must(t, err)
	must(t, bystander.Start())
	neighbour := start(t, t.TempDir())
	save(t, neighbour.URL())

	dir := stopped(t)
	pidFile := filepath.Join(dir, "postgres", "postmaster.pid")
	for _, text := range []string{"", "garbage", fmt.Sprintln(bystander.Process.Pid)} {
		write(t, pidFile, text)
		s := start(t, dir)
		wantSaved(t, s.URL())
		must(t, s.Stop())
	}

	// As in a folder copied from a running instance. Starting and refusing are both safe.
	write(t, pidFile, strconv.Itoa(neighbour.postmaster.cmd.Process.Pid))
	write(t, filepath.Join(dir, "postgres.lock"), string(neighbour.socket))
	if s, err := Start(t.Context(), Options{Dir: dir, Throwaway: true}); err == nil {
		must(t, s.Stop())
	}
	wantSaved(t, neighbour.URL())
	must(t, input.Close())
	must(t, bystander.Wait())
}

func TestAServerStartedByHandIsLeftRunning(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	dir := t.TempDir()
	byHand := start(t, dir)
	save(t, byHand.URL())
	// Without these files it holds none of the folder's locks.
	must(t, os.Remove(byHand.folder.instance.Name()))
	must(t, os.Remove(byHand.folder.liveness.Name()))
	wantRefusal(t, dir, "did not start", strconv.Itoa(byHand.postmaster.cmd.Process.Pid))
	wantSaved(t, byHand.URL())
}

func TestAnInterruptedInitdbIsDoneAgain(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	dir := t.TempDir()
	s := launch(t, account{}, dir)
	eventually(t, "initdb to be under way", func() bool {
		return firstNumber(filepath.Join(dir, "postgres.init", "PG_VERSION"))+firstNumber(filepath.Join(dir, "postgres", "PG_VERSION")) > 0
	})
	s.kill(t)
	save(t, start(t, dir).URL())
}

func TestWhatAKilledInitdbLeftIsNotTakenForData(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	dir := t.TempDir()
	must(t, os.Mkdir(filepath.Join(dir, "postgres"), 0o700))
	must(t, os.Mkdir(filepath.Join(dir, "postgres.init"), 0o700))
	write(t, filepath.Join(dir, "postgres.init", "PG_VERSION"), "15\n")
	save(t, start(t, dir).URL())
}

func TestACancelledStartFreesTheFolder(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	dir := t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Start(ctx, Options{Dir: dir, Log: slog.Default()}); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	save(t, start(t, dir).URL())
}
