package connect

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"strconv"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

var stateRoutes = map[string]string{cluster.ConnectorRunning: "/resume", cluster.ConnectorPaused: "/pause", cluster.ConnectorStopped: "/stop"}

// SetState sets a connector's target state. The workers follow a moment later.
func (c *Client) SetState(ctx context.Context, name, state string) error {
	route, ok := stateRoutes[state]
	if !ok {
		return &cluster.Refusal{Code: "INVALID_STATE", Message: "a connector can only be set to RUNNING, PAUSED or STOPPED"}
	}
	return c.write(ctx, http.MethodPut, name, route, nil)
}

// Restart asks for a connector and its tasks to be restarted, or only those that have failed. The workers follow a moment later.
func (c *Client) Restart(ctx context.Context, name string, onlyFailed bool) error {
	return c.write(ctx, http.MethodPost, name, "/restart?includeTasks=true&onlyFailed="+strconv.FormatBool(onlyFailed), nil)
}

// AlterOffsets sets some offsets of a stopped connector.
func (c *Client) AlterOffsets(ctx context.Context, name string, offsets []cluster.ConnectorOffset) error {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(offsetsBody{offsets}) != nil {
		return &cluster.Refusal{Code: "INVALID_OFFSETS", Message: "the offsets are not JSON"}
	}
	return c.write(ctx, http.MethodPatch, name, "/offsets", body.Bytes())
}

// ResetOffsets removes all offsets of a stopped connector.
func (c *Client) ResetOffsets(ctx context.Context, name string) error {
	return c.write(ctx, http.MethodDelete, name, "/offsets", nil)
}

// write changed nothing if its error is a *cluster.Refusal, or matches ErrNoConnector or cluster.ErrNotSent.
// After any other the outcome is open, and the request was not sent again.
func (c *Client) write(ctx context.Context, method, name, route string, body []byte) error {
	path, err := connectorPath(name, route)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	_, err = c.call(ctx, method, path, body)
	return err
}
