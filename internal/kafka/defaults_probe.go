package kafka

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// probeLife is how long the answer to a probe may stand in for a new one.
const probeLife = 10 * time.Minute

// probeMemory keeps the last answer to a probe. Kafka charges each probe to the mutation quota, and a plan
// needs the defaults again at each approval and before each write.
type probeMemory struct {
	mu          sync.Mutex
	clusterID   string
	defaults    cluster.Defaults
	answeredAt  time.Time
	overQuotaAt time.Time
}

func (m *probeMemory) noteOverQuota() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.overQuotaAt = time.Now()
}

func (m *probeMemory) remember(clusterID string, defaults cluster.Defaults) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.clusterID, m.defaults, m.answeredAt = clusterID, defaults, time.Now()
	m.defaults.Configs = maps.Clone(defaults.Configs)
}

// recall returns the last answer if it will do. Beside a broker's live settings it adds only what takes a restart
// to change. Without them it is used only while the quota is short, where a probe would take the write's turn.
func (m *probeMemory) recall(clusterID string, brokerRead bool) (cluster.Defaults, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	recent := brokerRead && time.Since(m.answeredAt) < probeLife
	quotaShort := time.Since(m.overQuotaAt) < probeLife
	if m.answeredAt.IsZero() || m.clusterID != clusterID || !recent && !quotaShort {
		return cluster.Defaults{}, false
	}
	defaults := m.defaults
	defaults.Configs = maps.Clone(defaults.Configs)
	return defaults, true
}

// controllerDefaults returns what a validate-only create reveals, which is nothing if it is refused.
// The error says that only the quota stood in the way, so that a later try would learn more.
func (c *Client) controllerDefaults(ctx context.Context, clusterID, probe string, brokerRead bool) (cluster.Defaults, error) {
	if known, ok := c.probed.recall(clusterID, brokerRead); ok {
		return known, nil
	}
	defaults := cluster.Defaults{Configs: map[string]cluster.Setting{}}
	topic, answered := c.probeCreate(ctx, probe)
	if topic.ErrorCode == kerr.ThrottlingQuotaExceeded.Code {
		c.probed.noteOverQuota()
		if known, ok := c.probed.recall(clusterID, brokerRead); ok {
			return known, nil
		}
		return defaults, overQuota(0)
	}
	if !answered || topic.ErrorCode != 0 {
		return defaults, nil
	}
	defaults.Partitions = max(0, topic.NumPartitions)
	defaults.ReplicationFactor = max(0, int32(topic.ReplicationFactor))
	for _, entry := range topic.Configs {
		defaults.Configs[entry.Name] = settingOf(entry.Value, kmsg.ConfigSource(entry.Source), entry.IsSensitive)
	}
	// Without DescribeConfigs on this name the answer is empty, and must not hide a later name's.
	if len(defaults.Configs) > 0 {
		c.probed.remember(clusterID, defaults)
	}
	return defaults, nil
}

func (c *Client) probeCreate(ctx context.Context, probe string) (topic kmsg.CreateTopicsResponseTopic, answered bool) {
	if c.options.ReadOnly {
		return topic, false
	}
	ctx, cancel := context.WithTimeout(ctx, c.timing.suspicion+c.timing.ping) // a broker can stand in, so do not wait long
	defer cancel()
	request := createRequest([]cluster.NewTopic{{Name: probe, Partitions: -1, ReplicationFactor: -1}}, true)
	response, err := as[*kmsg.CreateTopicsResponse](c.askController(ctx, read(request)))
	if err != nil || len(response.Topics) != 1 {
		return topic, false
	}
	return response.Topics[0], true
}
