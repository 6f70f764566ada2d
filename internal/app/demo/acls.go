package demo

import (
	"context"
	"errors"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// SharedTopic is used by the clients of two teams, and open to a third through the prefix pay*.
const SharedTopic = "payments.authorized"

// kfake keeps these entries and lists them, but lets every client do anything.
var storyACLs = []kmsg.CreateACLsRequestCreation{
	allow("User:payments-gateway", kmsg.ACLOperationWrite, kmsg.ACLResourceTypeTopic, kmsg.ACLResourcePatternTypePrefixed, "payments."),
	allow("User:orders-checkout", kmsg.ACLOperationRead, kmsg.ACLResourceTypeTopic, kmsg.ACLResourcePatternTypeLiteral, SharedTopic),
	allow("User:payroll", kmsg.ACLOperationAll, kmsg.ACLResourceTypeTopic, kmsg.ACLResourcePatternTypePrefixed, "pay"),
}

func allow(principal string, operation kmsg.ACLOperation, on kmsg.ACLResourceType, pattern kmsg.ACLResourcePatternType, name string) kmsg.CreateACLsRequestCreation {
	return kmsg.CreateACLsRequestCreation{
		ResourceType:        on,
		ResourceName:        name,
		ResourcePatternType: pattern,
		Principal:           principal,
		Host:                "*",
		Operation:           operation,
		PermissionType:      kmsg.ACLPermissionTypeAllow,
	}
}

func (c *Cluster) seedACLs(ctx context.Context) error {
	request := kmsg.NewPtrCreateACLsRequest()
	request.Creations = storyACLs
	response, err := request.RequestWith(ctx, c.members)
	if err != nil {
		return err
	}
	for _, result := range response.Results {
		err = errors.Join(err, kerr.ErrorForCode(result.ErrorCode))
	}
	return err
}
