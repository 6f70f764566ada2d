package kafka

import (
	"context"
	"crypto/rand"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// unsaid stands in a reply for the operations of a resource where the broker does not tell them.
const unsaid = math.MinInt32

// Rights is what the brokers say that the client's principal may do.
type Rights struct {
	Cluster, Topics, Groups Scope
	// Unused is the name of the topic and the group that stood for any name.
	Unused string
}

// Scope is the operations allowed on one type of resource.
type Scope struct {
	anyName  int32   // on a name that nobody uses, which only a wildcard covers
	existing []int32 // on each resource that was found
}

// Right is how far one operation is allowed.
type Right struct {
	Known       bool // the brokers tell
	AnyName     bool // on the cluster; or on a topic or group whatever its name, unless it is denied there
	Allowed, Of int  // among the topics or groups that were found
}

// Right looks up an operation by Kafka's name for it, such as DescribeConfigs.
func (s Scope) Right(operation string) Right {
	code, err := kmsg.ParseACLOperation(operation)
	if err != nil || s.anyName == unsaid {
		return Right{}
	}
	right := Right{Known: true, AnyName: s.anyName&(1<<code) != 0}
	for _, operations := range s.existing {
		if operations == unsaid {
			continue
		}
		if right.Of++; operations&(1<<code) != 0 {
			right.Allowed++
		}
	}
	// Without Describe a broker tells nothing more. That rules out the operations that imply it, and no others.
	apart := code == kmsg.ACLOperationCreate || code == kmsg.ACLOperationDescribeConfigs || code == kmsg.ACLOperationAlterConfigs
	if apart && s.anyName&(1<<kmsg.ACLOperationDescribe) == 0 && right.Of == 0 {
		return Right{}
	}
	return right
}

// Rights asks what the principal may do. That takes no ACL and changes nothing: in particular it looks
// for no group coordinator, which would make a new cluster create its offsets topic.
func (c *Client) Rights(ctx context.Context) (rights Rights, err error) {
	unused := "topicgate-check-" + rand.Text()
	rights.Unused = unused
	if rights.Cluster.anyName, err = c.clusterOperations(ctx); err != nil {
		return rights, err
	}
	if rights.Topics, err = c.topicScope(ctx, unused); err != nil {
		return rights, err
	}
	rights.Groups = c.groupScope(ctx, unused)
	return rights, nil
}

// LackedRights returns those of the operations, such as Write, that the principal may not do on a topic.
// The topic need not exist. Where the brokers do not tell, none is returned, and Kafka still refuses the write itself.
func (c *Client) LackedRights(ctx context.Context, topic string, operations ...string) (lacked []string, err error) {
	request := metadataRequest([]string{topic})
	request.IncludeTopicAuthorizedOperations = true
	response, err := as[*kmsg.MetadataResponse](c.ask(ctx, AnyBroker, request))
	if err != nil {
		return nil, err
	}
	for _, t := range response.Topics {
		scope := Scope{anyName: t.AuthorizedOperations}
		if t.ErrorCode == kerr.TopicAuthorizationFailed.Code {
			scope.anyName = 0
		}
		for _, operation := range operations {
			if right := scope.Right(operation); right.Known && !right.AnyName {
				lacked = append(lacked, operation)
			}
		}
	}
	return lacked, nil
}

func (c *Client) clusterOperations(ctx context.Context) (int32, error) {
	request := kmsg.NewPtrDescribeClusterRequest()
	request.IncludeClusterAuthorizedOperations = true
	response, err := as[*kmsg.DescribeClusterResponse](c.ask(ctx, AnyBroker, request))
	switch {
	case errors.Is(err, cluster.ErrUnsupported):
		return unsaid, nil
	case err != nil:
		return unsaid, err
	case response.ErrorCode == kerr.ClusterAuthorizationFailed.Code:
		return 0, nil
	case response.ErrorCode != 0:
		return unsaid, errorFor(response.ErrorCode, nil)
	}
	return response.ClusterAuthorizedOperations, nil
}

func (c *Client) topicScope(ctx context.Context, unused string) (Scope, error) {
	scope := Scope{anyName: unsaid}
	for _, names := range [][]string{nil, {unused}} {
		request := metadataRequest(names)
		request.IncludeTopicAuthorizedOperations = true
		response, err := as[*kmsg.MetadataResponse](c.ask(ctx, AnyBroker, request))
		if err != nil {
			return scope, err
		}
		c.learn(response.Brokers)
		for _, t := range response.Topics {
			switch {
			case names == nil:
				scope.existing = append(scope.existing, t.AuthorizedOperations)
			case t.ErrorCode == kerr.TopicAuthorizationFailed.Code:
				scope.anyName = 0
			default:
				scope.anyName = t.AuthorizedOperations
			}
		}
	}
	return scope, nil
}

// groupScope offers the unused name to every broker: any of them denies it, and its coordinator answers for it.
func (c *Client) groupScope(ctx context.Context, unused string) Scope {
	var mu sync.Mutex
	scope := Scope{anyName: unsaid}
	healthy, shunned := c.knownBrokers()
	sideBySide(slices.Concat(healthy, shunned), func(_ int, broker int32) {
		request := kmsg.NewPtrDescribeGroupsRequest()
		request.IncludeAuthorizedOperations, request.Groups = true, []string{unused}
		listed, _ := c.groupsAt(ctx, broker) // without them, the unused name still tells
		for _, group := range listed[:min(len(listed), groupsPerRequest)] {
			request.Groups = append(request.Groups, group.Name)
		}
		response, err := as[*kmsg.DescribeGroupsResponse](c.ask(ctx, broker, request))
		if err != nil {
			return
		}
		mu.Lock()
		defer mu.Unlock()
		for _, group := range response.Groups {
			operations := group.AuthorizedOperations
			if group.ErrorCode == kerr.GroupAuthorizationFailed.Code {
				operations = 0
			} else if group.ErrorCode != 0 {
				continue
			}
			if group.Group == unused {
				scope.anyName = operations
			} else {
				scope.existing = append(scope.existing, operations)
			}
		}
	})
	return scope
}
