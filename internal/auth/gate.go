package auth

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/problem"
)

const longestName = 320

// Source knows one kind of token. For a token that is not of its kind it returns ErrInvalid itself;
// for one that is, but is refused, an error that wraps ErrInvalid and says why.
type Source interface {
	Authenticate(ctx context.Context, bearer string) (access.Identity, error)
}

// Credentials is what a request says of who sends it.
type Credentials struct {
	Bearer string
	// OnBehalfOf and its groups are a portal's word for whom it acts.
	OnBehalfOf       string
	OnBehalfOfGroups []string
}

// Gate turns credentials into a caller with rights.
type Gate struct {
	settings config.Auth
	sources  []Source
}

// NewGate returns a gate for the config's tokens and, after them, the other sources.
func NewGate(settings config.Auth, others ...Source) *Gate {
	return &Gate{settings: settings, sources: append([]Source{NewStatic(settings.Tokens)}, others...)}
}

// Grants returns those that callers are resolved against. The result is not to be modified.
func (g *Gate) Grants() []access.Grant { return g.settings.Grants }

// Providers returns the sources for the config's Backstage and OIDC providers.
func Providers(settings config.Auth) ([]Source, error) {
	var sources []Source
	if settings.Backstage != nil {
		backstage, err := NewBackstage(*settings.Backstage)
		if err != nil {
			return nil, err
		}
		sources = append(sources, backstage)
	}
	oidc, err := NewOIDC(settings.OIDC)
	if err != nil {
		return nil, err
	}
	return append(sources, oidc), nil
}

// Admit returns the caller, or a problem.
func (g *Gate) Admit(ctx context.Context, credentials Credentials) (access.Caller, error) {
	who, err := g.identify(ctx, credentials.Bearer)
	if errors.Is(err, ErrInvalid) {
		return access.Caller{}, problem.Unauthenticated.New("%s; get a new one from your provider or an admin, or from tokens.env in the data folder of a local service", err)
	} else if err != nil {
		return access.Caller{}, err
	}
	caller := access.Resolve(who, g.settings.Grants)
	switch {
	case credentials.OnBehalfOf != "":
		return g.delegate(caller, access.Identity{Subject: credentials.OnBehalfOf, Groups: credentials.OnBehalfOfGroups})
	case len(credentials.OnBehalfOfGroups) > 0:
		return access.Caller{}, problem.BadRequest.New("On-Behalf-Of-Groups came without On-Behalf-Of; name the person, or leave both out")
	}
	return caller, nil
}

func (g *Gate) delegate(portal access.Caller, person access.Identity) (access.Caller, error) {
	if !portal.IsService() || !portal.Holds(access.Delegate) {
		return access.Caller{}, problem.Forbidden.New("On-Behalf-Of takes a service: subject with the delegate role, which %s is not; leave the header out", portal.Subject)
	}
	person = g.settings.People.Name(person)
	if !IsName(person.Subject) || person.IsService() || slices.ContainsFunc(person.Groups, func(group string) bool { return !IsName(group) }) {
		return access.Caller{}, problem.BadRequest.New(`On-Behalf-Of must name one person, and it and its groups must be plain text, without "group:"; send a subject such as alice`)
	}
	configured, _ := g.configuredGroups(person.Subject)
	person.Groups = slices.Compact(slices.Sorted(slices.Values(slices.Concat(person.Groups, configured))))
	return portal.OnBehalfOf(access.Resolve(person, g.settings.Grants)), nil
}

// identify returns the token's identity under its person's one subject.
func (g *Gate) identify(ctx context.Context, bearer string) (access.Identity, error) {
	for _, source := range g.sources {
		who, err := source.Authenticate(ctx, bearer)
		switch {
		case err == ErrInvalid: //nolint:errorlint // a wrapped one is that source's verdict
			continue
		case err != nil:
			return who, err
		case who.Minted != nil:
			return g.followMinter(g.settings.People.Name(who))
		}
		return g.settings.People.Name(who), nil
	}
	return access.Identity{}, ErrInvalid
}

// followMinter takes from a minted token what the config has taken from its minter since.
// A provider's groups cannot be asked for again, and stay as they were.
func (g *Gate) followMinter(who access.Identity) (access.Identity, error) {
	minter := &who.Minted.By
	if minter.Configured {
		groups, listed := g.configuredGroups(minter.Subject)
		if !listed {
			return access.Identity{}, refuse("its minter, %s, is no longer in auth.tokens", minter.Subject)
		}
		minter.Groups = slices.DeleteFunc(slices.Clone(minter.Groups), func(group string) bool { return !slices.Contains(groups, group) })
	}
	if who.Subject == minter.Subject {
		who.Groups = minter.Groups
	}
	return who, nil
}

// configuredGroups returns the groups of all a person's tokens in the config, and whether they have any token there.
func (g *Gate) configuredGroups(subject string) (groups []string, listed bool) {
	for _, token := range g.settings.Tokens {
		if g.settings.People.Name(access.Identity{Subject: token.Subject}).Subject == subject {
			groups, listed = append(groups, token.Groups...), true
		}
	}
	return groups, listed
}

// IsName reports whether text from outside can stand as a subject or a group.
func IsName(text string) bool {
	return text != "" && len(text) <= longestName && utf8.ValidString(text) && text == strings.TrimSpace(text) &&
		!strings.HasPrefix(text, access.GroupPrefix) && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) })
}
