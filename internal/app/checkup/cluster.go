package checkup

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"

	"github.com/topicgate/topicgate/internal/app"
	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/kafka"
	"github.com/topicgate/topicgate/internal/text/words"
	"github.com/topicgate/topicgate/service/connectors"
)

func (s *Section) checkCluster(ctx context.Context, settings config.Cluster) {
	options, err := app.KafkaOptions(settings)
	if err != nil {
		s.add(Fault, "%v", err)
		return
	}
	options.ReadOnly = true
	client := kafka.New(options)
	defer client.Close()
	if settings.SASL != nil && options.TLS == nil && (settings.SASL.Mechanism == config.Plain || settings.SASL.Mechanism == config.OAuthBearer) {
		s.add(Warning, `%s without "tls" lets anyone on the network read the credentials`, settings.SASL.Mechanism)
	}
	view, err := client.Metadata(ctx, kafka.AnyBroker, nil)
	if err != nil {
		s.add(Fault, "%v", err)
	} else {
		s.add(OK, "cluster id %s, %s, %s in sight", view.ClusterID, words.Count(len(view.Brokers), "broker"), words.Count(len(view.Topics), "topic"))
		s.checkSeeds(ctx, options, view.ClusterID)
		if s.checkBrokers(ctx, client, view.Brokers) {
			s.checkCalls(ctx, client, view.Brokers)
			if !settings.ReadOnly {
				s.checkSupport(ctx, client, view.Brokers)
			}
		}
		s.checkACLs(ctx, client, settings)
	}
	directory, unusable := connectors.New(settings, client, slog.New(slog.DiscardHandler))
	if unusable != nil {
		s.add(Fault, "%v", unusable)
	} else if err == nil { // workers are believed only once they name this cluster's id
		s.checkConnect(ctx, directory)
		if !settings.ReadOnly {
			for _, c := range directory.Clusters() {
				s.checkStorageACLs(ctx, client, c)
			}
		}
	}
}

// checkSeeds tries each configured address alone: the service gets by with one, until that one is down.
func (s *Section) checkSeeds(ctx context.Context, options kafka.Options, clusterID string) {
	if len(options.Brokers) == 1 {
		return
	}
	for _, err := range tryEach(options.Brokers, func(seed string) error {
		alone := options
		alone.Brokers, alone.ClusterID = []string{seed}, clusterID
		client := kafka.New(alone)
		defer client.Close()
		_, err := client.Metadata(ctx, kafka.AnyBroker, []string{})
		return err
	}) {
		if errors.Is(err, cluster.ErrWrongCluster) {
			s.add(Fault, "%v", err)
		} else {
			s.add(Warning, `an address in "brokers" does not work: %v`, err)
		}
	}
}

// checkBrokers reports whether each broker answers at the address that it advertises.
func (s *Section) checkBrokers(ctx context.Context, client *kafka.Client, brokers []cluster.Broker) bool {
	failures := tryEach(brokers, func(broker cluster.Broker) error {
		_, err := client.Metadata(ctx, broker.ID, []string{})
		return err
	})
	for _, err := range failures {
		s.add(Fault, "%v", err)
	}
	return len(failures) == 0
}

// checkCalls makes the calls that managed services leave out.
func (s *Section) checkCalls(ctx context.Context, client *kafka.Client, brokers []cluster.Broker) {
	outcome := func(lost string, err error) {
		switch {
		case err == nil || cluster.IsDenied(err): // the ACLs have lines of their own
		case errors.Is(err, cluster.ErrUnsupported):
			s.add(Note, "%s: %v", lost, err)
		default:
			s.add(Warning, "%s: %v", lost, err)
		}
	}
	_, err := client.Sizes(ctx, cluster.View{Brokers: brokers})
	outcome("sizes and disks will be unknown", err)
	_, err = client.Quorum(ctx)
	outcome("the quorum will be unknown", err)
	_, err = client.Moves(ctx, nil)
	outcome("replicas cannot be moved", err)
}

// checkSupport names the changes that will be refused whatever the ACLs are.
func (s *Section) checkSupport(ctx context.Context, client *kafka.Client, brokers []cluster.Broker) {
	support, err := client.Support(ctx)
	if err != nil {
		s.add(Warning, "cannot ask which changes the brokers support: %v", err)
		return
	}
	if off := client.DeletionOff(ctx, brokers); off != "" {
		support.Lacks[cluster.DeleteTopics] = off
	}
	level := Note // whoever runs the cluster has chosen to leave it out
	if support.Controller == cluster.EarlyKRaft {
		level = Warning
	}
	for _, ability := range slices.Sorted(maps.Keys(support.Lacks)) {
		s.add(level, "cannot %s: %s", ability, support.Lacks[ability])
	}
	if support.Controller == cluster.UnknownController {
		s.add(Note, "the brokers do not show that a dry run is safe, so they first judge new topics and partitions when a change is applied")
	}
}

func (s *Section) checkConnect(ctx context.Context, directory *connectors.Directory) {
	for _, c := range directory.Clusters() {
		switch listing, err := directory.Connectors(ctx, c); {
		case err != nil && c.HasURL:
			s.add(Fault, "%v", err)
		case err != nil: // its topics may be yet to be provisioned
			s.add(Warning, "%v", err)
		case listing.Source != connectors.FromTopics:
			s.add(OK, "Connect %s: version %s, %s", c.Name, listing.Version, words.Count(len(listing.Connectors), "connector"))
		case c.HasURL:
			s.add(Fault, "Connect %s: only its topics can be read: %s", c.Name, listing.Reason)
		default:
			s.add(OK, "Connect %s: %s in its topics; with no url, their offsets cannot be reset", c.Name, words.Count(len(listing.Connectors), "connector"))
		}
	}
}

// tryEach runs the tries side by side, and returns the failures in the items' order.
func tryEach[T any](items []T, try func(T) error) (failures []error) {
	results := make([]error, len(items))
	var tries sync.WaitGroup
	for i, item := range items {
		tries.Go(func() { results[i] = try(item) })
	}
	tries.Wait()
	for _, err := range results {
		if err != nil {
			failures = append(failures, err)
		}
	}
	return failures
}
