//go:build long

package topicconfig

import (
	"testing"

	"github.com/topicgate/topicgate/internal/testenv"
)

// Kafka 3 has wider ranges than Kafka 4, and three more keys.
func TestCatalogueOnKafka3(t *testing.T) {
	proveCatalogue(t, testenv.StartKafka(t, testenv.KafkaOptions{Version: "3.9.1"}).Brokers)
}
