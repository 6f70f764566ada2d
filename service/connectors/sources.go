package connectors

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/topicgate/topicgate/internal/connect"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

// unaddressable holds the characters for which workers refuse every request about a connector.
const unaddressable = `/%\`

// Sources says, by name, whether a connector could be using the offsets under that name, and where those lie.
// It asks the workers, and if they do not answer, the storage topics. Its errors are problems.
func (d *Directory) Sources(ctx context.Context, connectCluster string, names []string) (map[string]cluster.SourceStanding, error) {
	c, err := d.Cluster(connectCluster)
	if err != nil {
		return nil, err
	}
	sources, err := d.sourcesIn(ctx, c, names)
	if err != nil {
		return nil, err
	}
	if err := d.markShared(ctx, c, sources); err != nil {
		return nil, err
	}
	return sources, nil
}

// sourcesIn is Sources without regard to other Connect clusters.
func (d *Directory) sourcesIn(ctx context.Context, c cluster.ConnectCluster, names []string) (_ map[string]cluster.SourceStanding, err error) {
	var silentGroup string
	reported, workersErr := d.reportedByWorkers(ctx, c, names)
	stored, configErr := d.storedConfigs(ctx, c, names)
	if errors.Is(configErr, errNoTopic) && (workersErr == nil || d.hasNeverRun(ctx, c)) {
		configErr = nil
	}
	switch {
	case configErr != nil && workersErr != nil:
		return nil, d.unreadable(ctx, c, workersErr, configErr)
	case configErr != nil && c.ConfigTopic != "" && !cluster.IsDenied(configErr):
		// The workers must do alone where that topic is never to be read, but not while it is only away.
		return nil, d.explain(kafkaError{configErr}, c.Name, "")
	case workersErr != nil:
		if reported, err = d.reportedInTopic(ctx, c, names); err != nil {
			return nil, d.unreadable(ctx, c, workersErr, err)
		}
		if !d.WorkerAnswers(ctx, c) {
			silentGroup = c.GroupID
		}
	}
	sources := map[string]cluster.SourceStanding{}
	for _, name := range names {
		source, err := d.sourceOf(ctx, c, reported[name], stored[name])
		if err != nil {
			return nil, d.explain(err, c.Name, name)
		}
		source.SilentGroup = silentGroup
		if workersErr != nil && !source.Exists {
			source.AbsentFrom = c.ConfigTopic
		}
		sources[name] = source
	}
	return sources, nil
}

// reportedSource is what the workers say of a connector, or last said.
type reportedSource struct {
	entry
	exists        bool
	unaddressable bool
}

// storedSource is what the config topic says of a connector. Its settings outlast it.
type storedSource struct {
	settings
	name   string
	target string // empty if it is not in the topic
}

// sourceOf believes whichever of the two says that the connector exists or runs. A worker can lag
// behind the config topic, and retention can take from that topic what the workers still run.
func (d *Directory) sourceOf(ctx context.Context, c cluster.ConnectCluster, reported reportedSource, stored storedSource) (cluster.SourceStanding, error) {
	s := reported.settings
	if s.kind == "" {
		s = stored.settings
	}
	meantToStop := stored.target == "" || stored.target == cluster.ConnectorStopped
	source := cluster.SourceStanding{
		Exists:        reported.exists || stored.target != "",
		Type:          s.kind,
		Stopped:       meantToStop && reported.state == cluster.ConnectorStopped && len(reported.tasks) == 0,
		Unaddressable: reported.unaddressable,
		Group:         s.groupOf(stored.name),
		ClusterTopic:  c.OffsetTopic,
	}
	if s.offsets.topic != c.OffsetTopic {
		source.OwnTopic = s.offsets.topic
	}
	away, err := d.isAway(ctx, s.offsets.servers)
	switch {
	case s.offsetsHidden:
		source.Hidden = "its offsets.storage.topic is a placeholder that only the workers can fill in"
	case away: // an exactly-once source keeps its offsets there even without a topic of its own
		source.Hidden = "its own bootstrap servers name none of this cluster's brokers"
	case source.Exists && s.kind == "":
		source.Hidden = "it has a status, but no config in the topic " + c.ConfigTopic
	}
	return source, err
}

func (d *Directory) reportedByWorkers(ctx context.Context, c cluster.ConnectCluster, names []string) (map[string]reportedSource, error) {
	greeting, cancel := withPatience(ctx, c)
	defer cancel()
	client, _, err := d.attach(greeting, c)
	if err != nil {
		return nil, err
	}
	reported := map[string]reportedSource{}
	for _, name := range names {
		found, err := client.Connector(ctx, name)
		badName := connect.Refused(err, connect.CodeBadName)
		if badName {
			found, err = findListed(ctx, client, name)
		}
		switch {
		case err == nil:
			reported[name] = reportedSource{entry: entryOf(name, found), exists: true, unaddressable: badName}
		case !errors.Is(err, connect.ErrNoConnector):
			return nil, err
		}
	}
	return reported, nil
}

// reportedInTopic reads the status topic. Without one, no connector is known to have stopped.
func (d *Directory) reportedInTopic(ctx context.Context, c cluster.ConnectCluster, names []string) (map[string]reportedSource, error) {
	var entries map[string]entry
	if c.StatusTopic != "" {
		err := d.statuses.read(ctx, d.kafka, c.StatusTopic, func(l *statusLog) { entries = l.entries() })
		if err != nil && !errors.Is(err, errNoTopic) {
			return nil, err
		}
	}
	reported := map[string]reportedSource{}
	for _, name := range names {
		e, found := entries[name]
		reported[name] = reportedSource{
			entry:         e,
			exists:        found && e.state != unassigned, // a deleted connector can leave that status behind
			unaddressable: strings.ContainsAny(name, unaddressable),
		}
	}
	return reported, nil
}

// storedConfigs reads the config topic.
func (d *Directory) storedConfigs(ctx context.Context, c cluster.ConnectCluster, names []string) (map[string]storedSource, error) {
	stored := map[string]storedSource{}
	for _, name := range names {
		stored[name] = storedSource{name: name}
	}
	if c.ConfigTopic == "" {
		return stored, fmt.Errorf(unnamedTopic, "config_topic")
	}
	err := d.configs.read(ctx, d.kafka, c.ConfigTopic, func(l *configLog) {
		for _, name := range names {
			found := storedSource{settings: l.everSeen[name], name: name}
			if _, exists := l.connectors[name]; exists {
				found.target = l.target(name)
			}
			stored[name] = found
		}
	})
	return stored, err
}

// hasNeverRun reports whether the offsets topic is missing too. If only the config topic is,
// its name may be wrong, and its absence says nothing about the connectors.
func (d *Directory) hasNeverRun(ctx context.Context, c cluster.ConnectCluster) bool {
	if c.OffsetTopic == "" {
		return false
	}
	_, err := lookUp(ctx, d.kafka, c.OffsetTopic)
	return errors.Is(err, errNoTopic)
}
