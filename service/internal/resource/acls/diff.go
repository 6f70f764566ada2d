package acls

import (
	"slices"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/change"
)

// accessPrefix, a type of resource and a name make the field of a diff that shows effective access.
const accessPrefix = "access."

// maxRowsUnderDeny bounds what a plan shows of a DENY, which can reach every entry of the cluster.
const maxRowsUnderDeny = 50

// diffOf shows effective access before and after, on each resource of the update, and then the entries that it writes.
func diffOf(settings acl.Settings, entries *acl.Set, update acl.Update) (diff []change.Diff) {
	own := update.Entries()[0].Client()
	for _, on := range acl.ResourcesOf(update.Entries()) {
		view := accessOn(on, settings, entries, update)
		diff = append(diff, view.row(own))
		for _, other := range othersAffected(own, view.before, view.after) {
			if row := view.row(acl.Client{Principal: other, Host: own.Host}); differs(row) {
				diff = append(diff, row)
			}
		}
	}
	for _, deny := range only(update.Entries(), acl.Deny) {
		diff = append(diff, rowsUnder(deny, settings, entries, update)...)
	}
	for _, entry := range update.Create {
		diff = append(diff, change.EntryDiff(entry, true))
	}
	for _, entry := range update.Delete {
		diff = append(diff, change.EntryDiff(entry, false))
	}
	return diff
}

// rowsUnder shows what a DENY takes from, or gives back to, entries on narrower names or for single hosts.
// Its own row would say "none -> none" of those.
func rowsUnder(deny acl.Entry, settings acl.Settings, entries *acl.Set, update acl.Update) (rows []change.Diff) {
	wide := accessOn(deny.Resource, settings, entries, update)
	for _, on := range append([]acl.Resource{deny.Resource}, entries.Within(deny.Resource)...) {
		view := accessOn(on, settings, entries, update)
		for _, client := range clientsAmong(deny.Client(), view.before) {
			row := view.row(client)
			isShown := *row.Before == *wide.row(client).Before && (on != deny.Resource || client.Host == deny.Host)
			switch {
			case isShown || !differs(row):
			case len(rows) == maxRowsUnderDeny:
				return append(rows, change.Diff{Field: wide.field(), After: new("and more, which is not shown")})
			default:
				rows = append(rows, row)
			}
		}
	}
	return rows
}

// accessView is the entries that cover a resource on either side of an update.
type accessView struct {
	on            acl.Resource
	settings      acl.Settings
	own           acl.Client // the update's
	before, after []acl.Entry
}

func accessOn(on acl.Resource, settings acl.Settings, entries *acl.Set, update acl.Update) accessView {
	return accessView{
		on:       on,
		settings: settings,
		own:      update.Entries()[0].Client(),
		before:   entries.Covering(on),
		after:    entries.CoveringAfter(update, on),
	}
}

func (v accessView) field() string {
	shown := v.on
	shown.Name = acl.Legible(shown.Name)
	return accessPrefix + string(shown.Type) + "." + shown.Glob()
}

// row shows one client's access. The values for any client but the update's own begin with that one's name.
func (v accessView) row(client acl.Client) change.Diff {
	var label string
	switch {
	case client.Host != v.own.Host:
		label = acl.Legible(client.Principal) + " from " + acl.Legible(client.Host) + ": "
	case client != v.own:
		label = acl.Legible(client.Principal) + ": "
	}
	return change.Diff{
		Field:  v.field(),
		Before: new(label + accessInWords(v.settings, client, v.on.Type, v.before)),
		After:  new(label + accessInWords(v.settings, client, v.on.Type, v.after)),
	}
}

func differs(row change.Diff) bool { return *row.Before != *row.After }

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
