package move

import (
	"context"
	"slices"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/poll"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// endDecided concludes the steps that have an outcome. The brokers' rates pass to a step that goes on; the last one puts them back.
func (r *rolling) endDecided(ctx context.Context, l *look) error {
	if _, err := r.measure(ctx, l); err != nil {
		return err
	}
	if heir := slices.IndexFunc(r.steps, resource.IsUndecided); heir >= 0 {
		rates := r.rates()
		for _, step := range r.steps {
			step.Saved.Rates = nil
		}
		r.steps[heir].Saved.Rates = rates
	}
	if err := r.run.Intend(ctx, r.steps...); err != nil {
		return err
	}
	ending := moving{run: r.run, brokers: r.brokers}
	var elections []cluster.Election
	for i := len(r.steps) - 1; i >= 0; i-- {
		if resource.IsUndecided(r.steps[i]) {
			continue
		}
		if election := r.electionOf(i, l); len(election.Partitions) > 0 {
			elections = append(elections, election)
		}
		ending.steps = slices.Insert(ending.steps, 0, r.steps[i])
		ending.actions = slices.Insert(ending.actions, 0, r.actions[i])
		r.steps = slices.Delete(r.steps, i, i+1)
		r.actions = slices.Delete(r.actions, i, i+1)
		r.topics = slices.Delete(r.topics, i, i+1)
	}
	if err := ending.elect(ctx, elections); err != nil {
		return err
	}
	return ending.finish(ctx)
}

// electionOf lists the partitions that have arrived with a new preferred leader. Kafka leaves them with the old one.
func (r *rolling) electionOf(i int, l *look) cluster.Election {
	topic, _ := l.view.Topic(r.actions[i].Topic)
	election := cluster.Election{Topic: topic.Name}
	for _, t := range r.topics[i].transfers {
		p, _ := t.In(topic)
		preferred := t.After[0]
		if slices.Contains(l.standings[i].arrived, t.Partition) && preferred != t.Before[0] && preferred != p.Leader && slices.Contains(p.ISR, preferred) {
			election.Partitions = append(election.Partitions, t.Partition)
		}
	}
	return election
}

// elect does not fail a move whose election does: the replicas are in place, and the audit reports leaders that are not.
func (m *moving) elect(ctx context.Context, elections []cluster.Election) error {
	if len(elections) == 0 {
		return nil
	}
	answers, err := write(ctx, m, func(ctx context.Context, to resource.TopicWriter) map[string]error {
		return to.ElectLeaders(ctx, elections)
	})
	if err != nil {
		return err
	}
	for topic, cause := range answers {
		m.run.Log().Warn("the new preferred leaders of a topic were not elected", "topic", topic, "error", cause)
	}
	_, err = poll.Until(ctx, resource.SettleTime, func() (bool, error) {
		facts, err := m.readTopics(ctx)
		return !slices.ContainsFunc(elections, func(e cluster.Election) bool { return answers[e.Topic] == nil && !isShown(e, facts.View) }), err
	})
	return err
}

func isShown(election cluster.Election, view cluster.View) bool {
	topic, _ := view.Topic(election.Topic)
	return !slices.ContainsFunc(topic.Partitions, func(p cluster.Partition) bool {
		return slices.Contains(election.Partitions, p.ID) && p.Leader != p.Replicas[0]
	})
}
