package storage

import (
	"context"
	"slices"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/resource"
)

func read(ctx context.Context, from resource.Readers, needs *resource.Needs, into *resource.Facts) error {
	into.Storage = map[string]resource.StorageFacts{}
	for _, need := range needs.Storage {
		var facts resource.StorageFacts
		var err error
		if needs.Planning {
			facts, err = readToPlan(ctx, from, need)
		} else {
			facts.Workers, err = readWorkers(ctx, from, need.Topic, need.Groups)
		}
		if err != nil {
			return err
		}
		into.Storage[need.Topic] = facts
	}
	return nil
}

// readToPlan reads the records last, and only if nothing else rules the rebuild out.
func readToPlan(ctx context.Context, from resource.Readers, need resource.StorageNeed) (facts resource.StorageFacts, err error) {
	if len(from.Workers.Owners(need.Topic, nil)) == 0 {
		from.Workers.Reread(ctx)
	}
	topic, exists, err := from.Records.Classified(ctx, need.Topic)
	facts.Class = topic.Class
	if err != nil || !exists || !topic.Class.Kind.IsConnect() {
		return facts, err
	}
	if facts.ReplacedBy, err = from.Workers.ReplacedBy(ctx, need.Topic); err != nil {
		return facts, err
	}
	if topic.Class.Application != "" {
		need.Groups = append(slices.Clone(need.Groups), topic.Class.Application)
	}
	if facts.Workers, err = readWorkers(ctx, from, need.Topic, need.Groups); err != nil {
		return facts, err
	}
	if facts.Denied, err = readDenied(ctx, from.Records, topic, need.To); err != nil {
		return facts, err
	}
	if up, unknown := whyUp(facts.Workers); up != "" || unknown != nil || len(facts.Workers.Groups) == 0 || len(facts.Denied) > 0 {
		return facts, nil //nolint:nilerr // the planner reports it
	}
	if len(facts.Workers.Owners) == 0 {
		facts.Strangers, _ = from.Workers.Strangers(ctx) // they only add a warning
	}
	facts.Survey, err = survey(ctx, from, topic)
	return facts, err
}

func readWorkers(ctx context.Context, from resource.Readers, topic string, groups []string) (resource.Workers, error) {
	workers := resource.Workers{Owners: from.Workers.Owners(topic, groups)}
	names := slices.Clone(groups)
	for _, owner := range workers.Owners {
		if owner.GroupID != "" {
			names = append(names, owner.GroupID)
		}
		if from.Workers.WorkerAnswers(ctx, owner) {
			workers.Answering = append(workers.Answering, owner.Name)
		}
	}
	names = resource.Distinct(names)
	if len(names) == 0 {
		return workers, nil
	}
	found, err := from.Groups.Groups(ctx, names)
	if err != nil && !cluster.IsDenied(err) {
		return workers, err
	}
	for _, name := range names {
		group := cluster.Group{Name: name, State: "Dead"} // Kafka soon forgets a group of workers that has no members
		if i := slices.IndexFunc(found, func(g cluster.Group) bool { return g.Name == name }); i >= 0 {
			group = found[i]
		} else if err != nil {
			group.Unknown = "Topicgate's principal lacks the ACL Describe on it (GROUP_AUTHORIZATION_FAILED)"
		}
		workers.Groups = append(workers.Groups, group)
	}
	return workers, nil
}

// readDenied asks for the rights that Kafka cannot validate a write for.
func readDenied(ctx context.Context, from resource.RecordReader, topic cluster.Topic, to string) (map[string][]string, error) {
	needed := map[string][]string{topic.Name: {"Read", "Delete", "AlterConfigs"}}
	switch topic.Class.Kind {
	case cluster.ConnectOffsets:
		needed[topic.Name] = append(needed[topic.Name], "Write")
	case cluster.ConnectConfigs:
		needed[topic.Name] = []string{"Read"}
		if to != "" {
			needed[to] = []string{"Read", "Write"}
		}
	}
	denied := map[string][]string{}
	for name, operations := range needed {
		lacked, err := from.LackedRights(ctx, name, operations...)
		if err != nil {
			return nil, err
		}
		if len(lacked) > 0 {
			denied[name] = lacked
		}
	}
	return denied, nil
}
