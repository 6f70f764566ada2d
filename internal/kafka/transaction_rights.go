package kafka

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// firstProbe begins the characters that serve as transactional ids to ask about. No ACL on a likely prefix covers them.
const firstProbe = '\u0100'

// SeesEveryTransactionalID fails, with the ACL in its text, unless the principal may describe them all. It changes nothing.
func (c *Client) SeesEveryTransactionalID(ctx context.Context) error {
	if denied, err := c.isDeniedAnID(ctx, []string{string(firstProbe)}); denied || err != nil {
		return cmp.Or(err, error(&codeError{
			code:    kerr.TransactionalIDAuthorizationFailed,
			message: "Topicgate's principal lacks the ACL Describe on the transactional id *",
		}))
	}
	names, err := c.namesUnderDenials(ctx, kmsg.ACLResourceTypeTransactionalId)
	if err != nil {
		return fmt.Errorf("the ACLs that deny transactional ids cannot be read: %w", err)
	}
	if denied, err := c.isDeniedAnID(ctx, names); denied || err != nil {
		return cmp.Or(err, error(&codeError{
			code:    kerr.TransactionalIDAuthorizationFailed,
			message: "an ACL denies Topicgate's principal Describe on some transactional ids",
		}))
	}
	return nil
}

// isDeniedAnID can ask any broker, since each checks the ACL before it looks whether it is the coordinator.
func (c *Client) isDeniedAnID(ctx context.Context, ids []string) (bool, error) {
	states, err := c.describeTransactions(ctx, AnyBroker, ids)
	for _, id := range ids {
		state, answered := states[id]
		if !answered {
			return false, cmp.Or(err, errNoAnswer)
		}
		if state.ErrorCode == kerr.TransactionalIDAuthorizationFailed.Code {
			return true, nil
		}
	}
	return false, nil
}

// SeesEveryTopic reports whether the principal is known to have Describe on all topics, and so to see all those of a transaction.
func (c *Client) SeesEveryTopic(ctx context.Context) (bool, error) {
	names, err := c.namesUnderDenials(ctx, kmsg.ACLResourceTypeTopic)
	if wroteNothing(asVerdict(err)) { // denied or not offered, which asking again does not mend
		return false, nil
	} else if err != nil {
		return false, err
	}
	view, err := c.Metadata(ctx, AnyBroker, append(names, rand.Text()))
	return err == nil && len(view.Unreadable) == 0, err
}

// namesUnderDenials returns a name that each DENY on a type of resource covers. Kafka does not tell a client its
// principal, so whether a denial is meant for it shows only when it asks about that name.
func (c *Client) namesUnderDenials(ctx context.Context, resource kmsg.ACLResourceType) (names []string, err error) {
	request := kmsg.NewPtrDescribeACLsRequest()
	request.ResourceType = resource
	request.ResourcePatternType = kmsg.ACLResourcePatternTypeAny
	request.Operation = kmsg.ACLOperationAny
	request.PermissionType = kmsg.ACLPermissionTypeDeny
	response, err := as[*kmsg.DescribeACLsResponse](c.ask(ctx, AnyBroker, request))
	if err != nil || response.ErrorCode == kerr.SecurityDisabled.Code {
		return nil, err
	}
	for _, denied := range response.Resources {
		names = append(names, denied.ResourceName)
	}
	return names, errorFor(response.ErrorCode, nil)
}

// ValidateMarker returns a refusal if the principal may not write a transaction's marker. Where the brokers
// do not tell, it returns none, and Kafka still refuses the write itself.
func (c *Client) ValidateMarker(ctx context.Context) error {
	operations, err := c.clusterOperations(ctx)
	if err != nil {
		return err
	}
	// Without Describe on the cluster a broker tells of no operation, and ClusterAction does not imply it.
	onCluster := Scope{anyName: operations}
	if !onCluster.Right("Describe").AnyName || onCluster.Right("Alter").AnyName || onCluster.Right("ClusterAction").AnyName {
		return nil
	}
	return asVerdict(markerError(kerr.ClusterAuthorizationFailed.Code))
}
