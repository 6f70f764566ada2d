package service

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/oklog/ulid/v2"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/store"
)

// Token is a minted token, less its secret.
type Token = store.Token

// TokenRequest asks for a token.
type TokenRequest struct {
	Name     string
	Subject  string // empty: the caller
	Grants   []access.Grant
	Lifetime time.Duration
}

// Mint makes a token, and returns its secret this once.
func (s *Service) Mint(ctx context.Context, caller access.Caller, r TokenRequest) (token Token, secret string, err error) {
	subject := access.Identity{Subject: cmp.Or(r.Subject, caller.Subject)}
	switch own := caller.Is(subject.Subject); {
	case !caller.IsFirsthand():
		return token, "", problem.Forbidden.New("minting takes your own credential: not a minted token, a guest's, a Backstage plugin's or a call on your behalf; sign in and ask again")
	case own && !caller.Holds(access.Viewer):
		return token, "", problem.Forbidden.New("%s has no grant, so a token would be of no use; ask an admin for one", caller.Subject)
	case own:
		subject.Subject = caller.Subject
	case !subject.IsService() || !caller.Holds(access.Admin) || !caller.IsPerson():
		return token, "", problem.Forbidden.New("a token is minted for yourself, or by an admin for a subject such as service:ci; leave subject out for your own")
	case subject.Is(change.System):
		return token, "", problem.Forbidden.New("%s is the service's own name in the history; choose another subject", change.System)
	}
	for _, grant := range r.Grants {
		if !caller.Holds(grant.Role) {
			return token, "", problem.Forbidden.New("a token has no more rights than its minter, and %s lacks the %s role; ask for less", caller.Subject, grant.Role)
		}
	}
	secret, hash := access.NewSecret()
	token = Token{
		ID: "tok_" + ulid.Make().String(), Name: r.Name, Subject: subject.Subject, Grants: r.Grants,
		MintedBy: caller.Subject, MinterGroups: caller.Groups, MinterConfigured: caller.Configured,
	}
	err = s.store.Transact(ctx, func(tx *store.Tx) error {
		token, err = tx.InsertToken(ctx, token, hash, r.Lifetime)
		tx.Record(tokenEvent(change.TokenCreated, caller, token))
		return err
	})
	return token, secret, err
}

// Tokens lists the caller's tokens, or everyone's for an admin of the whole service.
func (s *Service) Tokens(ctx context.Context, caller access.Caller, before string, limit int) (Page[Token, string], error) {
	tokens, err := s.store.Tokens(ctx, minters(caller), before, limit+1)
	return pageOf(tokens, limit, func(t Token) string { return t.ID }), err
}

// Revoke ends a token on every replica at once. Any token may end itself.
func (s *Service) Revoke(ctx context.Context, caller access.Caller, id string) (token Token, err error) {
	mintedBy := minters(caller)
	if caller.Minted != nil && caller.Minted.ID == id && !caller.Secondhand {
		mintedBy = nil
	}
	err = s.store.Transact(ctx, func(tx *store.Tx) error {
		var found bool
		if token, found, err = tx.DeleteToken(ctx, id, mintedBy); err == nil && !found {
			return problem.TokenNotFound.New("there is no such token that you may see; revoke it by its id, from the list of tokens")
		}
		tx.Record(tokenEvent(change.TokenRevoked, caller, token))
		return err
	})
	return token, err
}

// minters names whose tokens the caller manages; nil for everyone's. A credential that cannot mint manages none,
// or a token made only to read could revoke all its minter's others.
func minters(caller access.Caller) []string {
	switch {
	case caller.RunsTheService():
		return nil
	case !caller.IsFirsthand():
		return []string{}
	}
	return append([]string{caller.Subject}, caller.Aliases...)
}

func tokenEvent(kind change.EventType, caller access.Caller, t Token) change.Event {
	return change.Event{
		Type: kind, Actor: caller.Subject, Via: caller.Via, MintedBy: caller.Minter(), Origin: change.OriginChange,
		Summary: fmt.Sprintf("%s for %s, named %s, until %s", t.ID, t.Subject, problem.Quote(t.Name), t.ExpiresAt.UTC().Format(time.RFC3339)),
	}
}
