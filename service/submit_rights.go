package service

import (
	"fmt"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/fields"
	"github.com/topicgate/topicgate/service/internal/resource/table"
	"github.com/topicgate/topicgate/service/plan"
)

// authoriseRequest runs before Kafka is read, so its answer cannot depend on what exists outside the caller's scope.
func authoriseRequest(caller access.Caller, settings config.Cluster, r Request, operations []change.Operation) error {
	visible, allowed := caller.Scope(access.Viewer, settings.Name), caller.Scope(access.Requester, settings.Name)
	var faults []problem.Fault
	for _, op := range operations {
		fault := problem.Fault{Kind: problem.Forbidden, Pointer: op.Origin.Pointer, Line: op.Origin.Line}
		kind, _ := table.All.Op(op.Op) // Prepare has dropped those that are unknown
		ref := kind.Subject(op).Ref
		switch {
		case kind.Rights != nil:
			role, topics := kind.Rights(op)
			if caller.Scope(role, settings.Name).HasResource(ref, topics...) {
				continue
			}
			fault.Detail = lacksAccessRights(caller, settings.Name, role, ref, topics)
		case ref.OwnedByName() && allowed.HasResource(ref, access.WholeCluster):
			continue
		case ref.OwnedByName() && !kind.ChecksVisible && allowed.HasSome(ref.Type):
			fault.Detail = fmt.Sprintf("the %s %s belongs to no team of %s's on cluster %s; check the name, or ask its team or an admin",
				ref.Type, problem.Quote(ref.Name), caller.Subject, settings.Name)
		case !ref.IsTopic() && !kind.ChecksVisible && !allowed.Everything():
			fault.Detail = fmt.Sprintf("a %s takes the requester role on every topic of cluster %s, which %s lacks; ask an admin",
				ref.Type, settings.Name, caller.Subject)
		case op.Topic == "" || allowed.Has(op.Topic):
			continue
		case visible.Has(op.Topic) || kind.Creates:
			fault.Detail = fmt.Sprintf("%s lacks the requester role for %s on cluster %s; ask an admin for a grant", caller.Subject, op.Topic, settings.Name)
		default:
			fault.Kind = problem.TopicNotFound
			fault.Detail = resource.NoSuchTopic(settings.Name, op.Topic)
		}
		faults = append(faults, r.locate(fault))
	}
	switch {
	case len(faults) > 0:
		refusal := problem.Of(slices.Compact(faults)) // one rule of a KafkaUser gives several operations
		if refusal.Kind != problem.TopicNotFound {
			refusal.Kind = problem.Forbidden
		}
		return refusal
	case allowed.Empty():
		return problem.Forbidden.New("%s lacks the requester role on cluster %s; ask an admin for a grant", caller.Subject, settings.Name)
	case settings.ReadOnly:
		return problem.ReadOnly.New("the cluster %s is read-only here; to change it, take read_only out of its config", settings.Name)
	}
	return nil
}

// lacksAccessRights words why the caller may not ask to change a principal's access.
func lacksAccessRights(caller access.Caller, clusterName string, role access.Role, principal change.Ref, topics []string) string {
	scope := caller.Scope(role, clusterName)
	lacking := slices.DeleteFunc(slices.Clone(topics), scope.Has)
	where := fields.JoinSome(lacking)
	switch {
	case len(lacking) == 0 || slices.Contains(lacking, access.WholeCluster):
		where = "every topic"
	case slices.ContainsFunc(lacking, func(topic string) bool { return strings.HasSuffix(topic, acl.Any) }):
		where = "every name that " + where + " could ever cover"
	}
	if role == access.Admin {
		return fmt.Sprintf("single entries, and access for %s, take the admin role; %s lacks it for %s on cluster %s, so use grant or revoke for a named principal, or ask an admin",
			acl.Everyone, caller.Subject, where, clusterName)
	}
	return fmt.Sprintf("%s lacks the requester role for %s on cluster %s, and no team of theirs owns %s; "+
		"name single topics and groups in place of prefixes, or ask that team or an admin", caller.Subject, where, clusterName, principal)
}

// authorisePlan runs once the facts have said which topics a group or a transaction has.
func authorisePlan(caller access.Caller, clusterName string, result plan.Result) error {
	allowed := caller.Scope(access.Requester, clusterName)
	switch {
	case allowed.Covers(result.Topics, result.Resources):
		return nil
	case slices.ContainsFunc(result.Plan.Actions, func(action change.Action) bool { return action.ACLs != nil }):
		return problem.Forbidden.New("a change of access takes the requester role on all its topics, or teams that own all its principals, and %s has neither; "+
			"ask for its parts apart, or ask an admin for a grant", caller.Subject)
	case len(result.Resources) > 0 && len(allowed.Teams()) > 0:
		return problem.Forbidden.New("a team may change only the groups and connectors that its patterns match, even if others read its topics; "+
			"ask for anything else apart, and have an admin add a pattern or give %s the requester role on all the group's topics", caller.Subject)
	}
	return problem.Forbidden.New("%s lacks the requester role for some topics of that group or transaction; ask an admin for a grant", caller.Subject)
}

func authoriseBreakGlass(caller access.Caller, clusterName string, result plan.Result) error {
	scope := caller.Scope(access.BreakGlass, clusterName)
	// A grant can name any group or transactional id beside its topic, and only an approval would tie the two together.
	others := slices.IndexFunc(result.Consulted, func(ref change.Ref) bool { return !ref.IsTopic() })
	switch {
	case !caller.IsPerson() || !scope.HasAll(result.Topics):
		return problem.Forbidden.New("break_glass takes a person with the break-glass role for these topics, which %s is not; ask without it, and have the change approved", caller.Subject)
	case others >= 0 && !scope.Everything():
		return problem.Forbidden.New("the group or transactional id %s lies outside its principal's team, so break_glass takes that role on every topic, which %s lacks; "+
			"ask without it, and have the change approved", problem.Quote(result.Consulted[others].Name), caller.Subject)
	case len(result.Overrides) > 0 && !caller.Scope(access.Admin, clusterName).HasAll(result.Topics):
		return problem.Forbidden.New("break_glass with an override takes the admin role too; ask without break_glass, and have an admin approve")
	}
	return nil
}
