package acls

import (
	"cmp"
	"strings"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// checkEntry fills in the defaults. It lets pass an entry that matches no client, since another tool may have made one that is to be deleted.
func checkEntry(f *resource.Faults, op change.Operation) (change.Operation, bool) {
	if op.Access == nil {
		f.Invalid(op, "/acl", "%s needs acl, with resource_type, name, principal and operation; add it", op.Op)
		return op, false
	}
	before := len(*f)
	entry := *op.Access.ACL
	entry.Pattern = cmp.Or(entry.Pattern, acl.Literal)
	entry.Host = cmp.Or(entry.Host, acl.Any)
	entry.Permission = cmp.Or(entry.Permission, acl.Allow)
	if entry.Type == acl.Cluster {
		entry.Name = cmp.Or(entry.Name, acl.ClusterName)
	}
	checkChoice(f, op, "/acl/resource_type", entry.Type, acl.ResourceTypes)
	checkChoice(f, op, "/acl/pattern", entry.Pattern, []acl.Pattern{acl.Literal, acl.Prefixed})
	checkChoice(f, op, "/acl/operation", entry.Operation, acl.Operations)
	checkChoice(f, op, "/acl/permission", entry.Permission, []acl.Permission{acl.Allow, acl.Deny})
	if entry.Name == "" {
		f.Invalid(op, "/acl/name", "%s needs the resource's name; add it", op.Op)
	}
	if !strings.Contains(entry.Principal, ":") { // Kafka stores no such entry
		addFault(f, op, "/acl/principal", acl.CheckPrincipal(entry.Principal))
	}
	f.CheckLength(op, "/acl/name", "the name", entry.Name, acl.MaxName)
	f.CheckLength(op, "/acl/principal", "the principal", entry.Principal, acl.MaxName)
	f.CheckLength(op, "/acl/host", "the host", entry.Host, acl.MaxName)
	op.Access = &change.Access{ACL: &entry}
	return op, len(*f) == before
}

// checkNewEntry also refuses an entry that would not do what it seems to.
func checkNewEntry(f *resource.Faults, op change.Operation) (change.Operation, bool) {
	op, sound := checkEntry(f, op)
	if !sound {
		return op, false
	}
	before, entry := len(*f), op.Access.ACL
	addFault(f, op, "/acl/principal", acl.CheckPrincipal(entry.Principal))
	addFault(f, op, "/acl/operation", acl.CheckOperation(entry.Type, entry.Operation))
	if prefix := acl.Written(entry.Type, entry.Name); prefix.Pattern == acl.Prefixed && prefix.Check() == nil {
		f.Invalid(op, "/acl/name", `in an entry, a '*' is plain text; for a prefix, write the name %s with "pattern": "prefixed"`, problem.Quote(prefix.Name))
	} else {
		addFault(f, op, "/acl/name", entry.Check())
	}
	var err error
	entry.Host, err = acl.Host(entry.Host)
	addFault(f, op, "/acl/host", err)
	return op, len(*f) == before
}
