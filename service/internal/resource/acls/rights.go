package acls

import (
	"slices"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// topicsOf lists the topics on which it takes rights to ask for an update, unless a team owns its principal.
//
// One group or transactional id of a grant goes with the grant's topics. A prefix of them could cover anybody's,
// so it takes the whole cluster. A Streams application's ids have the prefix of its topics, which takes rights already.
func topicsOf(update acl.Update) []string {
	var topics []string
	granted := update.Grant()
	for _, on := range acl.ResourcesOf(update.Entries()) {
		if granted == nil || on.Type == acl.Topic || on.IsMany() && granted.As != acl.Streams {
			topics = append(topics, access.TopicOf(on))
		}
	}
	return resource.Distinct(topics)
}

func rightsToGrant(op change.Operation) (access.Role, []string) {
	grant := op.Grant()
	topics := topicsOf(acl.Update{Record: &acl.Granted{Grant: grant, Entries: entriesAsked(grant)}})
	switch {
	case grant.Principal != acl.Everyone:
		return access.Requester, topics
	case grant.As == acl.ConnectWorker:
		return access.Admin, []string{access.WholeCluster}
	}
	return access.Admin, topics
}

func rightsToEntry(op change.Operation) (access.Role, []string) {
	return access.Admin, []string{access.TopicOf(op.Access.ACL.Resource)}
}

// riskOf is high for a delete_acl, since nothing says which client relies on a foreign entry.
func riskOf(owners access.Owners, action change.Action) change.Risk {
	if action.Kind == change.DeleteACL || isSweeping(*action.ACLs) || len(outside(owners, *action.ACLs)) > 0 {
		return change.High
	}
	return change.Medium
}

// isSweeping reports whether the update is about every principal, every name or the cluster itself, or denies something.
func isSweeping(update acl.Update) bool {
	return slices.ContainsFunc(update.Entries(), func(entry acl.Entry) bool {
		return entry.Principal == acl.Everyone || entry.Permission == acl.Deny || access.OwnedAs(entry.Resource) == change.TopicRef(access.WholeCluster)
	})
}

// owned lists what the update's entries are on, under the names that teams own. A prefix brings a name of each team that it reaches into.
func owned(owners access.Owners, update acl.Update) (refs []change.Ref) {
	for _, on := range acl.ResourcesOf(update.Entries()) {
		refs = append(refs, access.OwnedAs(on))
		refs = append(refs, owners.Under(on)...)
	}
	return refs
}

// outside lists those of them that are not of the principal's team. What no team owns is not outside for a principal that has none.
func outside(owners access.Owners, update acl.Update) []change.Ref {
	team := owners.Of(change.PrincipalRef(update.Entries()[0].Principal))
	return slices.DeleteFunc(owned(owners, update), func(ref change.Ref) bool { return owners.Of(ref) == team })
}

// bearsOn gives the principal's team a say only where it can lose something.
func bearsOn(s *resource.State, action change.Action) []change.Ref {
	refs := owned(s.ACLs.Owners, *action.ACLs)
	if isSweeping(*action.ACLs) || action.Kind == change.DeleteACL {
		refs = append(refs, change.TopicRef(access.WholeCluster))
	}
	if len(closing(*action.ACLs)) > 0 && s.ACLs.Owners.Of(action.Ref()) != nil {
		refs = append(refs, action.Ref())
	}
	return refs
}

func consults(s *resource.State, action change.Action) []change.Ref {
	return outside(s.ACLs.Owners, *action.ACLs)
}
