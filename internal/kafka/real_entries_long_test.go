//go:build long

package kafka

import (
	"testing"

	"github.com/topicgate/topicgate/internal/testenv"
)

func TestEntriesOnTheOldestKafkaWithZooKeeper(t *testing.T) {
	t.Parallel()
	options := testenv.KafkaOptions{Version: testenv.OldestVersion, ZooKeeper: true}
	t.Run("no authorizer", func(t *testing.T) { testNoAuthorizer(t, testenv.StartKafka(t, options).Brokers) })
	options.Properties = testenv.WithAuthorizer(map[string]string{"authorizer.class.name": "kafka.security.authorizer.AclAuthorizer"})
	runEntriesSuite(t, testenv.StartKafka(t, options).Brokers)
}
