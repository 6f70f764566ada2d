package acls

import (
	"slices"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/rules"
)

var revokeOp = resource.Op{
	Fields:  grantFields,
	Subject: grantSubject,
	Check:   checkGrant,
	Needs: func(op change.Operation, n *resource.Needs) {
		n.ACLs.Revoked = append(n.ACLs.Revoked, op.Grant().Key())
	},
	Lower:  lowerRevoke,
	Turn:   resource.OrderRevoke,
	Rights: rightsToGrant,
}

var revokeStep = deleting(resource.Step{
	Order:    resource.OrderRevoke,
	Event:    change.AccessRevoked,
	Verb:     "revoke access from",
	Describe: func(action change.Action) []string { return []string{"revoke as " + action.ACLs.Forget.String()} },
	Undo: func(undo *resource.Undo, action change.Action, _ change.Step) {
		undo.Add(change.GrantOperation(change.OpGrant, action.ACLs.Forget.Grant))
	},
})

// lowerRevoke goes by the entries that were recorded with the grant, and not by those that its purpose would take today.
// It relies on why each of the others stays, or two revokes could each leave an entry to the other.
func lowerRevoke(p *resource.Planner, op change.Operation) {
	if !canChange(p, op) {
		return
	}
	state := p.Access()
	granted, recorded := state.Grants[op.Grant().Key()]
	if !recorded {
		p.Findings = append(p.Findings, rules.NoSuchGrant(op.Grant()))
		return
	}
	own := slices.DeleteFunc(slices.Clone(granted.Entries), func(entry acl.Entry) bool {
		return !state.Entries.Has(entry) || isForeign(state, entry) || isShared(state, granted, entry)
	})
	action := newAction(p, change.Revoke, acl.Update{Forget: &granted, Delete: own})
	action.Target[fieldGrant] = nil
	setExists(action, own, false)
	p.Emit(action, append(fieldsOn(granted.Entries, existsPrefix, foreignPrefix, sharedPrefix, allowedPrefix), fieldGrant)...)
}
