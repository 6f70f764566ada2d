package connectors

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
)

// Origin says where an answer came from.
type Origin struct {
	Source Source
	Reason string // why the workers did not give it
}

func fallback(workersErr error) Origin { return Origin{Source: FromTopics, Reason: workersErr.Error()} }

// Listing is the connectors of a Connect cluster.
type Listing struct {
	Origin
	Connectors []cluster.Connector // sorted by name
	WorkerOf   map[string]string   // by connector: the worker that last reported on it
	Version    string              // of the worker that answered
	Unknown    []cluster.Unknown
}

func note(unknown *[]cluster.Unknown, field string, err error) {
	if err != nil {
		*unknown = append(*unknown, cluster.Unknown{Field: field, Reason: err.Error()})
	}
}

// read asks the workers, and if they do not answer, the storage topics.
func (d *Directory) read(ctx context.Context, c cluster.ConnectCluster, track func(entry) bool) (roster, Origin, error) {
	r, workersErr := d.fromWorkers(ctx, c, track)
	if workersErr == nil {
		return r, Origin{Source: FromWorkers}, nil
	}
	r, err := d.fromTopics(ctx, c)
	if err != nil {
		return r, Origin{}, d.unreadable(ctx, c, workersErr, err)
	}
	return r, fallback(workersErr), nil
}

func (d *Directory) unreadable(ctx context.Context, c cluster.ConnectCluster, workersErr, topicsErr error) error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	}
	return problem.ConnectUnavailable.New("the Connect cluster %s can be read neither from its workers (%s) nor from its topics (%s)", c.Name, workersErr, topicsErr)
}

// Connectors lists a Connect cluster's connectors. Its errors are problems.
func (d *Directory) Connectors(ctx context.Context, c cluster.ConnectCluster) (Listing, error) {
	r, origin, err := d.read(ctx, c, needsTracking)
	if err != nil {
		return Listing{}, err
	}
	entries := slices.SortedFunc(maps.Values(r.entries), func(a, b entry) int { return strings.Compare(a.name, b.name) })
	candidates, err := d.candidates(ctx, entries...)
	listing := Listing{Origin: origin, Version: r.version, WorkerOf: map[string]string{}}
	for _, e := range entries {
		listing.Connectors, listing.WorkerOf[e.name] = append(listing.Connectors, e.connector(c, candidates)), e.worker
		if e.groupHidden {
			note(&listing.Unknown, "group", fmt.Errorf("that of %s is a placeholder that only the workers can fill in", problem.Quote(e.name)))
		}
	}
	note(&listing.Unknown, "type", r.noSettings)
	note(&listing.Unknown, "state", r.noStatus)
	note(&listing.Unknown, "topics", cmp.Or(err, r.noTracking))
	return listing, nil
}

// Orphans lists the deleted connectors that have left offsets behind. Its errors are problems.
func (d *Directory) Orphans(ctx context.Context, c cluster.ConnectCluster) (Listing, error) {
	r, origin, err := d.read(ctx, c, noTracking)
	if err != nil {
		return Listing{}, err
	}
	listing := Listing{Origin: origin}
	left := map[string]cluster.Connector{}
	former, formerErr := d.everSeen(ctx, c)
	sinksErr := d.leftGroups(ctx, former, func(name, group string) {
		left[name] = cluster.Connector{Type: cluster.SinkConnector, Group: group}
	})
	sourcesErr := d.leftOffsets(ctx, c, former, func(name, topic string) {
		left[name] = cluster.Connector{Type: cluster.SourceConnector, OffsetsTopic: topic}
	})
	for _, name := range slices.Sorted(maps.Keys(left)) {
		if _, exists := r.entries[name]; !exists {
			orphan := left[name]
			orphan.ConnectCluster, orphan.Name = c.Name, name
			listing.Connectors = append(listing.Connectors, orphan)
		}
	}
	note(&listing.Unknown, "sinks", cmp.Or(formerErr, sinksErr))
	note(&listing.Unknown, "sources", sourcesErr)
	return listing, nil
}

// everSeen returns the last settings of every connector of which the config topic holds a trace.
func (d *Directory) everSeen(ctx context.Context, c cluster.ConnectCluster) (seen map[string]settings, err error) {
	if c.ConfigTopic == "" {
		return nil, fmt.Errorf(unnamedTopic, "config_topic")
	}
	err = d.configs.read(ctx, d.kafka, c.ConfigTopic, func(l *configLog) { seen = maps.Clone(l.everSeen) })
	return seen, err
}

// leftGroups reports the sinks whose groups exist. It goes by the config topic, since a group's name does not tell its Connect cluster.
func (d *Directory) leftGroups(ctx context.Context, connectors map[string]settings, found func(name, group string)) error {
	view, err := d.kafka.Metadata(ctx, anyBroker, []string{})
	if err != nil {
		return err
	}
	groups, err := d.kafka.ListGroups(ctx, view.Brokers)
	for name, s := range connectors {
		if i, exists := slices.BinarySearchFunc(groups, s.formerGroup(name), cluster.CompareGroupName); exists && groups[i].ProtocolType != "connect" {
			found(name, groups[i].Name)
		}
	}
	return err
}

// leftOffsets reports the sources that have offsets in the cluster's topic, and then those that have some in their own.
func (d *Directory) leftOffsets(ctx context.Context, c cluster.ConnectCluster, connectors map[string]settings, found func(name, topic string)) error {
	failure := fmt.Errorf(unnamedTopic, "offset_topic")
	if c.OffsetTopic != "" {
		failure = d.offsets.read(ctx, d.kafka, c.OffsetTopic, func(l *offsetLog) {
			for name, offsets := range l.connectors {
				if !offsets.View().Empty() {
					found(name, c.OffsetTopic)
				}
			}
		})
	}
	for name, s := range connectors {
		if s.offsets.topic == "" {
			continue
		}
		err := d.offsets.read(ctx, d.kafka, s.offsets.topic, func(l *offsetLog) {
			if !l.connectors[name].View().Empty() {
				found(name, s.offsets.topic)
			}
		})
		if !errors.Is(err, errNoTopic) {
			failure = cmp.Or(failure, err)
		}
	}
	return failure
}
