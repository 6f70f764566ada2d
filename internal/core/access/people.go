package access

import (
	"fmt"
	"slices"
	"strings"
)

// DefaultNamespace is the part of a Backstage reference that a subject or a group goes without.
const DefaultNamespace = "default/"

const backstageUser = "user:" + DefaultNamespace

// guests are the users as whom Backstage signs in anybody.
var guests = []string{"user:development/guest", "user:default/guest"}

// People knows which names are one person's. The zero value knows nobody.
type People struct {
	byName map[string][]string // by each name, folded: all of them, the subject first
}

// Fold puts ASCII letters in lower case. Unicode's folding would make the Kelvin sign a k, and one name another's.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, name)
}

// Add makes the names one person's, or one service's. No name can be two people's.
func (p *People) Add(subject string, aliases []string) error {
	if p.byName == nil {
		p.byName = map[string][]string{}
	}
	names := append([]string{subject}, aliases...)
	for _, name := range names {
		if other, taken := p.byName[Fold(name)]; taken && other[0] != subject {
			return fmt.Errorf("%q is a name of both %s and %s; keep it under one", name, other[0], subject)
		}
		if isService(name) && !isService(subject) {
			return fmt.Errorf("%q is a service, and as a name of %s it could approve; remove it", name, subject)
		}
		p.byName[Fold(name)] = names
	}
	return nil
}

// Name returns the identity under its person's one subject, with their other names.
// Backstage's user:default/NAME is NAME unless it is listed, or NAME is a service's.
func (p People) Name(who Identity) Identity {
	given := Fold(who.Subject)
	who.Secondhand = who.Secondhand || slices.Contains(guests, given)
	if short, ok := strings.CutPrefix(given, backstageUser); ok && p.byName[given] == nil && short != "" && !strings.Contains(short, ":") {
		if names := p.byName[short]; names == nil || !isService(names[0]) {
			who.Subject = short
		}
	}
	names := p.byName[Fold(who.Subject)]
	who.Listed = names != nil
	if !who.Listed {
		names = []string{who.Subject}
	}
	who.Subject, who.Aliases = names[0], slices.Clone(names[1:])
	if ref := backstageUser + who.Subject; p.byName[Fold(ref)] == nil && !strings.Contains(who.Subject, ":") {
		who.Aliases = append(who.Aliases, ref)
	}
	if who.Minted != nil {
		who.Minted = &Minted{ID: who.Minted.ID, By: p.Name(who.Minted.By), Grants: who.Minted.Grants}
	}
	return who
}
