package brokers

import (
	"context"
	"fmt"
	"sync"

	"github.com/topicgate/topicgate/service/internal/resource"
)

// OnEveryBroker returns the facts once more for each live broker, with its view of the named topics, and its ACLs if the facts have those.
//
// A broker that does not describe the topics serves no reads either, so it is left out. But it may still enforce
// its ACLs on clients that can reach it, so those are unknown for as long as the cluster lists it.
func (r *Reader) OnEveryBroker(ctx context.Context, shared resource.Facts, names []string) ([]resource.Facts, error) {
	withACLs := shared.ACLs.Entries != nil
	if len(names) == 0 && !withACLs {
		return []resource.Facts{shared}, nil
	}
	answers := make([]*resource.Facts, len(shared.View.Brokers))
	var reads sync.WaitGroup
	for i, broker := range shared.View.Brokers {
		reads.Go(func() {
			facts := shared
			described := len(names) > 0 && r.addView(ctx, broker.ID, names, &facts)
			if withACLs {
				r.addACLs(ctx, broker.ID, &facts.ACLs)
			}
			if described || withACLs {
				answers[i] = &facts
			}
		})
	}
	reads.Wait()
	all := []resource.Facts{shared}
	for _, facts := range answers {
		if facts != nil {
			all = append(all, *facts)
		}
	}
	return all, ctx.Err()
}

// addView replaces the view with one broker's, and keeps what Kafka does not hold. It is false if the broker does not answer.
func (r *Reader) addView(ctx context.Context, broker int32, names []string, into *resource.Facts) bool {
	view, err := r.kafka.Describe(ctx, broker, names)
	if err != nil {
		return false
	}
	for i, topic := range view.Topics {
		if same, ok := into.View.Topic(topic.Name); ok && same.ID == topic.ID {
			view.Topics[i].Metadata = same.Metadata
			view.Topics[i].Class = same.Class
		}
	}
	into.View = view
	return true
}

func (r *Reader) addACLs(ctx context.Context, broker int32, into *resource.ACLFacts) {
	var err error
	if into.Entries, err = r.kafka.ACLs(ctx, broker); err != nil {
		into.Unknown = fmt.Errorf("broker %d does not show them: %w", broker, err)
	}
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
