package move

import (
	"testing"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

func TestAPlanLeavesRoomOnEachDisk(t *testing.T) {
	const gib = 1 << 30
	for name, c := range map[string]struct{ total, usable, logs, want int64 }{
		"a new broker":                {1000, 1000, 0, 900},
		"a half-full one":             {1000, 500, 500, 400},
		"one that is full of logs":    {1000, 80, 920, 0},
		"a laptop full of other data": {1000, 50, 2, 24},
		"a laptop that is quite full": {1000, 1, 0, 0},
	} {
		held := cluster.Holdings{
			Disk:     cluster.Disk{Total: cluster.Known(c.total * gib), Usable: cluster.Known(c.usable * gib)},
			Replicas: map[cluster.TopicPartition]int64{{Topic: "orders"}: c.logs * gib},
		}
		if got := Room(held); got != cluster.Known(c.want*gib) {
			t.Errorf("%s: got %+v, want %d GiB", name, got, c.want)
		}
	}
	if got := Room(cluster.Holdings{}); got.Known {
		t.Errorf("a disk of unknown size has room for %d", got.Value)
	}
}
