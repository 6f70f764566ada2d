package connectors

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/topicgate/topicgate/internal/connect"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/packedmap"
)

// Location is where a connector's offsets live, and what they are.
type Location struct {
	Origin
	// Connector has a name, and what is known of its type, state, group and offsets topic.
	Connector cluster.Connector
	CopiedTo  string // the cluster's offsets topic, for a source that has one of its own
	// InGroup says that the offsets are to be read from Connector.Group, which may not exist.
	InGroup bool
	Offsets []cluster.ConnectorOffset // otherwise these, sorted by partition
	// Ignored are in the envelope that workers wrote before Kafka 2.0, and no longer read.
	Ignored  []cluster.ConnectorOffset
	Orphaned *bool // nil if it cannot be told whether the connector exists
	Unknown  []cluster.Unknown
	// IfEmpty, if set, is the problem to answer with should the group hold no offsets.
	IfEmpty error

	// Find leaves what it has read from offsets topics here, in place of Offsets and Ignored.
	packed, packedIgnored packedmap.View
}

// Locate finds a connector's offsets, also those of a deleted one. Its errors are problems.
func (d *Directory) Locate(ctx context.Context, c cluster.ConnectCluster, name string) (Location, error) {
	found, err := d.Find(ctx, c, name)
	return found.Unpacked(), err
}

// Find is Locate for a connector with any number of offsets. They stay compressed, and are read with EachOffset and EachIgnored.
func (d *Directory) Find(ctx context.Context, c cluster.ConnectCluster, name string) (Location, error) {
	found, workersErr := d.locateByWorkers(ctx, c, name)
	if workersErr == nil {
		return found, nil
	}
	found = Location{Origin: fallback(workersErr), Orphaned: new(true)}
	found.IfEmpty = problem.ConnectorNotFound.New("the Connect cluster %s has no connector %s, and no offsets were found under that name; "+
		"list its connectors, or with orphaned=true those that are deleted", c.Name, problem.Quote(name))
	e, exists := entry{name: name}, false
	if !errors.Is(workersErr, connect.ErrNoConnector) {
		r, err := d.fromTopics(ctx, c)
		if err != nil {
			found.Orphaned, found.IfEmpty = nil, d.unreadable(ctx, c, workersErr, err)
			note(&found.Unknown, "orphaned", err)
		} else if _, exists = r.entries[name]; exists {
			e, found.Orphaned, found.IfEmpty = r.entries[name], new(false), nil
		}
	}
	if !exists {
		former, _ := d.everSeen(ctx, c) // without it, the usual places are tried
		e.settings = former[name]
	}
	if exists && e.kind == cluster.SinkConnector {
		return d.inGroup(ctx, found, c, e)
	}
	err := d.readStored(ctx, &found, c, e)
	if exists && e.kind == cluster.SourceConnector || !found.packed.Empty() || !found.packedIgnored.Empty() {
		if err != nil {
			return Location{}, d.unreadable(ctx, c, workersErr, err)
		}
		e.kind = cluster.SourceConnector
		found.place(c, e)
		return found, nil
	}
	// The type is not known for sure, and no source's offsets were found: only a group can tell.
	switch {
	case err != nil && c.OffsetTopic != "" && !errors.Is(err, errNoTopic):
		found.IfEmpty = d.unreadable(ctx, c, workersErr, err)
	case exists:
		found.IfEmpty = d.unreadable(ctx, c, workersErr, errors.New("no offsets were found, and its type cannot be told without its config_topic"))
	case err != nil && c.OffsetTopic == "" && errors.Is(workersErr, connect.ErrNoConnector):
		found.IfEmpty = problem.ConnectorNotFound.New("the Connect cluster %s has no connector %s. Whether a deleted source has left offsets is unknown: %s",
			c.Name, problem.Quote(name), err)
	}
	e.kind, e.group, found.Unknown = cluster.SinkConnector, e.formerGroup(name), slices.DeleteFunc(found.Unknown, func(u cluster.Unknown) bool { return u.Field == "offsets" })
	return d.inGroup(ctx, found, c, e)
}

func (l *Location) place(c cluster.ConnectCluster, e entry) {
	l.Connector = e.connector(c, nil)
	switch {
	case e.kind != cluster.SourceConnector:
	case e.offsetsHidden:
		note(&l.Unknown, "stored_in", errors.New("its offsets.storage.topic is a placeholder that only the workers can fill in"))
		l.CopiedTo = c.OffsetTopic
	case l.Connector.OffsetsTopic == "":
		note(&l.Unknown, "stored_in", fmt.Errorf(unnamedTopic, "offset_topic"))
	case l.Connector.OffsetsTopic != c.OffsetTopic:
		l.CopiedTo = c.OffsetTopic
	}
}

func (d *Directory) locateByWorkers(ctx context.Context, c cluster.ConnectCluster, name string) (Location, error) {
	ctx, cancel := withPatience(ctx, c)
	defer cancel()
	client, _, err := d.attach(ctx, c)
	if err != nil {
		return Location{}, err
	}
	connector, err := client.Connector(ctx, name)
	if connect.Refused(err, connect.CodeBadName) {
		connector, err = findListed(ctx, client, name)
	}
	if err != nil {
		return Location{}, err
	}
	e := entryOf(name, connector)
	found := Location{Origin: Origin{Source: FromWorkers}, Orphaned: new(false)}
	if found.place(c, e); e.kind == cluster.SinkConnector {
		if found, err = d.inGroup(ctx, found, c, e); err != nil || found.InGroup {
			return found, err
		}
		found.Unknown[len(found.Unknown)-1].Field = "lag" // the workers can read what Kafka here does not show
	}
	found.Offsets, err = client.Offsets(ctx, name)
	sortOffsets(found.Offsets)
	return found, err
}

func findListed(ctx context.Context, client *connect.Client, name string) (connect.Connector, error) {
	all, err := client.Connectors(ctx)
	connector, listed := all[name]
	if err == nil && !listed {
		err = connect.ErrNoConnector
	}
	return connector, err
}

func (d *Directory) inGroup(ctx context.Context, found Location, c cluster.ConnectCluster, e entry) (Location, error) {
	why, err := d.groupOutOfSight(ctx, e.settings)
	if err != nil {
		return Location{}, d.explain(err, c.Name, e.name)
	}
	found.place(c, e)
	if found.InGroup = why == ""; !found.InGroup {
		note(&found.Unknown, "offsets", errors.New(why))
	}
	return found, nil
}

// readStored reads a source's offsets as a worker does. For one with a topic of its own, the cluster's topic
// holds only copies, which workers do not fall back on. Those are shown where its own cannot be read.
func (d *Directory) readStored(ctx context.Context, found *Location, c cluster.ConnectCluster, e entry) error {
	away, err := d.isAway(ctx, e.offsets.servers)
	if err != nil {
		return err
	}
	topic := cmp.Or(e.offsets.topic, c.OffsetTopic)
	if e.offsetsHidden || away && e.offsets.topic != "" {
		topic = c.OffsetTopic
		note(&found.Unknown, "offsets", errors.New("its own offsets topic cannot be read from here; these are the copies in the cluster's, which may be behind"))
	}
	if topic == "" && e.offsets.topic == "" {
		return fmt.Errorf(unnamedTopic, "offset_topic")
	} else if topic == "" {
		return nil
	}
	gather := func(l *offsetLog) {
		found.packed = l.connectors[e.name].View()
		found.packedIgnored = l.enveloped[e.name].View()
	}
	err = d.offsets.read(ctx, d.kafka, topic, gather)
	if topic != c.OffsetTopic && errors.Is(err, errNoTopic) { // its first task makes it
		return nil
	}
	return err
}
