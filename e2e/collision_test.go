package e2e

import (
	"testing"

	"github.com/topicgate/topicgate/internal/testenv/apitest"
)

func TestACollisionNewerThanTheSnapshotIsNamedWithinTheScope(t *testing.T) {
	s, kafka, _ := onReal(t, apitest.Options{})
	s.Viewer.Topics("limit=1")
	wanted, other := kafka.Prefix+"payments.a", kafka.Prefix+"payments_a"
	kafka.Create(other, 1, 1, nil)

	s.Requester.Request(create(wanted)).Problem(422, "invalid-request", "collides with "+other)
	hidden := s.Scoped.Request(create(wanted))
	hidden.Problem(422, "invalid-request", "not available")
	apitest.Lacks(t, hidden.Body, other)
}
