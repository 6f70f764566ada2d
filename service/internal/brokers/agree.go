package brokers

import (
	"context"
	"sync"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// OnEveryBroker returns the facts once more for each live broker that answers, with its view of the named topics.
// One that cannot be reached serves no reads either, so it is left out.
func (r *Reader) OnEveryBroker(ctx context.Context, shared resource.Facts, names []string) ([]resource.Facts, error) {
	if len(names) == 0 {
		return []resource.Facts{shared}, nil
	}
	views := make([]*cluster.View, len(shared.View.Brokers))
	var reads sync.WaitGroup
	for i, broker := range shared.View.Brokers {
		reads.Go(func() {
			if view, err := r.kafka.Describe(ctx, broker.ID, names); err == nil {
				views[i] = &view
			}
		})
	}
	reads.Wait()
	all := []resource.Facts{shared}
	for _, view := range views {
		if view == nil {
			continue
		}
		for i, topic := range view.Topics {
			if same, ok := shared.View.Topic(topic.Name); ok && same.ID == topic.ID {
				view.Topics[i].Metadata = same.Metadata
				view.Topics[i].Class = same.Class
			}
		}
		facts := shared
		facts.View = *view
		all = append(all, facts)
	}
	return all, ctx.Err()
}

// Disputed names the topics that the brokers do not all show alike.
func Disputed(all []resource.Facts, names []string) map[string]bool {
	differ := map[string]bool{}
	for _, name := range names {
		first, _ := all[0].View.Topic(name)
		fingerprint := first.Baseline().Fingerprint()
		for _, other := range all[1:] {
			theirs, _ := other.View.Topic(name)
			differ[name] = differ[name] || theirs.Baseline().Fingerprint() != fingerprint
		}
	}
	return differ
}
