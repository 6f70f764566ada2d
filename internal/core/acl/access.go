package acl

import (
	"cmp"
	"errors"
	"slices"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// Basis says why a client may do what it may.
type Basis string

// The bases.
const (
	ByEntries      Basis = "entries"
	BySuperUser    Basis = "super_user"
	ByDefault      Basis = "default" // no entry covers the resource, which leaves it open
	ByNoAuthorizer Basis = "no_authorizer"
)

// ErrDefaultUndeclared says that an answer rests on a setting that Kafka does not reveal.
var ErrDefaultUndeclared = errors.New("no ACL covers it, and Kafka does not reveal whether that opens it to everyone; " +
	"declare acls.allow_everyone_if_no_acl_found in the cluster's config")

// Access is what one client may do on one resource.
type Access struct {
	Client
	Operations []Operation
	Basis      Basis
	Entries    []Entry // those that are about the client, whether they allow or deny
}

// Can reports whether the client may do any of the operations.
func (a Access) Can(operations ...Operation) bool {
	return slices.ContainsFunc(operations, func(operation Operation) bool { return slices.Contains(a.Operations, operation) })
}

// Reading is what a read of a cluster's entries has given, with what is declared of its authorizer.
type Reading struct {
	Settings Settings
	Set      *Set  // nil if they were not read
	Err      error // why not
}

// Unenforced reports whether the cluster is known to have no authorizer.
func (r Reading) Unenforced() bool { return errors.Is(r.Err, ErrNoAuthorizer) }

// Unknown reports whether the cluster may have entries that were not read.
func (r Reading) Unknown() bool { return r.Set == nil && !r.Unenforced() }

// Who lists the clients that the entries or the settings say something about, by principal and host.
// For any client, the first of these that is listed holds: its principal with its host, its principal with Any,
// Everyone with its host, Everyone with Any. With none of them it may do nothing.
//
// With an error, the list has only the super users, and other clients may have access too.
func (r Reading) Who(resource Resource) ([]Access, error) {
	all := func(principal string, basis Basis) Access {
		return Access{Client: Client{principal, Any}, Operations: slices.Clone(operationsOn[resource.Type]), Basis: basis}
	}
	if r.Unenforced() {
		return []Access{all(Everyone, ByNoAuthorizer)}, nil
	}
	var list []Access
	for _, principal := range slices.Compact(slices.Sorted(slices.Values(r.Settings.SuperUsers))) {
		list = append(list, all(principal, BySuperUser))
	}
	if r.Set == nil {
		return list, cmp.Or(r.Err, errors.New("the ACLs have yet to be read"))
	}
	switch covering := r.Set.Covering(resource); {
	case len(covering) > 0:
		list = append(list, r.Settings.named(resource.Type, covering)...)
	case r.Settings.AllowEveryone == nil:
		return list, ErrDefaultUndeclared
	case *r.Settings.AllowEveryone:
		list = append(list, all(Everyone, ByDefault))
	}
	slices.SortFunc(list, func(a, b Access) int {
		return cmp.Or(cmp.Compare(a.Principal, b.Principal), cmp.Compare(a.Host, b.Host))
	})
	return list, nil
}

// named works out the access of each principal in the entries, from each host that makes a difference to it.
func (s Settings) named(kind ResourceType, covering []Entry) (list []Access) {
	byPrincipal := map[string][]Entry{}
	for _, entry := range covering {
		byPrincipal[entry.Principal] = append(byPrincipal[entry.Principal], entry)
	}
	for principal, own := range byPrincipal {
		if s.IsSuper(principal) {
			continue
		}
		entries := own
		if principal != Everyone {
			entries = slices.Concat(own, byPrincipal[Everyone])
		}
		for _, host := range hostsIn(entries) {
			client := Client{principal, host}
			if !slices.ContainsFunc(own, func(e Entry) bool { return e.Matches(client) }) {
				continue // from there it is like everyone
			}
			matching := slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return !e.Matches(client) })
			operations, _ := s.Allowed(client, kind, matching)
			list = append(list, Access{Client: client, Operations: operations, Basis: ByEntries, Entries: matching})
		}
	}
	return list
}

func hostsIn(entries []Entry) (hosts []string) {
	for _, entry := range entries {
		hosts = append(hosts, entry.Host)
	}
	slices.Sort(hosts)
	return slices.Compact(hosts)
}

// Users keeps of a topic's access the clients that can read, write or delete it, with only those operations.
// Those that can write come first, since a producer leaves no other trace.
func Users(list []Access) []cluster.PrincipalUse {
	var writers, others []cluster.PrincipalUse
	for _, access := range list {
		user := cluster.PrincipalUse{Principal: access.Principal, Host: access.Host}
		for _, operation := range []Operation{Read, Write, Delete} {
			if access.Can(operation) {
				user.Operations = append(user.Operations, string(operation))
			}
		}
		switch {
		case access.Can(Write):
			writers = append(writers, user)
		case len(user.Operations) > 0:
			others = append(others, user)
		}
	}
	return append(writers, others...)
}
