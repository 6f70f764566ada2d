package cluster

import "testing"

func TestStatusOfATransaction(t *testing.T) {
	here, elsewhere := TopicPartition{Topic: "orders"}, TopicPartition{Topic: "orders", Partition: 1}
	const epoch = 4 // in the partition
	for name, test := range map[string]struct {
		state  string
		epoch  int16
		lists  TopicPartition
		want   TransactionStatus
		fenced bool
	}{
		"running here":                       {"Ongoing", 4, here, TransactionLive, true},
		"a later one has added it":           {"Ongoing", 5, here, TransactionLive, true},
		"running elsewhere, under one epoch": {"Ongoing", 4, elsewhere, TransactionHanging, true},
		"running elsewhere, under the next":  {"Ongoing", 5, elsewhere, TransactionHanging, false},
		"never begun":                        {"Empty", 4, elsewhere, TransactionHanging, true},
		"committed under version 1":          {"CompleteCommit", 4, elsewhere, TransactionHanging, true},
		"committed under version 2":          {"CompleteCommit", 5, elsewhere, TransactionHanging, false},
		"being committed":                    {"PrepareCommit", 5, here, TransactionEnding, false},
		"being fenced":                       {"PrepareEpochFence", 5, here, TransactionEnding, false},
		"perhaps being completed":            {"PrepareCommit", 5, elsewhere, "", false},
		"a later one is being completed":     {"PrepareAbort", 6, elsewhere, TransactionHanging, false},
		"a coordinator that is behind":       {"CompleteCommit", 3, elsewhere, "", false},
		"a state of a later release":         {"Prepared", 5, elsewhere, "", false},
	} {
		coordinated := &Coordinated{State: test.state, Epoch: test.epoch, Partitions: []TopicPartition{test.lists}}
		status, err := coordinated.StatusOf(here, epoch)
		fenced := Producer{Epoch: epoch, Coordinator: coordinated, Status: status}.MustBeFenced()
		if status != test.want || (err != nil) != (status == "") || fenced != test.fenced {
			t.Errorf("%s: got %q, %v, fenced %t", name, status, err, fenced)
		}
	}
}
