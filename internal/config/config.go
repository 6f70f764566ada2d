// Package config reads the service's settings.
package config

import (
	"time"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/policy"
)

// Config is the service's settings, with the defaults filled in.
type Config struct {
	Listen      string
	PublicURL   string // with no '/' at its end; empty if not set
	ChangeLink  string // where people see a change, with {id} for its id; empty if not set
	DatabaseURL Secret // empty, "embedded", or a URL or DSN
	Clusters    []Cluster
	Auth        *Auth // nil with no auth section
	Teams       []*access.Team
	HTTPS       *TLS // the server's certificate and key; nil for plain HTTP
	CORSOrigins []string
	RateLimit   int // requests a second for each subject; 0 for no limit
	Webhooks    []Webhook
	Timing      Timing

	Console        bool          // the pages under /ui are served
	SignInLifetime time.Duration // of a sign-in to the console
}

// Cluster is a Kafka cluster and the terms on which it is changed.
type Cluster struct {
	Name         string
	Brokers      []string
	TLS          *TLS // nil for plaintext
	SASL         *SASL
	ClusterID    string // if set, any other cluster is refused
	ReadOnly     bool
	Refresh      time.Duration
	ChangeExpiry time.Duration
	DeleteGrace  time.Duration // from the last approval of a delete or a purge to its start
	Approvals    Approvals
	Kinds        map[string]cluster.Kind // by topic name; they outrank all that is observed
	Sampling     bool                    // a few records of each topic may be read to recognise it
	Connect      []Connect
	Policies     policy.Set
	Owners       access.Owners // the teams that own something here
	ACLs         acl.Settings
}

// Approvals is how many people must approve a change of each risk.
type Approvals struct{ Low, Medium, High int }

// Timing paces the executor.
type Timing struct{ Lease, Poll time.Duration }

func defaults() Config {
	return Config{
		Listen:         "127.0.0.1:8080",
		RateLimit:      500,
		Timing:         Timing{Lease: 30 * time.Second, Poll: time.Second},
		Console:        true,
		SignInLifetime: 8 * time.Hour,
	}
}

// DefaultCluster returns a cluster with every default.
func DefaultCluster(name string, brokers []string) Cluster {
	return Cluster{
		Name:         name,
		Brokers:      brokers,
		Refresh:      30 * time.Second,
		ChangeExpiry: 7 * 24 * time.Hour,
		Approvals:    Approvals{Low: 1, Medium: 1, High: 1},
		Sampling:     true,
	}
}

// ForBrokers returns the settings for one cluster, named "default", at comma-separated addresses.
func ForBrokers(brokers string) (Config, error) {
	addresses, err := parseBrokers(brokers)
	if err != nil {
		return Config{}, err
	}
	config := defaults()
	config.Clusters = []Cluster{DefaultCluster("default", addresses)}
	return config, nil
}
