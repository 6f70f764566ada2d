package connector

import (
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// isDeleted claims only that the workers know no such connector. Its state and its failures come and go,
// and another replica's config may have a Connect cluster that this one's lacks.
func isDeleted(s *resource.State, action change.Action, name string) bool {
	absent := s.Connectors[keyOf(action.Ref())].Absent
	return name == change.FieldConnector && absent != nil && absent.Kind == problem.ConnectorNotFound
}
