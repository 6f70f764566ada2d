package apitest

import (
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/testenv"
)

// Allow returns an entry for any host. A name that ends in '*' is a prefix.
func Allow(principal string, operation acl.Operation, kind acl.ResourceType, name string) acl.Entry {
	return acl.Entry{Resource: acl.Written(kind, name), Principal: principal, Host: acl.Any, Operation: operation, Permission: acl.Allow}
}

// Deny is Allow's opposite.
func Deny(principal string, operation acl.Operation, kind acl.ResourceType, name string) acl.Entry {
	entry := Allow(principal, operation, kind, name)
	entry.Permission = acl.Deny
	return entry
}

// creation goes by the client library's names for Kafka's codes, and so does not rely on the service's own tables.
func (k *Kafka) creation(e acl.Entry) kmsg.CreateACLsRequestCreation {
	k.t.Helper()
	c := kmsg.CreateACLsRequestCreation{ResourceName: e.Name, Principal: e.Principal, Host: e.Host}
	must(k.t, c.ResourceType.UnmarshalText([]byte(e.Type)))
	must(k.t, c.ResourcePatternType.UnmarshalText([]byte(e.Pattern)))
	must(k.t, c.Operation.UnmarshalText([]byte(e.Operation)))
	must(k.t, c.PermissionType.UnmarshalText([]byte(e.Permission)))
	return c
}

// CreateACLs creates entries as another tool would, and waits until a broker shows them.
func (k *Kafka) CreateACLs(entries ...acl.Entry) {
	k.t.Helper()
	var request kmsg.CreateACLsRequest
	for _, entry := range entries {
		request.Creations = append(request.Creations, k.creation(entry))
	}
	response, err := request.RequestWith(k.t.Context(), k.Client)
	must(k.t, err)
	for _, result := range response.Results {
		must(k.t, kerr.ErrorForCode(result.ErrorCode))
	}
	k.awaitACLs(entries, true)
}

// DeleteACLs deletes entries as another tool would, and waits until a broker shows that.
func (k *Kafka) DeleteACLs(entries ...acl.Entry) {
	k.t.Helper()
	var request kmsg.DeleteACLsRequest
	for _, entry := range entries {
		c := k.creation(entry)
		request.Filters = append(request.Filters, kmsg.DeleteACLsRequestFilter{
			ResourceType:        c.ResourceType,
			ResourceName:        &c.ResourceName,
			ResourcePatternType: c.ResourcePatternType,
			Principal:           &c.Principal,
			Host:                &c.Host,
			Operation:           c.Operation,
			PermissionType:      c.PermissionType,
		})
	}
	response, err := request.RequestWith(k.t.Context(), k.Client)
	must(k.t, err)
	for _, result := range response.Results {
		must(k.t, kerr.ErrorForCode(result.ErrorCode))
	}
	k.awaitACLs(entries, false)
}

func (k *Kafka) awaitACLs(entries []acl.Entry, present bool) {
	k.t.Helper()
	testenv.Eventually(k.t, "the broker shows the ACLs", func() bool {
		shown := acl.NewSet(k.ACLs(""))
		return !slices.ContainsFunc(entries, func(entry acl.Entry) bool { return shown.Has(entry) != present })
	})
}

// ACLs lists a principal's entries in order, or with "" everyone's.
func (k *Kafka) ACLs(principal string) (entries []acl.Entry) {
	k.t.Helper()
	request := kmsg.DescribeACLsRequest{
		ResourceType:        kmsg.ACLResourceTypeAny,
		ResourcePatternType: kmsg.ACLResourcePatternTypeAny,
		Operation:           kmsg.ACLOperationAny,
		PermissionType:      kmsg.ACLPermissionTypeAny,
	}
	if principal != "" {
		request.Principal = &principal
	}
	response, err := request.RequestWith(k.t.Context(), k.Client)
	must(k.t, err)
	must(k.t, kerr.ErrorForCode(response.ErrorCode))
	for _, r := range response.Resources {
		resource := acl.Resource{
			Type:    acl.ResourceType(strings.ToLower(r.ResourceType.String())),
			Name:    r.ResourceName,
			Pattern: acl.Pattern(strings.ToLower(r.ResourcePatternType.String())),
		}
		for _, e := range r.ACLs {
			entries = append(entries, acl.Entry{
				Resource:   resource,
				Principal:  e.Principal,
				Host:       e.Host,
				Operation:  acl.Operation(strings.ToLower(e.Operation.String())),
				Permission: acl.Permission(strings.ToLower(e.PermissionType.String())),
			})
		}
	}
	slices.SortFunc(entries, acl.Compare)
	return entries
}
