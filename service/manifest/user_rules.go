package manifest

import (
	"cmp"
	"slices"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
)

// Strimzi's words for the parts of an entry.
var (
	ruleResources = map[string]acl.ResourceType{
		"topic":           acl.Topic,
		"group":           acl.Group,
		"cluster":         acl.Cluster,
		"transactionalId": acl.TransactionalID,
	}
	rulePatterns    = map[string]acl.Pattern{"literal": acl.Literal, "prefix": acl.Prefixed}
	rulePermissions = map[string]acl.Permission{"allow": acl.Allow, "deny": acl.Deny}
	ruleOperations  = map[string]acl.Operation{
		"All":             acl.All,
		"Read":            acl.Read,
		"Write":           acl.Write,
		"Create":          acl.Create,
		"Delete":          acl.Delete,
		"Alter":           acl.Alter,
		"Describe":        acl.Describe,
		"ClusterAction":   acl.ClusterAction,
		"DescribeConfigs": acl.DescribeConfigs,
		"AlterConfigs":    acl.AlterConfigs,
		"IdempotentWrite": acl.IdempotentWrite,
	}
)

// rule reads one of a user's rules into a create_acl for each of its operations.
// Without a principal, the rule is only checked.
func (r *reader) rule(principal string, name, v value) {
	a := r.beginAccess(v)
	a.places = append(a.places, place{"/acl/principal", name.pointer, name.line})
	if !a.section(inRule, v) {
		return
	}
	entry := acl.Entry{
		Resource:   a.ruleResource(v.get("resource")),
		Principal:  principal,
		Host:       cmp.Or(a.word("/acl/host", v.get("host")), acl.Any),
		Permission: cmp.Or(choice(a, "/acl/permission", v.get("type"), rulePermissions), acl.Allow),
	}
	shared := slices.Clip(a.places)
	for _, operation := range a.operationsOf(v) {
		a.places = shared
		entry.Operation = choice(a, "/acl/operation", operation, ruleOperations)
		if entry.Type == "" || entry.Operation == "" {
			continue
		}
		// Strimzi takes these, and many files have them.
		if acl.CheckOperation(entry.Type, entry.Operation) != nil {
			r.warn(fieldIgnored, "", operation, operation.text()+" has no effect on a "+v.get("resource").get("type").text()+", so it is ignored.", "Take it out of the rule.")
			continue
		}
		if principal != "" {
			a.end(change.EntryOperation(change.OpCreateACL, entry))
		}
	}
}

func (a *access) ruleResource(v value) acl.Resource {
	a.require(v, "say what the rule is about, as in resource: {type: topic, name: orders}")
	if !a.section(inRuleResource, v) {
		return acl.Resource{}
	}
	a.require(v.get("type"), "write topic, group, cluster or transactionalId")
	kind := choice(a, "/acl/resource_type", v.get("type"), ruleResources)
	if kind == acl.Cluster { // Strimzi drops a name and a pattern here
		return acl.Named(acl.Cluster, acl.ClusterName)
	}
	if kind != "" {
		a.require(v.get("name"), `give one, or "*" for all`)
	}
	name := v.get("name")
	if prefix := acl.Written(kind, name.text()); prefix.Pattern == acl.Prefixed {
		a.fault(problem.Invalid, name, "Kafka takes the '*' in %s as plain text; for a prefix, write the name %s with patternType: prefix",
			problem.Quote(name.text()), problem.Quote(prefix.Name))
	}
	return acl.Resource{
		Type:    kind,
		Name:    a.word("/acl/name", name),
		Pattern: cmp.Or(choice(a, "/acl/pattern", v.get("patternType"), rulePatterns), acl.Literal),
	}
}

// operationsOf takes the list, or the single operation of Strimzi's earlier versions.
func (a *access) operationsOf(rule value) []value {
	one, many := rule.get("operation"), rule.get("operations")
	switch {
	case one.present() && many.present():
		a.fault(problem.Invalid, one, "a rule cannot have both operation and operations; move this one into operations")
		return nil
	case one.present():
		return []value{one}
	}
	a.require(many, "list what the rule is for, as in operations: [Read, Describe]")
	if !many.present() {
		return nil
	}
	return oneOrMany(many)
}
