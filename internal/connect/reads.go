package connect

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/connectrecord"
)

// Server is what a worker says of itself.
type Server struct {
	Version        string `json:"version"`
	KafkaClusterID string `json:"kafka_cluster_id"`
}

// ChangesOffsets reports whether the worker has the routes that Kafka 3.6 added.
func (s Server) ChangesOffsets() bool { return s.AtLeast(3, 6) }

// AtLeast reports whether the worker is of this release of Kafka, or a later one.
// A version that cannot be read gets the benefit of the doubt.
func (s Server) AtLeast(wantMajor, wantMinor int) bool {
	var major, minor int
	if _, err := fmt.Sscanf(s.Version, "%d.%d", &major, &minor); err != nil {
		return true
	}
	if confluent.MatchString(s.Version) {
		major -= 4 // Confluent Platform 7.6 is Kafka 3.6
	}
	return major > wantMajor || major == wantMajor && minor >= wantMinor
}

var confluent = regexp.MustCompile(`-(ccs|ce)$`)

// Info is a connector's definition.
type Info struct {
	Type   string                          `json:"type"`
	Config map[string]connectrecord.Secret `json:"config"`
}

// Status is the state of a connector and its tasks, less their traces.
type Status struct {
	Connector Instance   `json:"connector"`
	Tasks     []Instance `json:"tasks"`
}

// Instance is a connector or a task on a worker.
type Instance struct {
	ID         int        `json:"id"`
	State      string     `json:"state"`
	Worker     string     `json:"worker_id"`
	ErrorClass ErrorClass `json:"trace"`
}

// ErrorClass is all that is kept of a trace: the class of its exception, if that can be told.
type ErrorClass string

// UnmarshalText takes a whole trace.
func (e *ErrorClass) UnmarshalText(trace []byte) error {
	*e = ErrorClass(connectrecord.ErrorClass(connectrecord.Secret(trace)))
	return nil
}

// Connector is a definition with its status, which is empty until a worker has reported one.
type Connector struct {
	Info   Info   `json:"info"`
	Status Status `json:"status"`
}

// Server asks a worker for its version and its Kafka cluster.
func (c *Client) Server(ctx context.Context) (Server, error) {
	var server Server
	err := c.get(ctx, "/", &server)
	if err == nil && server.Version == "" {
		err = errNotConnect
	}
	return server, err
}

// Connectors reads every connector, by name.
func (c *Client) Connectors(ctx context.Context) (map[string]Connector, error) {
	// Two requests, since a worker asked for both leaves out a connector that has no status yet.
	var connectors map[string]Connector
	if err := c.get(ctx, "/connectors?expand=info", &connectors); err != nil {
		return nil, err
	}
	statuses, err := c.Statuses(ctx)
	if err != nil {
		return nil, err
	}
	for name, connector := range connectors {
		connector.Status = statuses[name].Status
		connectors[name] = connector
	}
	return connectors, nil
}

// Statuses reads every connector that has a status, by name and without its Info.
func (c *Client) Statuses(ctx context.Context) (map[string]Connector, error) {
	var connectors map[string]Connector
	if err := c.get(ctx, "/connectors?expand=status", &connectors); err != nil {
		return nil, err
	}
	return connectors, nil
}

// Connector reads one connector.
func (c *Client) Connector(ctx context.Context, name string) (Connector, error) {
	var connector Connector
	if err := c.getOf(ctx, name, "", &connector.Info); err != nil {
		return Connector{}, err
	}
	if err := c.getOf(ctx, name, "/status", &connector.Status); err != nil && !errors.Is(err, ErrNoConnector) {
		return Connector{}, err
	}
	return connector, nil
}

// Topics reads the topics that a connector has used.
func (c *Client) Topics(ctx context.Context, name string) ([]string, error) {
	var reply map[string]struct {
		Topics []string `json:"topics"`
	}
	err := c.getOf(ctx, name, "/topics", &reply)
	return reply[name].Topics, err
}

type offsetsBody struct {
	Offsets []cluster.ConnectorOffset `json:"offsets"`
}

// Offsets reads a connector's offsets.
func (c *Client) Offsets(ctx context.Context, name string) ([]cluster.ConnectorOffset, error) {
	var reply offsetsBody
	err := c.getOf(ctx, name, "/offsets", &reply)
	if err == nil && reply.Offsets == nil {
		err = errNotConnect
	}
	return reply.Offsets, err
}

func (c *Client) getOf(ctx context.Context, name, route string, into any) error {
	path, err := connectorPath(name, route)
	if err != nil {
		return err
	}
	return c.get(ctx, path, into)
}

// connectorPath refuses the names that a server would take for another route.
func connectorPath(name, route string) (string, error) {
	if name == "" || name == "." || name == ".." {
		return "", ErrNoConnector
	}
	return "/connectors/" + url.PathEscape(name) + route, nil
}
