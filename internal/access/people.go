package access

import (
	"fmt"
	"slices"
	"strings"
)

// People knows which names are one person's. The zero value knows nobody.
type People struct {
	byName map[string][]string // by each name in lower case: all of them, the subject first
}

// Add makes the names one person's. No name can be two people's.
func (p *People) Add(subject string, aliases []string) error {
	if p.byName == nil {
		p.byName = map[string][]string{}
	}
	names := append([]string{subject}, aliases...)
	for _, name := range names {
		if other, taken := p.byName[strings.ToLower(name)]; taken && other[0] != subject {
			return fmt.Errorf("%q is a name of both %s and %s; keep it under one", name, other[0], subject)
		}
		p.byName[strings.ToLower(name)] = names
	}
	return nil
}

// Knows reports whether the name is listed.
func (p People) Knows(name string) bool { return p.byName[strings.ToLower(name)] != nil }

// Name returns the identity under its person's one subject, with their other names.
func (p People) Name(who Identity) Identity {
	if names := p.byName[strings.ToLower(who.Subject)]; names != nil {
		who.Subject, who.Aliases = names[0], slices.Clone(names[1:])
	}
	if who.Minted != nil {
		who.Minted = &Minted{By: p.Name(who.Minted.By), Grants: who.Minted.Grants}
	}
	return who
}
