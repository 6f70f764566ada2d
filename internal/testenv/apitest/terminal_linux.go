package apitest

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// RunOnTerminal is Run with a terminal as the standard output. It also returns what that shows, up to the line with the phrase.
func RunOnTerminal(t testing.TB, env []string, phrase string, args ...string) (_ *Program, screen string) {
	t.Helper()
	path, err := build()
	must(t, err)
	fd, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	must(t, err)
	terminal := os.NewFile(uintptr(fd), "terminal")
	t.Cleanup(func() { _ = terminal.Close() })
	must(t, unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(fd, unix.TIOCGPTN)
	must(t, err)

	script := fmt.Sprintf(`exec "$@" > /dev/pts/%d`, number)
	p := run(t, env, exec.Command("sh", append([]string{"-c", script, "sh", path}, args...)...))
	p.URL()
	must(t, terminal.SetReadDeadline(time.Now().Add(patience)))
	for lines := bufio.NewReader(terminal); !strings.Contains(screen, phrase); {
		line, err := lines.ReadString('\n')
		must(t, err)
		screen += line
	}
	return p, screen
}
