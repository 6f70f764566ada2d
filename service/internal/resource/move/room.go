package move

import (
	"cmp"
	"math"
	"slices"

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

// Room returns how many bytes a plan may copy to a broker, and how many of them in one partition. Kafka deals new
// replicas out to a broker's volumes by count, whatever their free space. So the fullest one counts for each.
func Room(held cluster.Holdings) (all, each cluster.Figure) {
	each = plannedReserve.room(held)
	return cluster.Figure{Value: each.Value * int64(len(held.Open)), Known: each.Known}, each
}

// room is that of the fullest volume.
func (r reserve) room(held cluster.Holdings) cluster.Figure {
	if len(held.Open) == 0 {
		return cluster.Figure{}
	}
	var logs int64
	for _, size := range held.Replicas {
		logs += size
	}
	least := int64(math.MaxInt64)
	for _, volume := range held.Open {
		whileSmall := min(volume.Usable.Value-r.floor, (volume.Usable.Value-logs)/2)
		least = min(least, max(r.roomByShare(volume.Total, volume.Usable), whileSmall, 0))
	}
	return cluster.Known(least)
}

func (r reserve) roomByShare(total, usable cluster.Figure) int64 {
	return usable.Value - int64(r.share*float64(total.Value))
}

// isTight reports whether it takes the size of a broker's logs to tell if that many more bytes fit.
func isTight(directories []cluster.Directory, bytes int64) bool {
	return bytes > 0 && slices.ContainsFunc(directories, func(dir cluster.Directory) bool {
		return !dir.Cordoned && dir.Usable.Known && bytes > leastReserve.roomByShare(dir.Total, dir.Usable)
	})
}

// Free words the free space of a broker's fullest open volume. There must be one.
func Free(held cluster.Holdings) string {
	fullest := slices.MinFunc(held.Open, func(a, b cluster.Disk) int { return cmp.Compare(a.Usable.Value, b.Usable.Value) })
	if len(held.Open) > 1 {
		return units.FormatBytes(fullest.Usable.Value) + " free in its fullest log directory"
	}
	return units.FormatBytes(fullest.Usable.Value) + " free"
}
