package connectors

import (
	"context"
	"errors"
	"fmt"

	"github.com/topicgate/topicgate/internal/connect"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
)

// unfit is why a Connect cluster's workers cannot be used until something is set up differently.
type unfit string

func (u unfit) Error() string { return string(u) }

// kafkaError is a failure of Kafka, not of Connect.
type kafkaError struct{ error }

func (e kafkaError) Unwrap() error { return e.error }

// attach returns the client of workers that have just shown that they belong to this Kafka cluster.
func (d *Directory) attach(ctx context.Context, c cluster.ConnectCluster) (*connect.Client, connect.Server, error) {
	client := d.clients[c.Name]
	if client == nil {
		return nil, connect.Server{}, unfit(`it has no url; give it one under "connect" in the config`)
	}
	server, err := client.Server(ctx)
	if err != nil {
		return nil, server, err
	}
	ours := d.settings.ClusterID
	if ours == "" {
		view, err := d.kafka.Metadata(ctx, anyBroker, []string{})
		if err != nil {
			return nil, server, kafkaError{fmt.Errorf("cannot read the id of the Kafka cluster: %w", err)}
		}
		ours = view.ClusterID
	}
	if server.KafkaClusterID != "" && server.KafkaClusterID != ours {
		return nil, server, unfit(fmt.Sprintf("its workers use the Kafka cluster with the id %s, but %s has %s; correct its url, or list it under that cluster",
			problem.Quote(server.KafkaClusterID), d.settings.Name, problem.Quote(ours)))
	}
	return client, server, nil
}

// attachByName is attach for a Connect cluster that has yet to be looked up.
func (d *Directory) attachByName(ctx context.Context, name string) (cluster.ConnectCluster, *connect.Client, error) {
	c, err := d.Cluster(name)
	if err != nil {
		return c, nil, err
	}
	client, _, err := d.attach(ctx, c)
	return c, client, err
}

// attachForOffsets is attach for workers that can change offsets.
func (d *Directory) attachForOffsets(ctx context.Context, name string) (cluster.ConnectCluster, *connect.Client, error) {
	c, err := d.Cluster(name)
	if err != nil {
		return c, nil, err
	}
	client, server, err := d.attach(ctx, c)
	if err == nil && !server.ChangesOffsets() {
		err = unfit(fmt.Sprintf("its version is %s, and offsets can be changed from Kafka 3.6; upgrade the workers", problem.Quote(server.Version)))
	}
	return c, client, err
}

// explain words a failed read as a problem.
func (d *Directory) explain(err error, connectCluster, connector string) error {
	_, isUnfit := errors.AsType[unfit](err)
	_, isKafka := errors.AsType[kafkaError](err)
	switch {
	case err == nil || problem.As(err) != nil || errors.Is(err, context.Canceled):
		return err
	case errors.Is(err, connect.ErrNoConnector):
		return problem.ConnectorNotFound.New("the Connect cluster %s has no connector %s; list its connectors to see their names", connectCluster, problem.Quote(connector))
	case isKafka && errors.Is(err, cluster.ErrNoAccess):
		return problem.KafkaUnavailable.New("the service cannot connect to the Kafka cluster %s: %s", d.settings.Name, err)
	case isUnfit || connect.Refused(err, connect.CodeNoRoute) || connect.Refused(err, connect.CodeBadName):
		return problem.Invalid.New("the Connect cluster %s cannot be used for this: %s", connectCluster, err)
	case isKafka:
		return problem.KafkaUnavailable.New("the Kafka cluster %s is not answering: %s; check the brokers and try again", d.settings.Name, err)
	}
	return problem.ConnectUnavailable.New("the Connect cluster %s cannot be read: %s", connectCluster, err)
}

// LiveConnector asks the workers for a connector whose offsets are to be changed. Its errors are problems.
// A sink whose group cannot be told, or may lie on another Kafka cluster, is refused.
func (d *Directory) LiveConnector(ctx context.Context, connectCluster, name string) (cluster.Connector, error) {
	connector, err := d.liveConnector(ctx, connectCluster, name)
	return connector, d.explain(err, connectCluster, name)
}

func (d *Directory) liveConnector(ctx context.Context, connectCluster, name string) (cluster.Connector, error) {
	c, client, err := d.attachForOffsets(ctx, connectCluster)
	if err != nil {
		return cluster.Connector{}, err
	}
	found, err := client.Connector(ctx, name)
	if err != nil {
		return cluster.Connector{}, err
	}
	e := entryOf(name, found)
	if why, err := d.groupOutOfSight(ctx, e.settings); err != nil {
		return cluster.Connector{}, err
	} else if why != "" {
		return cluster.Connector{}, unfit(why + "; use Connect's own REST API for this connector")
	}
	if needsTracking(e) {
		if e.used, err = client.Topics(ctx, name); err != nil && cluster.AsRefusal(err) == nil {
			return cluster.Connector{}, err
		}
	}
	candidates, err := d.candidates(ctx, e)
	if err != nil {
		return cluster.Connector{}, kafkaError{err}
	}
	return e.connector(c, candidates), nil
}

// groupOutOfSight says why a sink's group cannot be looked up in this Kafka cluster, or nothing.
func (d *Directory) groupOutOfSight(ctx context.Context, s settings) (string, error) {
	if s.groupHidden {
		return "the sink's consumer.override.group.id is a placeholder that only the workers can fill in", nil
	}
	if away, err := d.isAway(ctx, s.groupServers); err != nil || !away {
		return "", err
	}
	return "the sink's consumer.override.bootstrap.servers names none of this cluster's brokers", nil
}

func (d *Directory) isAway(ctx context.Context, servers string) (bool, error) {
	if !d.elsewhere(servers, cluster.View{}) {
		return false, nil
	}
	view, err := d.kafka.Metadata(ctx, anyBroker, []string{})
	if err != nil {
		return false, kafkaError{err}
	}
	return d.elsewhere(servers, view), nil
}

// LiveOffsets asks the workers for a connector's offsets, and sorts them by partition. Its errors are problems.
func (d *Directory) LiveOffsets(ctx context.Context, connectCluster, name string) ([]cluster.ConnectorOffset, error) {
	_, client, err := d.attachForOffsets(ctx, connectCluster)
	if err != nil {
		return nil, d.explain(err, connectCluster, name)
	}
	offsets, err := client.Offsets(ctx, name)
	return sortOffsets(offsets), d.explain(err, connectCluster, name)
}
