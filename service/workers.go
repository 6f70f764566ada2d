package service

import (
	"context"
	"net"
	"slices"
	"strconv"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/inventory"
	"github.com/topicgate/topicgate/service/workerconfig"
)

// WorkerQuery says what a worker's config is held against.
type WorkerQuery struct {
	Cluster string // empty: nothing live is consulted
	Target  string // which of the file's Kafka clusters that is
}

// CheckWorkers returns what is wrong with a worker's config, and the operations that would provision it.
func (s *Service) CheckWorkers(ctx context.Context, caller access.Caller, file workerconfig.File, q WorkerQuery) ([]change.Finding, []change.Operation, error) {
	if q.Cluster == "" {
		workers, err := file.On(q.Target, nil)
		if err != nil && q.Target != "" {
			return nil, nil, err
		}
		findings, operations := file.Check(workers, nil)
		return findings, operations, nil
	}
	inv, scope, err := s.cluster(caller, q.Cluster)
	if err != nil {
		return nil, nil, err
	}
	addresses, err := addressesOf(ctx, inv)
	if err != nil {
		return nil, nil, err
	}
	workers, unplaced := file.On(q.Target, addresses)
	if unplaced != nil && q.Target != "" {
		return nil, nil, unplaced
	} else if unplaced != nil {
		file.Findings = append(slices.Clone(file.Findings), workerconfig.Unchecked(unplaced))
	}
	live, err := liveFor(ctx, inv, scope, workers)
	if err != nil {
		return nil, nil, err
	}
	findings, operations := file.Check(workers, &live)
	return findings, operations, nil
}

// Provisioning is a worker's config, in place of a request's operations.
type Provisioning struct {
	File   workerconfig.File
	Target string // which of the file's Kafka clusters is meant
	// Principal, if set, gets a connect-worker grant in the same change. Host limits that to one address.
	Principal, Host string
}

// operations returns those that create or repair the workers' topics and grant them, with the file's findings.
func (p Provisioning) operations(ctx context.Context, inv *inventory.Inventory, scope access.Scope) ([]change.Finding, []change.Operation, error) {
	addresses, err := addressesOf(ctx, inv)
	if err != nil {
		return nil, nil, err
	}
	workers, err := p.File.On(p.Target, addresses)
	if err != nil {
		return nil, nil, err
	}
	live, err := liveFor(ctx, inv, scope, workers)
	if err != nil {
		return nil, nil, err
	}
	findings, operations, err := p.File.Provision(workers, live)
	if err != nil || p.Principal == "" {
		return findings, operations, err
	}
	assumed, grants, err := workerconfig.Grants(workers, p.Principal, p.Host)
	return append(findings, assumed...), append(operations, grants...), err
}

// addressesOf returns the addresses under which the cluster is known. It also brings the Connect clusters up to date.
func addressesOf(ctx context.Context, inv *inventory.Inventory) ([]string, error) {
	snapshot, err := inv.Current(ctx)
	if err != nil {
		return nil, err
	}
	addresses := slices.Clone(inv.Config.Brokers)
	for _, broker := range snapshot.Brokers {
		addresses = append(addresses, net.JoinHostPort(broker.Host, strconv.Itoa(int(broker.Port))))
	}
	return addresses, nil
}

// liveFor reads only what the caller may see, so that the answer cannot depend on anything else.
func liveFor(ctx context.Context, inv *inventory.Inventory, scope access.Scope, workers []workerconfig.Worker) (workerconfig.Live, error) {
	live := workerconfig.Live{Visible: scope.Has, Known: inv.Connect.Clusters()}
	names := slices.DeleteFunc(workerconfig.TopicNames(workers), func(name string) bool { return !scope.Has(name) })
	if len(names) == 0 {
		return live, nil
	}
	facts, err := inv.Live.Classified(ctx, names)
	live.View, live.Env, live.Defaults = facts.View, facts.Env, facts.Defaults
	return live, err
}
