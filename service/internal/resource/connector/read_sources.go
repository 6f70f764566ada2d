package connector

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// readWithSources reads from Kafka the sources whose offsets are to be written there, and asks the workers for the other connectors.
func readWithSources(ctx context.Context, from resource.Readers, needs *resource.Needs, into *resource.Facts) error {
	sources, err := findSources(ctx, from, needs.Sources)
	if err != nil {
		return err
	}
	// If these cannot be looked up, the workers' own answer says why the reset cannot be planned.
	emptied, _ := findSources(ctx, from, needs.Emptied)
	maps.DeleteFunc(emptied, func(_ change.ConnectorRef, source cluster.SourceStanding) bool { return !isOutOfReach(source) })
	maps.Copy(sources, emptied)

	if into.Sources, err = readSources(ctx, from, sources, needs.Planning); err != nil {
		return err
	}
	needs.Connectors = slices.DeleteFunc(slices.Clone(needs.Connectors), func(key change.ConnectorRef) bool {
		_, isSource := sources[key]
		return isSource
	})
	return read(ctx, from, needs, into)
}

func findSources(ctx context.Context, from resource.Readers, keys []change.ConnectorRef) (map[change.ConnectorRef]cluster.SourceStanding, error) {
	names := map[string][]string{}
	for _, key := range keys {
		names[key.Cluster] = append(names[key.Cluster], key.Name)
	}
	sources := map[change.ConnectorRef]cluster.SourceStanding{}
	var failures []error
	for _, connectCluster := range slices.Sorted(maps.Keys(names)) {
		found, err := from.Connectors.Sources(ctx, connectCluster, resource.Distinct(names[connectCluster]))
		failures = append(failures, err)
		for name, source := range found {
			sources[change.ConnectorRef{Cluster: connectCluster, Name: name}] = source
		}
	}
	return sources, errors.Join(failures...)
}

// readSources reads each offsets topic once, however many of the sources it serves.
func readSources(ctx context.Context, from resource.Readers, sources map[change.ConnectorRef]cluster.SourceStanding, planning bool,
) (map[change.ConnectorRef]resource.SourceFacts, error) {
	served := map[string][]string{}
	for key, source := range sources {
		for _, topic := range topicsOf(source) {
			served[topic] = append(served[topic], key.Name)
		}
	}
	topics := map[string]offsetsTopic{}
	for name, connectors := range served {
		topic, err := readOffsetsTopic(ctx, from, name, connectors, planning)
		if err != nil {
			return nil, err
		}
		topics[name] = topic
	}
	if err := doubtAbsences(ctx, from, sources); err != nil {
		return nil, err
	}
	down, err := emptyGroups(ctx, from, sources)
	if err != nil {
		return nil, err
	}
	all := map[change.ConnectorRef]resource.SourceFacts{}
	for key, source := range sources {
		facts := gather(key, source, topics)
		facts.WorkersDown = down[source.SilentGroup]
		all[key] = facts
	}
	return all, nil
}

// doubtAbsences sets MayExist on the sources that are only missing from a config topic which has lost records.
func doubtAbsences(ctx context.Context, from resource.Readers, sources map[change.ConnectorRef]cluster.SourceStanding) (err error) {
	trimmed := map[string]bool{"": false}
	for key, source := range sources {
		if _, known := trimmed[source.AbsentFrom]; !known {
			trimmed[source.AbsentFrom], err = isTrimmed(ctx, from, source.AbsentFrom)
			if err != nil {
				return err
			}
		}
		source.MayExist = trimmed[source.AbsentFrom]
		sources[key] = source
	}
	return nil
}

// isTrimmed reports whether a topic is not known to start at its first record.
func isTrimmed(ctx context.Context, from resource.Readers, name string) (bool, error) {
	topic, exists, err := from.Records.Classified(ctx, name)
	if err != nil || !exists {
		return false, err
	}
	logs, err := from.Topics.Offsets(ctx, []cluster.Topic{topic})
	return slices.ContainsFunc(topic.Partitions, func(p cluster.Partition) bool {
		return logs[cluster.TopicPartition{Topic: name, Partition: p.ID}].Start != cluster.Known(0)
	}), err
}

// emptyGroups returns the groups without members among those of workers that do not answer.
// Kafka forgets an empty group that has no offsets, so one that does not exist counts too.
func emptyGroups(ctx context.Context, from resource.Readers, sources map[change.ConnectorRef]cluster.SourceStanding) (map[string]bool, error) {
	empty := map[string]bool{}
	for _, source := range sources {
		if source.SilentGroup != "" && !isIdle(resource.SourceFacts{SourceStanding: source}) {
			empty[source.SilentGroup] = true
		}
	}
	if len(empty) == 0 {
		return empty, nil
	}
	groups, err := from.Groups.Groups(ctx, slices.Sorted(maps.Keys(empty)))
	if err != nil {
		return nil, err
	}
	for _, group := range groups {
		if group.Unknown != "" {
			return nil, fmt.Errorf("the workers' group %s cannot be read: %s", problem.Quote(group.Name), group.Unknown)
		}
		empty[group.Name] = !group.Live()
	}
	return empty, nil
}
