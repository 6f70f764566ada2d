package storage

import (
	"context"
	"slices"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/poll"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// editConfigs returns once every live broker shows the edit.
func (a *attempt) editConfigs(ctx context.Context, edit cluster.ConfigEdit) error {
	err := a.write(ctx, "set the configs of "+edit.Topic, func(ctx context.Context, to resource.Writers) error {
		return to.Topics.EditConfigs(ctx, []cluster.ConfigEdit{edit})[edit.Topic]
	})
	if err != nil {
		return err
	}
	shown, err := poll.Until(ctx, resource.VisibilityTimeout, func() (bool, error) { return a.everyBrokerShows(ctx, edit) })
	if err == nil && !shown {
		return problem.KafkaUnavailable.New("Kafka has accepted the configs of %s, but not every broker shows them", edit.Topic)
	}
	return err
}

func (a *attempt) everyBrokerShows(ctx context.Context, edit cluster.ConfigEdit) (bool, error) {
	facts, err := a.readTopic(ctx)
	if err != nil {
		return false, err
	}
	views, err := a.run.Readers().Brokers.OnEveryBroker(ctx, facts, []string{edit.Topic})
	return !slices.ContainsFunc(views, func(view resource.Facts) bool {
		topic, _ := view.View.Topic(edit.Topic)
		return !shows(topic.Configs, edit)
	}), err
}

// putBack gives the topic the configs that it had. It waits where Kafka refuses that, since no worker could start.
func (a *attempt) putBack(ctx context.Context) error {
	if _, err := a.readTopic(ctx); resource.IsFailure(err) {
		return nil // the topic is gone, and another of its name must not be touched
	} else if err != nil {
		return err
	}
	edit := puttingBack(a.action)
	refused := a.editConfigs(ctx, edit)
	if !resource.IsFailure(refused) {
		return refused
	}
	// Whatever refuses this may have refused the first edit too, and then there is nothing to put back.
	if shown, err := a.everyBrokerShows(ctx, edit); shown || resource.IsFailure(err) {
		return nil
	}
	return problem.KafkaUnavailable.New("the configs of %s cannot be put back: %s", edit.Topic, refused)
}
