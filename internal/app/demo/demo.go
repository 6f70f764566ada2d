// Package demo runs a simulated Kafka cluster inside the process, with topics to look at.
// It speaks Kafka's protocol, but does not validate configs, enforce ACLs or move replicas as Kafka does.
package demo

import (
	"fmt"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	brokerCount       = 3
	defaultPartitions = 3
)

// Cluster is a running simulated cluster. It keeps everything in memory.
type Cluster struct {
	fake    *kfake.Cluster
	members *kgo.Client // plays the members of the story's groups; nil without the story
}

// Start starts three brokers on loopback and seeds them.
func Start() (*Cluster, error) { return startBrokers() }

func startBrokers(options ...kfake.Opt) (*Cluster, error) {
	fake, err := kfake.NewCluster(append(options,
		kfake.NumBrokers(brokerCount),
		kfake.DefaultNumPartitions(defaultPartitions),
		kfake.ClusterID("topicgate-demo-cluster"),
	)...)
	if err != nil {
		return nil, fmt.Errorf("start the simulated cluster: %w", err)
	}
	if err := seed(fake); err != nil {
		fake.Close()
		return nil, fmt.Errorf("seed the simulated cluster: %w", err)
	}
	serveConfigs(fake)
	serveDisks(fake)
	return &Cluster{fake: fake}, nil
}

// Brokers returns the brokers' addresses.
func (c *Cluster) Brokers() []string { return c.fake.ListenAddrs() }

// Close stops the brokers.
func (c *Cluster) Close() {
	if c.members != nil {
		c.members.Close()
	}
	c.fake.Close()
}
