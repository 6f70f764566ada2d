package text

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/wire"
)

const barWidth = 10

// Brokers shows a list of brokers. The bars of leaders and sizes are to the scale of the largest on the page.
func Brokers(brokers wire.List[wire.BrokerState]) string {
	var mostLeaders, mostBytes int64
	for _, b := range brokers.Items {
		mostLeaders = max(mostLeaders, int64(b.Leaders))
		if b.SizeBytes != nil {
			mostBytes = max(mostBytes, *b.SizeBytes)
		}
	}
	var p page
	p.row("BROKER", "RACK", "STATE", "REPLICAS", "OUT-OF-SYNC", "PREFERRED", "LEADERS", "SIZE", "DISK")
	for _, b := range brokers.Items {
		leaders := fmt.Sprintf("%s %d", bar(int64(b.Leaders), mostLeaders), b.Leaders)
		bytes := unknown
		if b.SizeBytes != nil {
			bytes = bar(*b.SizeBytes, mostBytes) + " " + size(b.SizeBytes)
		}
		rack := or(b.Rack, none)
		if b.Host == nil {
			rack = unknown
		}
		p.row(b.ID, rack, b.State, b.Replicas, b.OutOfSync, b.PreferredLeaders, leaders, bytes, diskUse(b.Disk.TotalBytes, b.Disk.UsableBytes))
	}
	p.directories(brokers.Items)
	p.footer(len(brokers.Items), "brokers", brokers.Freshness, brokers.NextCursor)
	return p.String()
}

// directories lists those of the brokers whose own row does not tell all.
func (p *page) directories(brokers []wire.BrokerState) {
	brokers = slices.DeleteFunc(slices.Clone(brokers), func(b wire.BrokerState) bool {
		return len(b.Directories) == 0 || len(b.Directories) == 1 && b.Directories[0].State == b.State
	})
	if len(brokers) == 0 {
		return
	}
	p.gap()
	p.row("BROKER", "DIRECTORY", "STATE", "DISK")
	for _, b := range brokers {
		for _, dir := range b.Directories {
			p.row(b.ID, dir.Path, dir.State, diskUse(dir.TotalBytes, dir.UsableBytes))
		}
	}
}

func diskUse(total, usable *int64) string {
	if total == nil || usable == nil || *total == 0 {
		return unknown
	}
	used := *total - *usable
	return fmt.Sprintf("%s %.0f%% of %s", bar(used, *total), 100*float64(used)/float64(*total), size(total))
}

// bar draws a share. It is empty only for nothing.
func bar(value, whole int64) string {
	filled := 0
	if value > 0 && whole > 0 {
		filled = min(max(1, int(math.Round(barWidth*float64(value)/float64(whole)))), barWidth)
	}
	return strings.Repeat("#", filled) + strings.Repeat(".", barWidth-filled)
}
