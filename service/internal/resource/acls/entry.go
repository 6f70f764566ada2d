package acls

import (
	"slices"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/rules"
)

var createOp = resource.Op{
	Fields:  []string{"acl"},
	Subject: entrySubject,
	Check:   checkNewEntry,
	Needs:   func(op change.Operation, n *resource.Needs) { needGuards(acl.Update{Create: entryOf(op)}, n) },
	Lower:   lowerCreate,
	Turn:    resource.OrderCreateACL,
	Rights:  rightsToEntry,
}

var deleteOp = resource.Op{
	Fields:  []string{"acl"},
	Subject: entrySubject,
	Check:   checkEntry,
	Needs:   func(op change.Operation, n *resource.Needs) { needGuards(acl.Update{Delete: entryOf(op)}, n) },
	Lower:   lowerDelete,
	Turn:    resource.OrderDeleteACL,
	Rights:  rightsToEntry,
}

var createStep = creating(resource.Step{
	Order:    resource.OrderCreateACL,
	Event:    change.ACLCreated,
	Verb:     "create an entry of",
	Describe: func(action change.Action) []string { return describeEntry("create", action.ACLs.Create[0]) },
	Undo: func(undo *resource.Undo, action change.Action, _ change.Step) {
		undo.Add(change.EntryOperation(change.OpDeleteACL, action.ACLs.Create[0]))
	},
})

var deleteStep = deleting(resource.Step{
	Order:    resource.OrderDeleteACL,
	Event:    change.ACLDeleted,
	Verb:     "delete an entry of",
	Describe: func(action change.Action) []string { return describeEntry("delete", action.ACLs.Delete[0]) },
	Undo: func(undo *resource.Undo, action change.Action, _ change.Step) {
		undo.Add(change.EntryOperation(change.OpCreateACL, action.ACLs.Delete[0]))
	},
})

// keepAlivePhase comes before every other step. Kafka applies entries one by one, so those
// that keep Topicgate and the brokers going must be there before any other closes their resource.
const keepAlivePhase = -1

// entryOf returns the operation's entry, as a list of one.
func entryOf(op change.Operation) []acl.Entry { return []acl.Entry{*op.Access.ACL} }

func entrySubject(op change.Operation) resource.Subject {
	return resource.Subject{Ref: change.PrincipalRef(op.Access.ACL.Principal), Part: op.Access.ACL.String()}
}

func describeEntry(verb string, entry acl.Entry) []string {
	return []string{verb + ` the entry "` + entry.String() + `"`}
}

func lowerCreate(p *resource.Planner, op change.Operation) {
	entries := entryOf(op)
	if !canChange(p, op) || p.Access().Entries.Has(entries[0]) {
		return
	}
	action := newAction(p, change.CreateACL, acl.Update{Create: entries})
	if keepsAlive(p.ACLs.Settings, entries[0]) {
		action.Phase = keepAlivePhase
	}
	setExists(action, entries, true)
	p.Emit(action, fieldsOn(entries, existsPrefix)...)
}

func keepsAlive(settings acl.Settings, entry acl.Entry) bool {
	vital := entry.Principal == acl.Everyone || entry.Principal == settings.Principal || slices.Contains(settings.Brokers, entry.Principal)
	return vital && entry.Permission == acl.Allow
}

func lowerDelete(p *resource.Planner, op change.Operation) {
	entries := entryOf(op)
	if !canChange(p, op) {
		return
	}
	if !p.Access().Entries.Has(entries[0]) {
		p.Findings = append(p.Findings, rules.NoSuchEntry(entries[0]))
		return
	}
	action := newAction(p, change.DeleteACL, acl.Update{Delete: entries})
	setExists(action, entries, false)
	p.Emit(action, fieldsOn(entries, existsPrefix, sharedPrefix, allowedPrefix)...)
}
