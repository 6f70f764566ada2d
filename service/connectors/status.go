package connectors

import (
	"context"
	"errors"
	"fmt"

	"github.com/topicgate/topicgate/internal/connect"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
)

// LiveStatus asks the workers for a connector whose state is to be changed. Its errors are problems.
// Unlike LiveConnector, it serves workers of any version, and sinks with any group.
func (d *Directory) LiveStatus(ctx context.Context, connectCluster, name string) (cluster.ConnectorStatus, error) {
	status, err := d.liveStatus(ctx, connectCluster, name)
	if connect.Refused(err, connect.CodeBadName) {
		err = unfit(`its workers take no request about a connector with '/', '%' or '\' in its name; restarting its worker restarts it`)
	}
	return status, d.explain(err, connectCluster, name)
}

func (d *Directory) liveStatus(ctx context.Context, connectCluster, name string) (status cluster.ConnectorStatus, err error) {
	c, err := d.Cluster(connectCluster)
	if err != nil {
		return status, err
	}
	client, server, err := d.attach(ctx, c)
	if err != nil {
		return status, err
	}
	found, err := client.Connector(ctx, name)
	if err != nil {
		return status, err
	}
	status.Connector = entryOf(name, found).states(c)
	status.CannotStop = tooOld(server, 3, 5, "a connector can be stopped")
	status.CannotRestart = tooOld(server, 3, 0, "a connector can be restarted with its tasks")

	status.Target, err = d.storedTarget(ctx, c, name)
	if err != nil {
		status.Target, err = shownTarget(name, found.Status, err)
	}
	if err != nil {
		status.TargetUnknown = err.Error()
	}
	status.Reports, err = d.reports(ctx, c, name)
	if err != nil {
		status.ReportsUnknown = err.Error()
	}
	return status, ctx.Err()
}

// tooOld says so if the workers are older than the release of Kafka that brought a feature.
func tooOld(server connect.Server, major, minor int, feature string) string {
	if server.AtLeast(major, minor) {
		return ""
	}
	return fmt.Sprintf("its version is %s, and %s from Kafka %d.%d; upgrade the workers", problem.Quote(server.Version), feature, major, minor)
}

// storedTarget reads from the config topic the state that a connector was put in.
func (d *Directory) storedTarget(ctx context.Context, c cluster.ConnectCluster, name string) (state string, err error) {
	if c.ConfigTopic == "" {
		return "", fmt.Errorf(unnamedTopic, "config_topic")
	}
	var exists, recorded bool
	err = d.configs.read(ctx, d.kafka, c.ConfigTopic, func(l *configLog) {
		_, exists = l.connectors[name]
		_, recorded = l.targets[name]
		state = l.target(name)
	})
	switch {
	case err != nil:
		return "", err
	case !exists:
		return "", fmt.Errorf("it is not in the topic %s; correct config_topic in the config", c.ConfigTopic)
	case !recorded:
		return "", errNoTarget
	}
	return state, nil
}

// errNoTarget usually means that a connector was never paused. But retention may have taken that record, so its status decides.
var errNoTarget = errors.New("the config topic has no record of its state")

// shownTarget takes the state that a connector was put in from its status. unread is why the config topic does not give it.
func shownTarget(name string, status connect.Status, unread error) (string, error) {
	for _, instance := range append([]connect.Instance{status.Connector}, status.Tasks...) {
		if cluster.IsTargetState(instance.State) {
			return instance.State, nil
		}
	}
	if errors.Is(unread, errNoTarget) {
		return cluster.ConnectorRunning, nil
	}
	return "", unfit(fmt.Sprintf("the status of %s does not tell whether it is meant to run, and %v", problem.Quote(name), unread))
}

// reports reads a connector's cluster.ConnectorStatus.Reports.
func (d *Directory) reports(ctx context.Context, c cluster.ConnectCluster, name string) (offsets map[int]int64, err error) {
	if c.StatusTopic == "" {
		return nil, fmt.Errorf(unnamedTopic, "status_topic")
	}
	err = d.statuses.read(ctx, d.kafka, c.StatusTopic, func(l *statusLog) { offsets = l.offsets(name) })
	if err == nil && offsets == nil {
		err = errors.New("the topic " + c.StatusTopic + " holds no status of the connector; check status_topic in the config")
	}
	return offsets, err
}
