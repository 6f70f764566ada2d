package connectors

import (
	"context"
	"errors"
	"fmt"

	"github.com/topicgate/topicgate/internal/connect"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
)

// Controller changes connectors. A write did nothing if its error is a *cluster.Refusal or the ConnectorNotFound
// problem, or matches cluster.ErrNotSent. After any other the outcome is open, and the write was not sent again.
type Controller struct{ directory *Directory }

// Controller returns the write methods.
func (d *Directory) Controller() *Controller { return &Controller{d} }

// TargetState returns the state that a connector was put in: RUNNING, PAUSED or STOPPED. Its errors are problems.
func (c *Controller) TargetState(ctx context.Context, connectCluster, name string) (string, error) {
	return c.directory.TargetState(ctx, connectCluster, name)
}

// TargetState is that of Controller, for those who may only read.
func (d *Directory) TargetState(ctx context.Context, connectCluster, name string) (string, error) {
	state, err := d.targetState(ctx, connectCluster, name)
	return state, d.explain(err, connectCluster, name)
}

func (d *Directory) targetState(ctx context.Context, connectCluster, name string) (string, error) {
	c, err := d.Cluster(connectCluster)
	if err != nil {
		return "", err
	}
	state, unread := d.storedTarget(ctx, c, name)
	if unread == nil {
		return state, nil
	}
	client, _, err := d.attach(ctx, c)
	if err != nil {
		return "", err
	}
	found, err := client.Connector(ctx, name)
	if err != nil {
		return "", err
	}
	return shownTarget(name, found.Status, unread)
}

// SetState puts a connector in the state RUNNING, PAUSED or STOPPED. The workers follow a moment later.
func (c *Controller) SetState(ctx context.Context, connectCluster, name, state string) error {
	return c.writeWith(ctx, c.directory.attachByName, connectCluster, name, func(client *connect.Client) error {
		return client.SetState(ctx, name, state)
	})
}

// Restart restarts a connector and its tasks, or only those that have failed. The workers follow a moment later.
func (c *Controller) Restart(ctx context.Context, connectCluster, name string, onlyFailed bool) error {
	return c.writeWith(ctx, c.directory.attachByName, connectCluster, name, func(client *connect.Client) error {
		return client.Restart(ctx, name, onlyFailed)
	})
}

// AlterOffsets sets some offsets of a stopped connector. While its tasks are still ending, the
// refusal has the code connect.CodeNotStopped or connect.CodeGroupNotEmpty.
func (c *Controller) AlterOffsets(ctx context.Context, connectCluster, name string, offsets []cluster.ConnectorOffset) error {
	return c.write(ctx, connectCluster, name, func(client *connect.Client) error { return client.AlterOffsets(ctx, name, offsets) })
}

// ResetOffsets removes all offsets of a stopped connector, and with them a sink's group. It is refused like AlterOffsets.
func (c *Controller) ResetOffsets(ctx context.Context, connectCluster, name string) error {
	return c.write(ctx, connectCluster, name, func(client *connect.Client) error { return client.ResetOffsets(ctx, name) })
}

// write is writeWith for a change of offsets.
func (c *Controller) write(ctx context.Context, connectCluster, name string, send func(*connect.Client) error) error {
	return c.writeWith(ctx, c.directory.attachForOffsets, connectCluster, name, send)
}

// attacher returns a Connect cluster's client, if its workers are fit for a write.
type attacher func(ctx context.Context, connectCluster string) (cluster.ConnectCluster, *connect.Client, error)

func (c *Controller) writeWith(ctx context.Context, attach attacher, connectCluster, name string, send func(*connect.Client) error) error {
	d := c.directory
	if d.settings.ReadOnly {
		return &cluster.Refusal{Code: "READ_ONLY", Message: "the cluster " + d.settings.Name + " is read_only in the config"}
	}
	_, client, err := attach(ctx, connectCluster)
	if _, isUnfit := errors.AsType[unfit](err); isUnfit || problem.As(err) != nil {
		return &cluster.Refusal{Code: "CONNECT_UNUSABLE", Message: d.explain(err, connectCluster, name).Error()}
	}
	if err == nil {
		err = send(client)
	} else if cluster.AsRefusal(err) == nil && !errors.Is(err, cluster.ErrNotSent) {
		err = fmt.Errorf("%w; %w", err, cluster.ErrNotSent)
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, connect.ErrNoConnector):
		return d.explain(err, connectCluster, name)
	}
	if refusal := cluster.AsRefusal(err); refusal != nil {
		return &cluster.Refusal{Code: refusal.Code, Message: "the Connect cluster " + connectCluster + ": " + refusal.Message}
	}
	return fmt.Errorf("the Connect cluster %s: %w", connectCluster, err)
}
