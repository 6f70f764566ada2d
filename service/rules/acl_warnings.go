package rules

import (
	"fmt"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/text/words"
)

const (
	grantDenied        = "grant-denied"
	grantWithoutTopic  = "grant-without-topic"
	grantBroken        = "grant-broken"
	prefixCoversOthers = "prefix-covers-others"
	accessRemains      = "access-remains"
	nothingToRemove    = "nothing-to-remove"
	principalNotUser   = "principal-not-user"
)

// aclWarningRules lists the codes for a change of access that will not do what it seems to.
var aclWarningRules = []rule{
	listedGuard(grantDenied, change.Warning, "The plan grants something that a DENY takes away.",
		"Any DENY that matches beats every ALLOW."),
	listedGuard(grantWithoutTopic, change.Warning, "The plan grants access to a topic that does not exist.",
		"Kafka takes the entry, and applies it to whichever topic gets that name."),
	listedGuard(grantBroken, change.Warning, "The plan deletes an entry that a grant needs.",
		"The grant stays recorded, and asking for it again brings the entry back."),
	listedGuard(prefixCoversOthers, change.Warning, "The plan gives a Streams application a prefix under which ordinary topics lie.",
		"The application may then read, write and delete those too."),
	listedGuard(accessRemains, change.Warning, "The principal keeps access that the plan is meant to take.",
		"Another grant or a foreign entry gives it too, or the principal is a super user."),
	listedGuard(nothingToRemove, change.Warning, "The request revokes a grant or deletes an entry that is not there.",
		"That is no error, so that a request can be repeated. But a slip in one field would leave the access in place."),
	listedGuard(principalNotUser, change.Warning, "The plan creates an entry for a principal whose type is not User.",
		"Kafka's own logins all have the type User. Any other takes a plugin on the brokers, and is more often a slip."),
}

func warning(message, remedy string) verdict {
	return verdict{severity: change.Warning, message: message, remedy: remedy}
}

// GrantDenied is for an entry of a grant that has no effect.
func GrantDenied(entry acl.Entry) change.Finding {
	return warning(
		fmt.Sprintf("a DENY still keeps %s from the operation %s on %s.", entry.Principal, entry.Operation, entry.Resource),
		"Find it in the list of ACLs, and have an admin remove it with delete_acl.",
	).on(grantDenied, entry.Resource)
}

// GrantWithoutTopic is for a grant on a topic that neither exists nor is created with it.
func GrantWithoutTopic(topic string) change.Finding {
	return warning("there is no topic "+topic+" yet.", "Check the name, or create the topic in the same change.").finding(grantWithoutTopic, topic)
}

// GrantNeedsEntry is for the deletion of an entry that a grant needs.
func GrantNeedsEntry(entry acl.Entry) change.Finding {
	return warning(fmt.Sprintf(`a grant needs the entry "%s".`, entry), "Revoke the grant as well.").on(grantBroken, entry.Resource)
}

// PrefixCoversOthers counts the topics, since the reader may not see them.
func PrefixCoversOthers(prefix acl.Resource, topics int) change.Finding {
	return warning(
		fmt.Sprintf("the application may also read, write and delete %s whose name begins with %s.", words.Count(topics, "ordinary topic"), prefix.Name),
		"Choose an application.id that begins no other topic's name, unless those are its own.",
	).on(prefixCoversOthers, prefix)
}

// AccessRemains is for an entry whose principal can go on without it, or that stays.
func AccessRemains(entry acl.Entry) change.Finding {
	return warning(
		fmt.Sprintf("afterwards %s still has the operation %s on %s.", entry.Principal, entry.Operation, entry.Resource),
		"Look at its other grants and entries. Only an admin's delete_acl removes an entry that no grant has made.",
	).on(accessRemains, entry.Resource)
}

// NoSuchGrant is for a revoke that has nothing to do.
func NoSuchGrant(grant acl.Grant) change.Finding {
	finding := warning(
		fmt.Sprintf("no grant to %s as %s is recorded, so no entry is removed.", grant.Principal, grant),
		"A revoke names its grant with the same fields. Only an admin's delete_acl removes an entry that no grant has made.",
	).finding(nothingToRemove, "")
	finding.Resource = new(change.PrincipalRef(grant.Principal))
	return finding
}

// NoSuchEntry is for a delete_acl that has nothing to do.
func NoSuchEntry(entry acl.Entry) change.Finding {
	return warning(
		fmt.Sprintf(`there is no entry "%s".`, entry),
		"All seven fields must match; copy them from the list of ACLs.",
	).on(nothingToRemove, entry.Resource)
}

// PrincipalNotUser is for a new entry that no client may ever match.
func PrincipalNotUser(principal string) change.Finding {
	finding := warning(
		fmt.Sprintf("%s matches no client, unless a plugin on the brokers gives principals that type.", principal),
		"Check the type. Kafka's own logins are all written like User:billing.",
	).finding(principalNotUser, "")
	finding.Resource = new(change.PrincipalRef(principal))
	return finding
}
