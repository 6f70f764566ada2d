//go:build long

package e2e

import (
	"testing"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
)

// These brokers do not list the fenced ones, so the rack of one that is down comes from the database.
func TestABrokersRestartIsTwoMessagesBeforeKafka4(t *testing.T) {
	cluster := testenv.StartKafka(t, testenv.KafkaOptions{Version: testenv.OldVersion, Nodes: 3, Properties: configs{
		"auto.leader.rebalance.enable": "false",
		"broker.session.timeout.ms":    "9000",
	}})
	kafka := apitest.Witness(t, cluster.Brokers)
	createForRestart(t, kafka)
	c := startChat(t, apitest.Options{Brokers: cluster.Brokers, Cluster: "refresh: 300ms"})
	c.wantOne(c.await("the first start", []string{"min-isr-too-high"}, nil), "First audit")
	c.restart(cluster, kafka, "a kill", cluster.StopBroker)
	c.wantEveryEventAsJSON()
}
