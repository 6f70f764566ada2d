package change

import (
	"slices"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// Listing is what a manifest with a source says of all its topics, with or without a step.
// It is no part of the plan or the digest, so two requests with one plan can differ in it.
type Listing struct {
	Topics []Listed `json:"topics"`
	// Leaving names the topics that the file has held and no longer lists.
	Leaving []string `json:"leaving,omitempty"`
}

// Listed is one topic of a listing.
type Listed struct {
	Name  string        `json:"name"`
	ID    string        `json:"id,omitempty"` // empty for a topic that the change creates
	Wants cluster.Wants `json:"wants"`
	// Left says that a later request from the same file has dropped the topic while this change was open.
	Left bool `json:"left,omitempty"`
}

// Names returns the set of the listed topics' names.
func (l Listing) Names() map[string]bool {
	names := make(map[string]bool, len(l.Topics))
	for _, topic := range l.Topics {
		names[topic.Name] = true
	}
	return names
}

// YieldTo returns what is still to be recorded of a listing once a newer one from the same file has been.
// The newer one has the last word on each topic that it lists or drops.
func (l Listing) YieldTo(newer Listing) Listing {
	listed := newer.Names()
	dropped := map[string]bool{}
	for _, name := range newer.Leaving {
		dropped[name] = true
	}
	rest := Listing{Leaving: slices.DeleteFunc(slices.Clone(l.Leaving), func(name string) bool { return listed[name] })}
	for _, topic := range l.Topics {
		if !listed[topic.Name] {
			topic.Left = topic.Left || dropped[topic.Name]
			rest.Topics = append(rest.Topics, topic)
		}
	}
	return rest
}
