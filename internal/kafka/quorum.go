package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

var errNoQuorum = fmt.Errorf("describing the metadata quorum is %w; it runs on ZooKeeper, or does not show its controllers", cluster.ErrUnsupported)

// Quorum reads the state of the controllers' Raft log. A cluster that has none gives cluster.ErrUnsupported.
func (c *Client) Quorum(ctx context.Context) (cluster.Quorum, error) {
	request := kmsg.NewPtrDescribeQuorumRequest()
	request.Topics = []kmsg.DescribeQuorumRequestTopic{{Topic: "__cluster_metadata", Partitions: make([]kmsg.DescribeQuorumRequestTopicPartition, 1)}}
	for retry, describe := newPatience(ctx, c.timing.settle), read(request); ; {
		quorum, err := quorumOf(as[*kmsg.DescribeQuorumResponse](c.askController(ctx, describe)))
		if errors.Is(err, cluster.ErrUnsupported) || errors.Is(err, kerr.UnsupportedVersion) {
			return quorum, errNoQuorum
		}
		if !kerr.IsRetriable(err) || !retry.wait(ctx, 0) {
			return quorum, err
		}
	}
}

func quorumOf(response *kmsg.DescribeQuorumResponse, err error) (cluster.Quorum, error) {
	if err != nil {
		return cluster.Quorum{}, err
	}
	if len(response.Topics) == 0 || len(response.Topics[0].Partitions) == 0 || response.ErrorCode != 0 {
		return cluster.Quorum{}, cmp.Or(errorFor(response.ErrorCode, nil), errNoAnswer)
	}
	p := response.Topics[0].Partitions[0]
	if err := errorFor(p.ErrorCode, nil); err != nil {
		return cluster.Quorum{}, err
	}
	return cluster.Quorum{
		Leader: p.LeaderID, Epoch: p.LeaderEpoch, HighWatermark: p.HighWatermark,
		Voters: replicasOf(p.CurrentVoters), Observers: replicasOf(p.Observers),
	}, nil
}

func replicasOf(states []kmsg.DescribeQuorumResponseTopicPartitionReplicaState) []cluster.QuorumReplica {
	replicas := make([]cluster.QuorumReplica, len(states))
	for i, state := range states {
		replicas[i].ID = state.ReplicaID
		if state.LogEndOffset >= 0 { // -1 until the leader has heard from it
			replicas[i].EndOffset = cluster.Known(state.LogEndOffset)
		}
	}
	slices.SortFunc(replicas, func(a, b cluster.QuorumReplica) int { return cmp.Compare(a.ID, b.ID) })
	return replicas
}
