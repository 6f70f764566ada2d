package move

import (
	"testing"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

func TestAPlanLeavesRoomOnEachDisk(t *testing.T) {
	const gib = 1 << 30
	volume := func(total, usable int64) cluster.Disk {
		return cluster.Disk{Total: cluster.Known(total * gib), Usable: cluster.Known(usable * gib)}
	}
	for name, c := range map[string]struct{ total, usable, logs, want int64 }{
		"a new broker":                {1000, 1000, 0, 900},
		"a half-full one":             {1000, 500, 500, 400},
		"one that is full of logs":    {1000, 80, 920, 0},
		"a laptop full of other data": {1000, 50, 2, 24},
		"a laptop that is quite full": {1000, 1, 0, 0},
	} {
		held := cluster.Holdings{
			Open:     []cluster.Disk{volume(c.total, c.usable)},
			Replicas: map[cluster.TopicPartition]int64{{Topic: "orders"}: c.logs * gib},
		}
		if got, _ := Room(held); got != cluster.Known(c.want*gib) {
			t.Errorf("%s: got %+v, want %d GiB", name, got, c.want)
		}
	}
	two := cluster.Holdings{Open: []cluster.Disk{volume(1000, 900), volume(1000, 300)}, Replicas: map[cluster.TopicPartition]int64{{}: 800 * gib}}
	if all, each := Room(two); all != cluster.Known(400*gib) || each != cluster.Known(200*gib) {
		t.Errorf("two volumes: got %+v and %+v, want twice and once what the fuller can take", all, each)
	}
	if got, _ := Room(cluster.Holdings{}); got.Known {
		t.Errorf("a disk of unknown size has room for %d", got.Value)
	}
}
