package acls

import (
	"slices"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/change"
)

// accessPrefix, a type of resource and a name make the field of a diff that shows effective access.
const accessPrefix = "access."

// diffOf shows effective access before and after, on each resource of the update, and then the entries that it writes.
// The values for anyone but the update's own principal begin with that one's name.
func diffOf(settings acl.Settings, entries *acl.Set, update acl.Update) (diff []change.Diff) {
	own := update.Entries()[0].Client()
	for _, on := range acl.ResourcesOf(update.Entries()) {
		name := accessPrefix + string(on.Type) + "." + on.Glob()
		before, after := entries.Covering(on), entries.CoveringAfter(update, on)
		show := func(label string, client acl.Client) change.Diff {
			return change.Diff{
				Field:  name,
				Before: new(label + accessInWords(settings, client, on.Type, before)),
				After:  new(label + accessInWords(settings, client, on.Type, after)),
			}
		}
		diff = append(diff, show("", own))
		for _, other := range othersAffected(own, before, after) {
			if row := show(other+": ", acl.Client{Principal: other, Host: own.Host}); *row.Before != *row.After {
				diff = append(diff, row)
			}
		}
	}
	for _, entry := range update.Create {
		diff = append(diff, change.EntryDiff(entry, true))
	}
	for _, entry := range update.Delete {
		diff = append(diff, change.EntryDiff(entry, false))
	}
	return diff
}

// othersAffected lists the principals whose access can change with the client's: through User:*, or through a first or a last entry.
func othersAffected(client acl.Client, before, after []acl.Entry) []string {
	switch {
	case client.Principal == acl.Everyone:
		return slices.DeleteFunc(principalsOf(before), func(principal string) bool { return principal == acl.Everyone })
	case len(before) == 0 || len(after) == 0:
		return []string{acl.Everyone}
	}
	return nil
}

func accessInWords(settings acl.Settings, client acl.Client, kind acl.ResourceType, covering []acl.Entry) string {
	switch operations, known := settings.Allowed(client, kind, covering); {
	case !known:
		return "unknown: everything or nothing, by the brokers' default"
	case len(operations) == 0:
		return "none"
	default:
		return acl.Join(operations)
	}
}
