package localdb

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"syscall"
)

const installCommand = "apt-get install postgresql (Debian, Ubuntu) or dnf install postgresql-server (Fedora, RHEL)"

// canPassFolders says whether a child can address an inherited folder by a path.
func canPassFolders() bool {
	_, err := os.Stat("/proc/self/fd")
	return err == nil
}

// stopWithParent has the kernel shut the child down cleanly when the service is killed.
func stopWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGINT }

func peerPID(socket int) int {
	peer, err := syscall.GetsockoptUcred(socket, syscall.SOL_SOCKET, syscall.SO_PEERCRED)
	if err != nil {
		return 0
	}
	return int(peer.Pid)
}

var postgresFlags = regexp.MustCompile(`^\d+ \((?:postgres|postmaster)\) [^ZX](?: \S+){5} (\d+)`)

// isLivePostgres reads a process's stat line. One that is killed lets go of its locks before it shows as a zombie.
func isLivePostgres(stat string) bool {
	const exiting = 0x4 // PF_EXITING
	match := postgresFlags.FindStringSubmatch(stat)
	if match == nil {
		return false
	}
	flags, _ := strconv.ParseUint(match[1], 10, 64)
	return flags&exiting == 0
}

// mayServe is false only when the process is certainly no PostgreSQL working in data.
func mayServe(_ context.Context, pid int, data string) bool {
	stat := firstLine(fmt.Sprintf("/proc/%d/stat", pid))
	if stat == "" {
		return syscall.Kill(pid, 0) == nil
	}
	if !isLivePostgres(stat) {
		return false
	}
	cwd, cwdErr := os.Stat(fmt.Sprintf("/proc/%d/cwd", pid))
	dir, dirErr := os.Stat(data)
	return cwdErr != nil || dirErr != nil || os.SameFile(cwd, dir)
}
