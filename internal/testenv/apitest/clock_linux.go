package apitest

import (
	"time"

	"golang.org/x/sys/unix"
)

// ProcessorTime returns how long the program's threads have run, to the nanosecond. /proc counts only in ticks of 10 ms.
func (p *Program) ProcessorTime() time.Duration {
	p.t.Helper()
	const scheduled = 2
	clock := int32(^p.cmd.Process.Pid<<3 | scheduled) // as clock_getcpuclockid(3) works it out
	var spent unix.Timespec
	must(p.t, unix.ClockGettime(clock, &spent))
	return time.Duration(spent.Nano())
}
