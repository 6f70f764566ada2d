//go:build long

package e2e

import (
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// fillBrokers gives each stage a topic to move, one that is led by its second replica, and one with a replica on a broker that is gone.
func (r *releaseScene) fillBrokers() {
	for _, stage := range []string{"applied", "pending"} {
		place(r.t, r.kafka, stage+".move_replicas", []int32{1})
		misleadWith(r.t, r.kafka, stage+".elect_leaders", 1, 2)
	}
	for _, stage := range []string{"applied", "pending"} {
		id := r.cluster.AddBroker()
		place(r.t, r.kafka, stage+".check_drained", []int32{1, int32(id)})
		r.cluster.StopBroker(id)
		r.unregister(int32(id))
	}
}

func (r *releaseScene) unregister(id int32) {
	t := r.t
	answer, err := (&kmsg.UnregisterBrokerRequest{BrokerID: id}).RequestWith(t.Context(), r.kafka.Client.SeedBrokers()[0])
	mustInMove(t, err)
	mustInMove(t, kerr.ErrorForCode(answer.ErrorCode))
}
