package connectors

import (
	"cmp"
	"context"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// unassigned is the state of a connector that no worker runs.
const unassigned = cluster.ConnectorUnassigned

// entry is all that was read of a connector.
type entry struct {
	settings
	name       string
	state      string
	errorClass string
	worker     string
	tasks      []cluster.Task
	used       []string // by Connect's topic tracking
}

// topicsAmong returns the connector's topics; topics.regex is matched against the candidates.
// What a sink once read counts only where its settings do not tell what it reads now.
func (e entry) topicsAmong(candidates []string) []string {
	topics := slices.Clone(e.topics)
	if e.kind != cluster.SinkConnector || e.unresolved {
		topics = append(topics, e.used...)
	}
	for _, topic := range candidates {
		if e.subscribes(topic) {
			topics = append(topics, topic)
		}
	}
	slices.Sort(topics)
	return slices.Compact(topics)
}

// states returns the connector without its topics and the place of its offsets.
func (e entry) states(c cluster.ConnectCluster) cluster.Connector {
	return cluster.Connector{
		ConnectCluster: c.Name,
		Name:           e.name,
		Type:           e.kind,
		State:          e.state,
		ErrorClass:     e.errorClass,
		Tasks:          slices.SortedFunc(slices.Values(e.tasks), func(a, b cluster.Task) int { return cmp.Compare(a.ID, b.ID) }),
	}
}

func (e entry) connector(c cluster.ConnectCluster, candidates []string) cluster.Connector {
	connector := e.states(c)
	connector.Topics = e.topicsAmong(candidates)
	connector.Group = e.groupOf(e.name)
	if e.kind == cluster.SourceConnector && !e.offsetsHidden {
		connector.OffsetsTopic = cmp.Or(e.offsets.topic, c.OffsetTopic)
	}
	return connector
}

// candidates lists the cluster's topics if any of the connectors has a pattern to match them against.
func (d *Directory) candidates(ctx context.Context, entries ...entry) ([]string, error) {
	if !slices.ContainsFunc(entries, func(e entry) bool { return e.pattern != nil }) {
		return nil, nil
	}
	view, err := d.kafka.Metadata(ctx, anyBroker, nil)
	names := cluster.Names(view.Topics)
	return names, err
}

// elsewhere reports whether a connector's own bootstrap servers name none of this cluster's brokers.
func (d *Directory) elsewhere(servers string, view cluster.View) bool {
	if servers == "" || isPlaceholder(servers) {
		return false
	}
	ours := slices.Clone(d.settings.Brokers)
	for _, broker := range view.Brokers {
		ours = append(ours, net.JoinHostPort(broker.Host, strconv.Itoa(int(broker.Port))))
	}
	for _, server := range splitList(servers) {
		if slices.ContainsFunc(ours, func(address string) bool { return plainAddress(address) == plainAddress(server) }) {
			return false
		}
	}
	return true
}

func plainAddress(address string) string {
	if _, rest, ok := strings.Cut(address, "://"); ok {
		address = rest
	}
	if port, ok := strings.CutPrefix(strings.ToLower(address), "localhost:"); ok {
		return "127.0.0.1:" + port
	}
	return strings.ToLower(address)
}
