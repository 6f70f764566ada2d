package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

const elsewhere = "do it with the tools of whoever runs the cluster"

// abilities lists the requests that make each write and follow it, and what to do without them.
var abilities = map[cluster.Ability]struct {
	requests  []kmsg.Key
	validated bool // Kafka is asked to validate it for a plan
	wayOut    string
}{
	cluster.CreateTopics:  {[]kmsg.Key{kmsg.CreateTopics}, true, elsewhere},
	cluster.EditConfigs:   {[]kmsg.Key{kmsg.IncrementalAlterConfigs}, true, elsewhere},
	cluster.AddPartitions: {[]kmsg.Key{kmsg.CreatePartitions}, true, elsewhere},
	cluster.MoveReplicas:  {[]kmsg.Key{kmsg.AlterPartitionAssignments, kmsg.ListPartitionReassignments}, false, "leave replication_factor and the replicas as they are"},
	cluster.ElectLeaders:  {[]kmsg.Key{kmsg.ElectLeaders}, false, elsewhere},
	cluster.ThrottleMoves: {[]kmsg.Key{kmsg.IncrementalAlterConfigs}, false, "leave out throttle"},
	cluster.CommitOffsets: {[]kmsg.Key{kmsg.OffsetCommit}, false, elsewhere},
	cluster.DeleteOffsets: {[]kmsg.Key{kmsg.OffsetDelete}, false, elsewhere},
	cluster.DeleteGroups:  {[]kmsg.Key{kmsg.DeleteGroups}, false, "let the group's offsets expire"},
	cluster.PurgeRecords:  {[]kmsg.Key{kmsg.DeleteRecords}, false, "lower retention.ms instead"},
	cluster.WriteRecords:  {[]kmsg.Key{kmsg.Produce}, false, elsewhere},
	cluster.DeleteTopics:  {[]kmsg.Key{kmsg.DeleteTopics}, false, elsewhere},

	cluster.AbortTransactions: {abortRequests, false, elsewhere},
	cluster.ChangeACLs:        {[]kmsg.Key{kmsg.DescribeACLs, kmsg.CreateACLs, kmsg.DeleteACLs}, false, elsewhere},
}

// Support says which writes the brokers do not offer, and what kind of controller they have.
func (c *Client) Support(ctx context.Context) (cluster.Support, error) {
	offered, err := c.offer(ctx)
	if err != nil {
		return cluster.Support{}, err
	}
	support := cluster.Support{Controller: offered.controller(), Lacks: map[cluster.Ability]string{}}
	for ability, needs := range abilities {
		if needs.validated && support.Controller == cluster.EarlyKRaft {
			support.Lacks[ability] = errEarlyKRaft.Error()
		}
		for _, key := range needs.requests {
			if _, err := offered.version(key); err != nil {
				support.Lacks[ability] = fmt.Sprintf("the brokers do not offer %s in a version that Topicgate speaks; %s", key.Name(), needs.wayOut)
				break
			}
		}
	}
	return support, nil
}

// DeletionOff says why the brokers' settings let no topic be deleted, or "" if they do not show that.
//
// Only the controller's setting counts. A KRaft controller that is no broker cannot be asked,
// so it is taken to be set like the brokers where all of them agree.
func (c *Client) DeletionOff(ctx context.Context, brokers []cluster.Broker) string {
	const key = "delete.topic.enable"
	values := make([]string, len(brokers))
	sideBySide(brokers, func(i int, broker cluster.Broker) {
		shown, _ := c.brokerValues(ctx, broker.ID, key) // if it is hidden, Kafka still refuses the write itself
		values[i] = strings.ToLower(shown[key])
	})
	off := slices.Contains(values, "false")
	if off && slices.Contains(values, "true") {
		controller := c.activeController(ctx)
		i := slices.IndexFunc(brokers, func(b cluster.Broker) bool { return b.ID == controller })
		off = i >= 0 && values[i] == "false"
	}
	if !off {
		return ""
	}
	return "the brokers have " + key + "=false; set it to true on the brokers and the controllers, and restart them"
}

// activeController returns the id of the node that is the controller, or -1.
func (c *Client) activeController(ctx context.Context) int32 {
	quorum, err := c.Quorum(ctx)
	if err == nil {
		return quorum.Leader
	}
	if !errors.Is(err, errNoQuorum) {
		return -1
	}
	metadata, err := c.brokers(ctx) // which names the real controller only where there is no quorum
	if err != nil {
		return -1
	}
	return metadata.ControllerID
}
