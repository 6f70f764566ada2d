// Package acls is the resource for a principal's entries in Kafka's authorizer.
//
// A grant is asked for by purpose, and kept in a ledger with the entries that it needs. So:
//
//   - An entry is a grant's own only if a grant has created it. Any other is foreign, and only delete_acl removes it.
//   - A revoke removes an own entry once no other grant needs it.
//   - Within a change, every create runs before any delete, so a client that moves to other entries is never without.
//   - Both writes can be repeated without harm.
package acls

import (
	"errors"
	"slices"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// Type is the table's entry for ACLs.
var Type = resource.Type{
	Name: change.ACLResource,
	Ops: map[change.Op]resource.Op{
		change.OpGrant:     grantOp,
		change.OpRevoke:    revokeOp,
		change.OpCreateACL: createOp,
		change.OpDeleteACL: deleteOp,
	},
	Steps: map[change.ActionKind]resource.Step{
		change.Grant:     grantStep,
		change.Revoke:    revokeStep,
		change.CreateACL: createStep,
		change.DeleteACL: deleteStep,
	},
	Lock:     func(ref change.Ref) string { return ref.Right() },
	Needs:    func(ref change.Ref, n *resource.Needs) { n.ACLs.Principals = append(n.ACLs.Principals, ref.Name) },
	Read:     read,
	Field:    field,
	Replaced: replaced,
	BearsOn:  bearsOn,
	Consults: consults,
	Review:   review,
	Judge:    judge,
}

// deletesLock lets one change at a time delete entries. Two that each leave the other's could otherwise remove the last together.
const deletesLock = "acl-deletes"

// deletesAtOnce keeps a batch's write inside the lease: a delete takes the controller longer the more entries there are.
const deletesAtOnce = 50

// creating returns a step that creates entries, with what all such steps share.
func creating(step resource.Step) resource.Step {
	step.Since = 2
	step.Ability = cluster.ChangeACLs
	step.Rights = func(action change.Action) []string { return action.Topics }
	step.Apply = apply
	step.Overwrites = true // each step says itself what it relies on
	step.NeedsToRecheck = func(action change.Action, n *resource.Needs) { needGuards(*action.ACLs, n) }
	step.Sent = withoutGrant
	step.Write = resource.Write{Send: sendCreates, Validate: validate, ByController: true}
	return step
}

// deleting is creating for a step that deletes entries.
func deleting(step resource.Step) resource.Step {
	step = creating(step)
	step.SharedLock = deletesLock
	step.Write.Send = sendDeletes
	step.Write.Batch = deletesAtOnce
	return step
}

func apply(s *resource.State, action change.Action) change.Risk {
	s.Access().Apply(*action.ACLs)
	return riskOf(s.ACLs.Owners, action)
}

// needGuards asks for what the guards must know of an update.
func needGuards(update acl.Update, n *resource.Needs) {
	n.ACLs.Opened = append(n.ACLs.Opened, acl.ResourcesOf(opening(update))...)
	n.ACLs.Closed = append(n.ACLs.Closed, closing(update)...)
	if update.Forget != nil { // its group may read on through an entry that stays
		n.ACLs.Closed = append(n.ACLs.Closed, update.Forget.Entries...)
	}
}

// opening lists the writes that give access: each ALLOW that is created, and each DENY that is deleted.
func opening(update acl.Update) []acl.Entry {
	return slices.Concat(only(update.Create, acl.Allow), only(update.Delete, acl.Deny))
}

// closing lists the other writes.
func closing(update acl.Update) []acl.Entry {
	return slices.Concat(only(update.Create, acl.Deny), only(update.Delete, acl.Allow))
}

func only(entries []acl.Entry, permission acl.Permission) []acl.Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(entry acl.Entry) bool { return entry.Permission != permission })
}

// newAction returns the action for an update, with its rights and its diff.
func newAction(p *resource.Planner, kind change.ActionKind, update acl.Update) change.Action {
	return change.Action{
		Kind:     kind,
		Resource: new(change.PrincipalRef(update.Entries()[0].Principal)),
		Topics:   topicsOf(update),
		Target:   change.Fields{},
		Diff:     diffOf(p.ACLs.Settings, p.Access().Entries, update),
		ACLs:     &update,
	}
}

// canChange is false after a fault.
func canChange(p *resource.Planner, op change.Operation) bool {
	switch unknown := p.ACLs.Unknown; {
	case !p.Offers(op, "", cluster.ChangeACLs):
	case errors.Is(unknown, acl.ErrNoAuthorizer):
		p.Invalid(op, "", "the cluster %s enforces no ACLs: %s. Leave access out, or first set authorizer.class.name, "+
			"with super.users, on the brokers and the controllers", p.Cluster, unknown)
	case unknown != nil:
		p.Add(problem.KafkaDenied, op, "", "the ACLs of cluster %s cannot be read: %s; give the service's Kafka user Describe and Alter on the cluster",
			p.Cluster, unknown)
	default:
		return true
	}
	return false
}
