package metrics

import (
	"context"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service"
	"github.com/topicgate/topicgate/service/inventory"
	"github.com/topicgate/topicgate/store"
)

const readTimeout = 4 * time.Second

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc(name, help, labels, nil)
}

var (
	databaseUp       = describe("topicgate_database_up", "Whether Postgres answered. Without it the figures of changes and webhooks are absent.")
	clusterUp        = describe("topicgate_cluster_up", "Whether Kafka answered the latest refresh.", "cluster")
	snapshotAge      = describe("topicgate_snapshot_age_seconds", "Age of the snapshot that lists are served from; absent before the first.", "cluster")
	topics           = describe("topicgate_topics", "Topics in the snapshot.", "cluster")
	findings         = describe("topicgate_findings", "Findings in the snapshot.", "cluster", "severity")
	failedConnectors = describe("topicgate_failed_connectors", "Connectors that have failed or have a failed task, in the Connect clusters that could be read.", "cluster")
	failedTasks      = describe("topicgate_failed_connector_tasks", "Failed tasks of those connectors.", "cluster")
	unreadConnect    = describe("topicgate_unread_connect_clusters", "Connect clusters of which neither the workers nor the status topic could be read.", "cluster")
	changes          = describe("topicgate_changes", "Changes in the database.", "cluster", "state")
	oldestWaiting    = describe("topicgate_oldest_waiting_change_seconds", "How long a pending change has waited for approval, or a later one since it could begin.", "cluster", "state")
	applyingDone     = describe("topicgate_applying_change_progress", "Steps that have ended plus partitions that have moved, in a change that is applying.", "cluster", "change")
	applyingLeft     = describe("topicgate_applying_change_remaining_bytes", "What the moves under way in a change have yet to copy; absent if there is none, or it is unknown.", "cluster", "change")
	waitingCalls     = describe("topicgate_waiting_calls", "Calls that wait for a change on this replica.")
	webhookBacklog   = describe("topicgate_webhook_backlog", "Events that an endpoint has yet to be sent.", "webhook")
	webhookFailures  = describe("topicgate_webhook_failures", "Failed tries since an endpoint's last delivery.", "webhook")
)

// Watch adds the service's own state. Anyone may scrape, so the database is asked at most once in each period.
func (m *Metrics) Watch(svc *service.Service, period time.Duration) {
	m.registry.MustRegister(&vitals{service: svc, period: period})
}

type vitals struct {
	service *service.Service
	period  time.Duration

	mu     sync.Mutex
	readAt time.Time
	last   service.Vitals
	err    error
}

func (*vitals) Describe(chan<- *prometheus.Desc) {}

func (v *vitals) read() (service.Vitals, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if time.Since(v.readAt) >= v.period {
		ctx, cancel := context.WithTimeout(context.Background(), readTimeout)
		defer cancel()
		v.last, v.err = v.service.Vitals(ctx)
		v.readAt = time.Now()
	}
	return v.last, v.err
}

type gauges chan<- prometheus.Metric

func (g gauges) set(desc *prometheus.Desc, value float64, labels ...string) {
	g <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
}

func (v *vitals) Collect(out chan<- prometheus.Metric) {
	g := gauges(out)
	now, err := v.read()
	g.set(databaseUp, oneIf(err == nil))
	g.set(waitingCalls, float64(now.Waiters))
	for _, progress := range now.Applying {
		g.set(applyingDone, float64(progress.Done), progress.Cluster, progress.ChangeID)
		if bytes, known := remainingBytes(now.Snapshots[progress.Cluster], progress.Moving); known {
			g.set(applyingLeft, float64(bytes), progress.Cluster, progress.ChangeID)
		}
	}
	for name, snapshot := range now.Snapshots {
		g.set(clusterUp, oneIf(snapshot.Reachable()), name)
		if err == nil {
			g.changes(name, now.Changes)
		}
		if snapshot.Empty() {
			continue
		}
		g.set(snapshotAge, time.Since(snapshot.AsOf).Seconds(), name)
		g.set(topics, float64(len(snapshot.Topics)), name)
		g.connectors(name, snapshot)
		counts := map[change.Severity]float64{}
		for _, finding := range snapshot.Findings {
			counts[finding.Severity]++
		}
		for _, severity := range change.Severities {
			g.set(findings, counts[severity], name, string(severity))
		}
	}
	for _, hook := range now.Webhooks {
		g.set(webhookBacklog, float64(hook.Backlog), hook.Name)
		g.set(webhookFailures, float64(hook.Failures), hook.Name)
	}
}

// connectors adds up a cluster's Connect clusters. Their names are no labels, since a provisioned one is named after its group.
func (g gauges) connectors(cluster string, snapshot *inventory.Snapshot) {
	var connectors, tasks, unread float64
	for _, health := range snapshot.Connect {
		connectors += float64(len(health.Findings))
		tasks += float64(health.FailedTasks)
		unread += oneIf(health.Unread())
	}
	g.set(failedConnectors, connectors, cluster)
	g.set(failedTasks, tasks, cluster)
	g.set(unreadConnect, unread, cluster)
}

// changes gives every state a figure, so that an alert sees the first change to fail.
func (g gauges) changes(cluster string, tallies []store.Tally) {
	byState := map[change.State]store.Tally{}
	for _, tally := range tallies {
		if tally.Cluster == cluster {
			byState[tally.State] = tally
		}
	}
	for _, state := range change.StoredStates {
		g.set(changes, float64(byState[state].Count), cluster, string(state))
		if state.Open() {
			g.set(oldestWaiting, byState[state].Waited, cluster, string(state))
		}
	}
}

// remainingBytes shows a move's progress during the hours in which a large partition is copied and none arrives.
func remainingBytes(snapshot *inventory.Snapshot, moving []string) (bytes int64, known bool) {
	if snapshot == nil { // the cluster has left the config
		return 0, false
	}
	for _, name := range moving {
		topic := snapshot.Topic(name)
		if topic == nil || !topic.Size.Leader.Known {
			return 0, false
		}
		bytes += topic.Size.Behind
	}
	return bytes, len(moving) > 0
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
