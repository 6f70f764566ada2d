package rules

import (
	"github.com/topicgate/topicgate/internal/cluster"
	"github.com/topicgate/topicgate/service/classify"
)

// backsAJoin reports whether the topic is the changelog of a stream-stream join. Such a store keeps
// duplicates, so Streams gives it delete without compact.
func backsAJoin(s Subject) bool {
	return s.Class.Kind == cluster.StreamsChangelog && classify.IsJoinChangelog(s.Name)
}
