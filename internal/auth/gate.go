package auth

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/topicgate/topicgate/internal/access"
	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/problem"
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
	caller := access.Resolve(g.settings.People.Name(who), g.settings.Grants)
	if credentials.OnBehalfOf == "" {
		return caller, nil
	}
	if !caller.IsService() || !caller.Holds(access.Delegate) {
		return access.Caller{}, problem.Forbidden.New("On-Behalf-Of takes a service: subject with the delegate role, which %s is not; leave the header out", caller.Subject)
	}
	person := g.settings.People.Name(access.Identity{Subject: credentials.OnBehalfOf, Groups: credentials.OnBehalfOfGroups})
	if !IsName(person.Subject) || person.IsService() || slices.ContainsFunc(person.Groups, func(group string) bool { return !IsName(group) }) {
		return access.Caller{}, problem.BadRequest.New("On-Behalf-Of must name a person, and it and its groups must be plain text; send a subject such as alice")
	}
	for _, token := range g.settings.Tokens {
		if person.Is(token.Subject) {
			person.Groups = append(person.Groups, token.Groups...)
		}
	}
	person.Groups = slices.Compact(slices.Sorted(slices.Values(person.Groups)))
	return caller.OnBehalfOf(access.Resolve(person, g.settings.Grants)), nil
}

func (g *Gate) identify(ctx context.Context, bearer string) (access.Identity, error) {
	for _, source := range g.sources {
		if who, err := source.Authenticate(ctx, bearer); err != ErrInvalid { //nolint:errorlint // a wrapped one is that source's verdict
			return who, err
		}
	}
	return access.Identity{}, ErrInvalid
}

// IsName reports whether text from outside can stand as a subject or a group.
func IsName(text string) bool {
	return text != "" && len(text) <= longestName && utf8.ValidString(text) && text == strings.TrimSpace(text) &&
		!strings.HasPrefix(text, access.GroupPrefix) && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) })
}
