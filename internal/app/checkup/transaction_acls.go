package checkup

import (
	"context"

	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/kafka"
)

// checkTransactionACLs warns of nothing: they are optional, since many clusters have no transactions.
func (s *Section) checkTransactionACLs(ctx context.Context, client *kafka.Client, settings config.Cluster) {
	switch err := client.SeesEveryTransactionalID(ctx); {
	case err != nil:
		s.add(Note, "cannot always tell a live transaction from a hanging one, which is optional: %v", err)
	case settings.ReadOnly:
		s.add(OK, "may tell a live transaction from a hanging one")
	default:
		s.add(OK, "may tell a live transaction from a hanging one; to fence its producer takes Write on the transactional id, which Kafka does not tell")
	}
}
