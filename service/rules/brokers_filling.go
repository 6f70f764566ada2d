package rules

import (
	"fmt"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/text/units"
)

const (
	// freePercent is the share of a volume that should stay free.
	freePercent = 15
	// On a volume that other programs fill, such as a laptop's, it is enough that the logs
	// can grow by this factor, and by a segment of the default size.
	enoughGrowth = 10
	enoughFree   = 1 << 30
)

// wantedFree is how much of a directory's volume should be free, on a broker whose logs take this much.
func wantedFree(dir cluster.Directory, logs int64) int64 {
	return min(dir.Total.Value/100*freePercent, max(enoughGrowth*logs, enoughFree))
}

// fullness grades free space. A finding that is open stays as bad until a third of wanted more is free:
// on a disk of its own, a warning runs from 85% back to 80%, and an error from 95% back to 90%.
func fullness(free, wanted int64, open change.Severity) change.Severity {
	margin := wanted / 3
	below := func(limit int64, severity change.Severity) bool {
		return free < limit || free < limit+margin && open.Rank() >= severity.Rank()
	}
	switch {
	case below(wanted/3, change.Error):
		return change.Error
	case below(wanted, change.Warning):
		return change.Warning
	}
	return ""
}

// diskFilling goes by the broker's fullest directory, since a log cannot spill into another. rebalance is the fix for uneven disks, if any.
func diskFilling(b cluster.BrokerState, env BrokerEnv, rebalance *change.Operation) verdict {
	open := env.open[change.Finding{Code: DiskFilling, Resource: new(change.BrokerRef(b.ID))}.Key()]
	if b.Down {
		return verdict{unknown: isMissed(b) && open != ""}
	}
	var logs int64
	for _, dir := range b.Directories {
		logs += dir.Bytes
	}
	v := verdict{unknown: len(b.Directories) == 0}
	var fullest cluster.Directory
	for _, dir := range b.Directories {
		if !dir.Usable.Known {
			v.unknown = true
			continue
		}
		severity := fullness(dir.Usable.Value, wantedFree(dir, logs), open)
		if severity.Rank() > v.severity.Rank() || severity == v.severity && dir.Usable.Value < fullest.Usable.Value {
			v.severity = severity
			fullest = dir
		}
	}
	if !v.found() {
		return v
	}
	total, free := fullest.Total.Value, fullest.Usable.Value
	v.unknown = false
	v.message = fmt.Sprintf("the disk under %q on broker %d is %.0f%% full, with %s of %s free.",
		fullest.Path, b.ID, 100*float64(total-free)/float64(total), units.FormatBytes(free), units.FormatBytes(total))
	v.remedy = "Grow the disk, add a broker and rebalance, or shorten the retention of its largest topics."
	// Which of several directories a rebalance would relieve is not known.
	if s := env.skew; rebalance != nil && s.heavy.ID == b.ID && len(b.Directories) == 1 {
		shed := min(s.movable, b.Bytes-s.mean/100*(100+rebalancedPercent))
		if fullness(free+shed, wantedFree(fullest, logs), v.severity) == "" {
			v.remedy = "Rebalance: it holds more than its share, and others have room. See " + DisksUneven + "."
			v.fix = rebalance
		}
	}
	return v
}
