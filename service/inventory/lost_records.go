package inventory

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"sync/atomic"
	"time"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/connectcluster"
)

const gapScanTime = 2 * time.Minute

// gapScan is one comparison of what a Connect cluster's workers hold with what its topics do. It costs a request for
// each source, so it is made only after the start of a log has moved, and repeated only while it finds something or fails.
type gapScan struct {
	starts  string // of the cluster's topics, as it began
	earlier gaps   // what stands until it is done
	done    chan struct{}
	found   gaps
	missed  atomic.Bool // a snapshot was made without it
}

type gaps struct {
	lacking map[string][]string // connectors, by topic
	failed  bool
	partial bool // the workers do not tell of some source's offsets
}

func (s *gapScan) finished() bool {
	select {
	case <-s.done:
		return true
	default:
		return false
	}
}

// await returns what the scan has found or, if that takes too long, what the last one did. After a failure it does not wait.
func (s *gapScan) await(ctx context.Context) gaps {
	if !s.earlier.failed {
		select {
		case <-s.done:
		case <-ctx.Done():
		}
	}
	if s.finished() {
		return s.found
	}
	s.missed.Store(true)
	return gaps{lacking: s.earlier.lacking, failed: true}
}

// startGapScans begins those that are due. They run in the background, so that workers which hang hold up no snapshot.
func (inv *Inventory) startGapScans(ctx context.Context, storage []*Entry) {
	scans := map[string]*gapScan{}
	for _, c := range inv.Connect.Clusters() {
		last := inv.storage.gapScans[c.Name]
		starts, known := inv.movedStarts(c, storage)
		switch {
		case !connectcluster.CanRestore(c) || known && starts == "":
		case last != nil && !last.finished():
			scans[c.Name] = last
		case last != nil && (last.starts == starts || !known) && len(last.found.lacking) == 0 && !last.found.failed:
			scans[c.Name] = last
		case last != nil || known:
			scan := &gapScan{starts: starts, done: make(chan struct{})}
			if last != nil {
				scan.earlier = last.found
			}
			scans[c.Name] = scan
			go inv.scanGaps(context.WithoutCancel(ctx), c, scan)
		}
	}
	inv.storage.gapScans = scans
}

// movedStarts describes those of a Connect cluster's config and offsets topics that have lost records other than by a rebuild.
func (inv *Inventory) movedStarts(c cluster.ConnectCluster, storage []*Entry) (moved string, known bool) {
	for _, entry := range storage {
		if !inv.mayLoseRecordsOf(c, entry) {
			continue
		}
		starts, known := entry.starts()
		if !known {
			return "", false
		}
		var gone int64
		for _, start := range starts {
			gone += start
		}
		if gone > entry.Metadata.Trimmed {
			moved += fmt.Sprintln(entry.ID, starts)
		}
	}
	return moved, true
}

// mayLoseRecordsOf counts in an offsets topic of no known owner: the config that names it may be among what is lost.
func (inv *Inventory) mayLoseRecordsOf(c cluster.ConnectCluster, entry *Entry) bool {
	owners := inv.Connect.Owners(entry.Name, nil)
	if len(owners) == 0 {
		return entry.Class.Kind == cluster.ConnectOffsets
	}
	return entry.Class.Kind != cluster.ConnectStatus && slices.Contains(owners, c)
}

func (inv *Inventory) scanGaps(ctx context.Context, c cluster.ConnectCluster, scan *gapScan) {
	ctx, cancel := context.WithTimeout(ctx, gapScanTime)
	defer cancel()
	switch facts, err := connectcluster.ReadGaps(ctx, inv.Live.Readers, c); {
	case err == nil:
		scan.found = gapsByTopic(c, facts.Gaps)
	case !inv.hasNoWorkers(ctx, c):
		scan.found = gaps{lacking: scan.earlier.lacking, failed: true}
		if !scan.earlier.failed {
			inv.log.Warn("cannot compare what the workers hold with their topics; trying again", "connect_cluster", c.Name, "error", err)
		}
	}
	inv.Connect.SetLossy(c.Name, len(scan.found.lacking[c.ConfigTopic]) > 0)
	close(scan.done)
	if scan.missed.Load() && !reflect.DeepEqual(scan.found, scan.earlier) {
		inv.reads.request()
	}
}

func gapsByTopic(c cluster.ConnectCluster, all []resource.Gap) gaps {
	found := gaps{lacking: map[string][]string{}}
	for _, gap := range all {
		if gap.LacksConfigs() {
			found.lacking[c.ConfigTopic] = append(found.lacking[c.ConfigTopic], gap.Connector.Name)
		}
		if topic := gap.Connector.OffsetsTopic; gap.LacksOffsets() {
			found.lacking[topic] = append(found.lacking[topic], gap.Connector.Name)
		}
		found.partial = found.partial || gap.OffsetsUnknown
	}
	return found
}

// hasNoWorkers reports whether the workers are known to be down, and so to hold nothing.
func (inv *Inventory) hasNoWorkers(ctx context.Context, c cluster.ConnectCluster) bool {
	if c.GroupID == "" {
		return false
	}
	groups, err := inv.kafka.Groups(ctx, []string{c.GroupID})
	return err == nil && !slices.ContainsFunc(groups, func(g cluster.Group) bool { return g.Unknown != "" || g.Live() })
}

// addGaps gives a topic what the scans of its Connect clusters have found. It waits for one, unless the last has failed.
func (inv *Inventory) addGaps(ctx context.Context, entry *Entry) {
	storage, owners := entry.Storage, inv.Connect.Owners(entry.Name, nil)
	for _, c := range inv.Connect.Clusters() {
		var found gaps
		if scan := inv.storage.gapScans[c.Name]; scan != nil && inv.mayLoseRecordsOf(c, entry) {
			found = scan.await(ctx)
		}
		owns, lacking := slices.Contains(owners, c), found.lacking[entry.Name]
		if len(storage.Lacking) == 0 && (len(lacking) > 0 || owns && connectcluster.CanRestore(c)) {
			storage.Restorable = c.Name
		}
		storage.Lacking = append(storage.Lacking, lacking...)
		storage.Unsaved = storage.Unsaved || len(lacking) > 0 || owns && len(found.lacking) > 0
		if owns && (found.failed || found.partial && entry.Class.Kind == cluster.ConnectOffsets) {
			storage.LackingUnknown = true
		}
	}
}
