package apitest

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// CapMemory makes the program die if it maps more writable memory than this.
func (p *Program) CapMemory(bytes uint64) {
	p.t.Helper()
	must(p.t, unix.Prlimit(p.cmd.Process.Pid, unix.RLIMIT_DATA, &unix.Rlimit{Cur: bytes, Max: bytes}, nil))
}

// PeakMemory returns the most that has been resident, in MiB.
func (p *Program) PeakMemory() (mebibytes int) {
	p.t.Helper()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid))
	must(p.t, err)
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes int
	_, err = fmt.Sscan(peak, &kibibytes)
	must(p.t, err)
	return kibibytes >> 10
}
