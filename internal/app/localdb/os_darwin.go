package localdb

import (
	"context"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
)

const installCommand = "brew install postgresql@17"

func canPassFolders() bool { return false }

// stopWithParent has no counterpart on macOS: the next start stops the orphan.
func stopWithParent(*syscall.SysProcAttr) {}

func peerPID(socket int) int {
	const solLocal, localPeerPID = 0, 2
	pid, err := syscall.GetsockoptInt(socket, solLocal, localPeerPID)
	if err != nil {
		return 0
	}
	return pid
}

// mayServe is false only when the process is certainly no PostgreSQL.
func mayServe(ctx context.Context, pid int, _ string) bool {
	if syscall.Kill(pid, 0) != nil {
		return false
	}
	name, err := exec.CommandContext(ctx, "/bin/ps", "-o", "comm=", "-p", strconv.Itoa(pid)).Output()
	return err != nil || strings.Contains(string(name), "postgres") || strings.Contains(string(name), "postmaster")
}
