package access

import (
	"slices"
	"strings"
)

// Identity is who a credential stands for.
type Identity struct {
	Subject string
	Groups  []string
	// Aliases is the person's other names.
	Aliases []string
	// Listed says that the config gives the person's names, which then match in any case.
	Listed bool
	// Via is the portal or plugin that acts for the subject.
	Via string
	// Secondhand says that the credential is not the person's own, or is one that many share.
	Secondhand bool
	// Configured says that the credential, and so its groups, are in the config file.
	Configured bool
	// Minted is set for a token that the service made.
	Minted *Minted
}

// Minted is what bounds a minted token.
type Minted struct {
	ID     string
	By     Identity
	Grants []Grant // asked for at minting; may be none
}

// Caller is an identity with its rights.
type Caller struct {
	Identity
	Grants []Grant
	// Within holds others' grants: the caller has a right only if each of them gives it too.
	Within [][]Grant
	// delegation is where a portal may act for the caller, if one does.
	delegation *Caller
}

// Resolve picks the grants that name the identity or one of its groups. A minted token never has more
// than its minter has now.
func Resolve(who Identity, grants []Grant) Caller {
	caller := Caller{Identity: who}
	for _, grant := range grants {
		if slices.ContainsFunc(grant.To, who.isNamed) {
			caller.Grants = append(caller.Grants, grant)
		}
	}
	if minted := who.Minted; minted != nil {
		caller.Within = [][]Grant{Resolve(minted.By, grants).Grants}
		if who.Subject != minted.By.Subject {
			caller.Grants = append(caller.Grants, minted.Grants...)
		}
		if len(minted.Grants) > 0 {
			caller.Within = append(caller.Within, minted.Grants)
		}
	}
	return caller
}

// OnBehalfOf returns the person as a portal's call makes them: with the rights that both have, where the portal is a delegate.
func (c Caller) OnBehalfOf(person Caller) Caller {
	person.Via, person.Secondhand, person.Minted = c.Subject, true, c.Minted
	person.Within, person.delegation = append(slices.Clone(c.Within), c.Grants), &c
	return person
}

func (who Identity) isNamed(name string) bool {
	if group, ok := strings.CutPrefix(name, GroupPrefix); ok {
		return slices.Contains(who.Groups, group) || slices.Contains(who.Groups, strings.TrimPrefix(group, DefaultNamespace))
	}
	return name == who.Subject || slices.Contains(who.Aliases, name) || who.Listed && who.Is(name)
}

// Is reports whether the subject is this identity's, under any of its names. Unlike a grant to a name that is not listed, it ignores case,
// so that Alice cannot approve what alice asked for.
func (who Identity) Is(subject string) bool {
	return slices.Contains(who.Names(), Fold(subject))
}

// Names returns all the identity's names, folded.
func (who Identity) Names() []string {
	names := []string{Fold(who.Subject)}
	for _, alias := range who.Aliases {
		names = append(names, Fold(alias))
	}
	return names
}

// IsService reports whether the subject is a program.
func (who Identity) IsService() bool { return isService(who.Subject) }

func isService(subject string) bool { return strings.HasPrefix(Fold(subject), ServicePrefix) }

// IsFirsthand reports whether the credential is the subject's own, which minting and managing tokens take.
func (who Identity) IsFirsthand() bool { return !who.Secondhand && who.Minted == nil }

// IsPerson reports whether this is a person with their own credential, which approving takes.
func (who Identity) IsPerson() bool { return !who.IsService() && who.IsFirsthand() }

// Minter names who minted the credential, or is empty.
func (who Identity) Minter() string {
	if who.Minted == nil {
		return ""
	}
	return who.Minted.By.Subject
}

// Scope returns the part of a cluster on which the caller has a role.
func (c Caller) Scope(role Role, cluster string) Scope {
	scope := Scope{views: role == Viewer}
	for _, grants := range append([][]Grant{c.Grants}, c.Within...) {
		var given layer
		for _, grant := range grants {
			if grant.Role.Includes(role) && grant.Clusters.Match(cluster) {
				given.add(grant)
			}
		}
		scope.all = append(scope.all, given)
	}
	if c.delegation != nil {
		delegated := c.delegation.Scope(Delegate, cluster)
		scope.all = append(scope.all, delegated.all...)
	}
	return scope
}

// AsMinter returns whoever minted the caller's token, which must be a minted one, with their present grants.
func (c Caller) AsMinter() Caller { return Caller{Identity: c.Minted.By, Grants: c.Within[0]} }

// WithoutTeams returns the caller with only what auth.grants gives them, and their minter.
func (c Caller) WithoutTeams() Caller {
	without := func(grants []Grant) []Grant {
		return slices.DeleteFunc(slices.Clone(grants), func(grant Grant) bool { return grant.Team != nil })
	}
	c.Grants = without(c.Grants)
	c.Within = slices.Clone(c.Within)
	for i, grants := range c.Within {
		c.Within[i] = without(grants)
	}
	return c
}

// IsInsider reports whether the caller's requests are the team's own. Any admin can mint a token under the name
// of a team's pipeline, so a minted token goes by its minter. A portal's call goes by its person.
func (c Caller) IsInsider(team, cluster string) bool {
	if c.Minted != nil && c.delegation == nil {
		c = c.AsMinter()
	}
	return slices.ContainsFunc(c.Grants, func(grant Grant) bool {
		return grant.Team != nil && grant.Team.Name == team && grant.Clusters.Match(cluster)
	})
}

// Holds reports whether the caller has the role anywhere.
func (c Caller) Holds(role Role) bool {
	return !slices.ContainsFunc(append([][]Grant{c.Grants}, c.Within...), func(grants []Grant) bool {
		return !slices.ContainsFunc(grants, func(g Grant) bool { return g.Role.Includes(role) })
	})
}

// CanApprove reports whether this credential may approve anything at all.
func (c Caller) CanApprove() bool { return c.IsPerson() && c.Holds(Approver) }

// RunsTheService reports whether the caller is an admin of every cluster and topic, as what belongs to no cluster takes.
func (c Caller) RunsTheService() bool { return c.Scope(Admin, WholeCluster).Everything() }
