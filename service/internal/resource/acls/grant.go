package acls

import (
	"slices"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
)

var grantOp = resource.Op{
	Fields:  grantFields,
	Subject: grantSubject,
	Check:   checkGrant,
	Needs:   needsToGrant,
	Lower:   lowerGrant,
	Turn:    resource.OrderGrant,
	Rights:  rightsToGrant,
}

var grantStep = creating(resource.Step{
	Order:    resource.OrderGrant,
	Event:    change.AccessGranted,
	Verb:     "grant access to",
	Describe: func(action change.Action) []string { return []string{"grant as " + action.ACLs.Record.String()} },
	Undo:     undoGrant,
})

func grantSubject(op change.Operation) resource.Subject {
	grant := op.Grant()
	return resource.Subject{Ref: change.PrincipalRef(grant.Principal), Part: grant.Key()}
}

// entriesAsked returns the entries that follow from the request alone. Those of a Connect worker take facts.
func entriesAsked(grant acl.Grant) []acl.Entry {
	if grant.As == acl.ConnectWorker {
		return nil
	}
	return grant.Entries(acl.Worker{})
}

func needsToGrant(op change.Operation, n *resource.Needs) {
	entries := entriesAsked(op.Grant())
	needGuards(acl.Update{Create: entries}, n)
	n.Topics = append(n.Topics, namedTopics(entries)...)
	if op.ConnectCluster != "" {
		n.ACLs.Workers = append(n.ACLs.Workers, op.ConnectCluster)
	}
}

// namedTopics lists the single topics that the entries are on.
func namedTopics(entries []acl.Entry) (names []string) {
	for _, on := range acl.ResourcesOf(entries) {
		if on.Type == acl.Topic && !on.IsMany() {
			names = append(names, on.Name)
		}
	}
	return names
}

// lowerGrant records a grant even if all its entries exist, so that revoking another leaves them.
//
// It does not rely on the absence of an entry that it creates, only on that entry not being foreign.
// So two pending grants that share one can both be applied.
func lowerGrant(p *resource.Planner, op change.Operation) {
	if !canChange(p, op) {
		return
	}
	grant, state := op.Grant(), p.Access()
	worker, found := workerOf(p, op)
	if !found {
		return
	}
	needed := grant.Entries(worker)
	earlier, recorded := state.Grants[grant.Key()]
	// What it needed earlier stays its own until it is revoked: a Connect cluster's topics can change.
	entries := acl.NewSet(slices.Concat(needed, earlier.Entries)).Entries()
	missing := slices.DeleteFunc(slices.Clone(needed), state.Entries.Has)
	unchanged := recorded && len(missing) == 0 && len(entries) == len(earlier.Entries)
	if unchanged || !seesSpecialTopics(p, op, missing) {
		return
	}
	action := newAction(p, change.Grant, acl.Update{Record: &acl.Granted{Grant: grant, Entries: entries}, Create: missing})
	action.Target[fieldGrant] = yes(true)
	setExists(action, needed, true)
	present := slices.DeleteFunc(slices.Clone(needed), func(entry acl.Entry) bool { return !state.Entries.Has(entry) })
	p.Emit(action, slices.Concat(
		[]string{fieldGrant},
		fieldsOn(missing, foreignPrefix),
		fieldsOn(present, existsPrefix),
		fieldsOn(needed, allowedPrefix),
	)...)
}

// seesSpecialTopics is false after a fault. A guard would name such a topic, which the caller has not.
func seesSpecialTopics(p *resource.Planner, op change.Operation, entries []acl.Entry) bool {
	for _, on := range acl.ResourcesOf(entries) {
		isHiddenAndGuarded := func(topic string) bool {
			class := p.ACLs.Classes[topic]
			return !p.Visible(topic) && (class.Kind.Special() || class.Doubt != "") && !isOwnTopic(op.Grant(), on, class)
		}
		if on.IsMany() && slices.ContainsFunc(topicsUnder(p.ACLs.Classes, on), isHiddenAndGuarded) {
			p.Add(problem.Forbidden, op, "", "the %s covers a topic that you may not see, and that another system may depend on; "+
				"name the topics one by one, or ask someone with a grant on all of them", on)
			return false
		}
	}
	return true
}

// undoGrant takes back only what was new: the grant or, if it was there and had lost entries, those.
func undoGrant(undo *resource.Undo, action change.Action, _ change.Step) {
	if action.Expect[fieldGrant] == nil {
		undo.Add(change.GrantOperation(change.OpRevoke, action.ACLs.Record.Grant))
		return
	}
	for _, entry := range action.ACLs.Create {
		undo.Add(change.EntryOperation(change.OpDeleteACL, entry))
	}
}
