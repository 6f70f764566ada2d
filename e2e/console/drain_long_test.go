//go:build long

package console

import (
	"slices"
	"strconv"
	"testing"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
)

// The browser's tests have no broker to spare, so a drain is taken to its end here.
func TestADrainFromItsFormEmptiesARealBroker(t *testing.T) {
	kafka := apitest.Witness(t, testenv.StartKafka(t, testenv.KafkaOptions{Nodes: 3}).Brokers)
	kafka.Create("orders", 6, 2, nil)
	kafka.Produce("orders", 0, 100)
	s := apitest.Start(t, apitest.Options{Brokers: kafka.Brokers})
	r := rig{Service: s}
	replicas := func() (all []int32) {
		topics, err := kafka.Admin.ListTopics(t.Context(), "orders")
		if err != nil {
			t.Fatal(err)
		}
		for _, partition := range topics["orders"].Partitions {
			all = append(all, partition.Replicas...)
		}
		return all
	}
	before := replicas()
	drained := before[0]
	held := len(slices.DeleteFunc(before, func(id int32) bool { return id != drained }))

	plan := s.SignIn(apitest.Token(apitest.Requester)).Open(cluster).Follow("Drain").
		Press(showPlan, "brokers", strconv.Itoa(int(drained)), "throttle", "10 MiB")
	plan.Want(200, "Brokers, before and after", " "+strconv.Itoa(held)+" → 0 ")
	apitest.Lacks(t, plan.Words(), "No undo")
	filed := plan.Press(file)
	approver := s.SignIn(apitest.Token(apitest.Approver))
	approver.Open(filed.URL.Path).Press("Approve and apply").Want(200)
	s.Admin.Wait(r.read(filed)).Change(200)

	testenv.Eventually(t, "the broker to be empty", func() bool { return !slices.Contains(replicas(), drained) })
	apitest.Equal(t, "replicas", len(replicas()), 12)
	approver.Open(filed.URL.Path).Want(200, "applied", "Undo…")
}
