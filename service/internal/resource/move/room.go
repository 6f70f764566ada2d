package move

import (
	"fmt"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/text/units"
)

// reserve is what stays free on a disk that gets replicas: a share of the disk. Where Kafka's logs are a small part of
// a shared volume, as on a laptop, it is enough that they could double, and that the floor is free.
type reserve struct {
	share float64
	floor int64
}

// Topics grow between a plan and its moves, so a move is refused only at half of what a plan leaves.
var (
	plannedReserve = reserve{share: 0.10, floor: 1 << 30}
	leastReserve   = reserve{share: 0.05, floor: 1 << 29}
)

// Room returns how many bytes a plan may copy to a broker.
func Room(held cluster.Holdings) cluster.Figure { return plannedReserve.room(held) }

func (r reserve) room(held cluster.Holdings) cluster.Figure {
	if !held.Disk.Usable.Known || !held.Disk.Total.Known {
		return cluster.Figure{}
	}
	var logs int64
	for _, size := range held.Replicas {
		logs += size
	}
	whileSmall := min(held.Disk.Usable.Value-r.floor, (held.Disk.Usable.Value-logs)/2)
	return cluster.Known(max(r.roomByShare(held.Disk), whileSmall, 0))
}

func (r reserve) roomByShare(disk cluster.Disk) int64 {
	return disk.Usable.Value - int64(r.share*float64(disk.Total.Value))
}

// isTight reports whether it takes the size of a broker's logs to tell if that many more bytes fit.
func isTight(disk cluster.Disk, bytes int64) bool {
	return disk.Usable.Known && bytes > leastReserve.roomByShare(disk)
}

// whyRefused says why a broker must not get that many more bytes, or "" if it may.
func whyRefused(id int32, held cluster.Holdings, bytes int64) string {
	if held.Disk.Cordoned {
		return fmt.Sprintf("broker %d has been cordoned", id)
	}
	if room := leastReserve.room(held); room.Known && bytes > room.Value {
		return fmt.Sprintf("broker %d has only %s free, which is too little for %s more", id, units.FormatBytes(held.Disk.Usable.Value), units.FormatBytes(bytes))
	}
	return ""
}
