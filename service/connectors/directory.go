// Package connectors knows the Connect clusters of one Kafka cluster, and reads their connectors
// from the workers or from the storage topics. No connector's config or trace leaves it.
package connectors

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"

	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/connect"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/text/suggest"
)

const anyBroker int32 = -1

// Kafka is the part of a Kafka client that the directory reads with.
type Kafka interface {
	Metadata(ctx context.Context, broker int32, names []string) (cluster.View, error)
	Read(ctx context.Context, topic cluster.Topic, from map[int32]int64, maxBytes int64, visit func(cluster.Record)) (map[int32]int64, bool, error)
	ListGroups(ctx context.Context, brokers []cluster.Broker) ([]cluster.Group, error)
}

// Directory is safe for concurrent use.
type Directory struct {
	settings   config.Cluster
	kafka      Kafka
	log        *slog.Logger
	configured []cluster.ConnectCluster
	clients    map[string]*connect.Client // by Connect cluster; only those with a url
	changed    chan struct{}              // what Run has to read has

	configs  followers[configLog]
	statuses followers[statusLog]
	offsets  followers[offsetLog]

	lossy sync.Map // the Connect clusters whose topics may lack connectors that their workers run

	mu           sync.Mutex
	clusters     []cluster.ConnectCluster // sorted by name
	statusTopics []cluster.Topic
	named        map[string]map[string]cluster.Class // by Connect cluster: the topics that its connectors' settings name
}

// New reads the files that the settings name. It contacts nothing.
func New(settings config.Cluster, kafka Kafka, log *slog.Logger) (*Directory, error) {
	d := &Directory{
		settings: settings, kafka: kafka, log: log.With("cluster", settings.Name), changed: make(chan struct{}, 1),
		clients: map[string]*connect.Client{}, named: map[string]map[string]cluster.Class{},
	}
	d.configs.apply, d.statuses.apply, d.offsets.apply = (*configLog).apply, (*statusLog).apply, (*offsetLog).apply
	for _, entry := range settings.Connect {
		if err := d.add(entry); err != nil {
			return nil, fmt.Errorf("the Connect cluster %s of %s: %w", entry.Name, settings.Name, err)
		}
	}
	d.clusters = merge(d.configured, nil)
	return d, nil
}

func (d *Directory) add(entry config.Connect) error {
	known := cluster.ConnectCluster{
		Name: entry.Name, GroupID: entry.GroupID, HasURL: entry.URL != "",
		ConfigTopic: entry.ConfigTopic, OffsetTopic: entry.OffsetTopic, StatusTopic: entry.StatusTopic,
	}
	if entry.WorkerConfig != "" {
		var err error
		if known, err = withWorkerConfig(known, entry.WorkerConfig); err != nil {
			return err
		}
	}
	if known.HasURL {
		trust, err := entry.TLS.Load()
		if err != nil {
			return err
		}
		d.clients[entry.Name] = connect.New(connect.Options{URL: entry.URL, Username: entry.Username, Password: entry.Password.Reveal(), TLS: trust})
	}
	d.configured = append(d.configured, known)
	return nil
}

// SetStorageTopics takes the cluster's topics of the three Connect kinds.
// Those that record a kind and a group make up the provisioned clusters.
func (d *Directory) SetStorageTopics(topics []cluster.Topic) {
	clusters := merge(followCopies(d.configured, topics), provisioned(inUse(topics)))
	d.mu.Lock()
	defer d.mu.Unlock()
	d.statusTopics = slices.DeleteFunc(slices.Clone(topics), func(t cluster.Topic) bool { return t.Class.Kind != cluster.ConnectStatus })
	if slices.Equal(clusters, d.clusters) {
		return
	}
	d.clusters = clusters
	d.readAgain()
}

// readAgain has Run read the connectors without waiting for its time.
func (d *Directory) readAgain() {
	select {
	case d.changed <- struct{}{}:
	default:
	}
}

// Clusters returns the configured and the provisioned Connect clusters, sorted by name.
func (d *Directory) Clusters() []cluster.ConnectCluster {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.clusters)
}

// Cluster finds a Connect cluster by name.
func (d *Directory) Cluster(name string) (cluster.ConnectCluster, error) {
	var names []string
	for _, c := range d.Clusters() {
		if c.Name == name {
			return c, nil
		}
		names = append(names, c.Name)
	}
	hint := `list it under "connect" in the config, or provision its topics`
	if len(names) > 0 {
		hint = suggest.Hint(name, names)
	}
	return cluster.ConnectCluster{}, problem.ConnectClusterNotFound.New("the cluster %s has no Connect cluster %s; %s", d.settings.Name, problem.Quote(name), hint)
}

func provisioned(topics []cluster.Topic) []cluster.ConnectCluster {
	byGroup := map[string]cluster.ConnectCluster{}
	for _, topic := range slices.SortedFunc(slices.Values(topics), func(a, b cluster.Topic) int { return cmp.Compare(a.Name, b.Name) }) {
		group := topic.Metadata.ConnectGroup
		found := cluster.ConnectCluster{Name: group, GroupID: group, Provisioned: true}
		switch topic.Metadata.Kind {
		case cluster.ConnectConfigs:
			found.ConfigTopic = topic.Name
		case cluster.ConnectOffsets:
			found.OffsetTopic = topic.Name
		case cluster.ConnectStatus:
			found.StatusTopic = topic.Name
		default:
			continue
		}
		if group != "" {
			byGroup[group] = fill(cmp.Or(byGroup[group], found), found)
		}
	}
	return slices.SortedFunc(maps.Values(byGroup), byName)
}

// merge joins a provisioned cluster with the configured one of its group, or else with one
// that states no group and has its config topic or its name.
func merge(configured, provisioned []cluster.ConnectCluster) []cluster.ConnectCluster {
	all := slices.Clone(configured)
	for _, p := range provisioned {
		i := slices.IndexFunc(all, func(c cluster.ConnectCluster) bool { return c.GroupID == p.GroupID })
		if i < 0 {
			i = slices.IndexFunc(all, func(c cluster.ConnectCluster) bool {
				return c.GroupID == "" && (c.ConfigTopic == "" && c.Name == p.Name || c.ConfigTopic != "" && c.ConfigTopic == p.ConfigTopic)
			})
		}
		if i >= 0 {
			all[i] = fill(all[i], p)
			continue
		}
		for slices.ContainsFunc(all, func(c cluster.ConnectCluster) bool { return c.Name == p.Name }) {
			p.Name += "-provisioned"
		}
		all = append(all, p)
	}
	slices.SortFunc(all, byName)
	return all
}

// fill takes from other what c leaves open.
func fill(c, other cluster.ConnectCluster) cluster.ConnectCluster {
	c.GroupID = cmp.Or(c.GroupID, other.GroupID)
	c.ConfigTopic = cmp.Or(c.ConfigTopic, other.ConfigTopic)
	c.OffsetTopic = cmp.Or(c.OffsetTopic, other.OffsetTopic)
	c.StatusTopic = cmp.Or(c.StatusTopic, other.StatusTopic)
	return c
}

func byName(a, b cluster.ConnectCluster) int { return cmp.Compare(a.Name, b.Name) }
