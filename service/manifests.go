package service

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/inventory"
	"github.com/topicgate/topicgate/service/manifest"
)

// ManifestRequest asks for the topics and the access of a manifest.
func ManifestRequest(file *manifest.File) Request {
	return Request{Operations: file.Operations, Faults: file.Faults, Findings: file.Findings, Manifest: file}
}

// ExportQuery says what to export.
type ExportQuery struct {
	TopicFilter
	Idle time.Duration
	Omit []string // of manifest.Omittable
}

// Export reads Kafka afresh and returns the application topics that match. It fails rather than answer with some of them.
func (s *Service) Export(ctx context.Context, caller access.Caller, clusterName string, q ExportQuery) (export manifest.Export, err error) {
	inv, scope, err := s.cluster(caller, clusterName)
	if err != nil {
		return export, err
	}
	q.Query, q.Owner = strings.ToLower(q.Query), cluster.TidyOwner(q.Owner)
	snapshot, err := inv.Whole(ctx, func(name string) bool { return scope.Has(name) && strings.Contains(strings.ToLower(name), q.Query) })
	if err != nil {
		return export, err
	}
	if snapshot.Unsampled > 0 {
		return export, problem.KafkaUnavailable.New("the records of some topics have not been looked at yet, so special topics could pass for application topics; try again shortly")
	}
	topics := slices.DeleteFunc(slices.Clone(snapshot.Topics), func(t *inventory.Entry) bool {
		return t.Class.Kind.Special() || !q.matches(t) || !scope.Has(t.Name)
	})
	if q.Idle > 0 {
		writes := inv.Writes(ctx, snapshot)
		if writes.Unknown != "" {
			return export, problem.KafkaUnavailable.New("the last writes to some topics could not be read, so the export would be incomplete; try again, or leave out idle")
		}
		topics = slices.DeleteFunc(topics, func(t *inventory.Entry) bool { return !writes.Idle(t.Topic, q.Idle) })
	}
	var moving map[string]bool
	if !slices.Contains(q.Omit, "replication_factor") {
		if moving, err = inv.Brokers.Moving(ctx); err != nil {
			return export, err
		}
	}
	for _, t := range topics {
		if t.Configs.Unknown != "" && !slices.Contains(q.Omit, "configs") {
			return manifest.Export{}, problem.KafkaUnavailable.New(
				"the configs of %s could not be read (%s), so the export would be incomplete; check that the service's Kafka user has DescribeConfigs on it and try again, or filter it out",
				t.Name, t.Configs.Unknown)
		}
		export.Add(t.Topic, moving[t.Name], q.Omit)
	}
	return export, nil
}
