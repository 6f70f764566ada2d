package service

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/problem"
)

// HeldGrant is a grant as one subject or group has it.
type HeldGrant struct {
	Holder string // a subject, or "group:NAME"
	Grant  access.Grant
	Token  *Token // set if a minted token carries it
}

// Grants lists who may do what: the config's grants by holder, and then the minted tokens', oldest first.
// configured is what the gate resolves callers against. It spans every cluster, so it takes an admin of all.
func (s *Service) Grants(ctx context.Context, caller access.Caller, configured []access.Grant) ([]HeldGrant, error) {
	if !caller.RunsTheService() {
		return nil, problem.Forbidden.New("grants are shown to admins of every cluster and topic, which %s is not; your own are at /api/v1/me", caller.Subject)
	}
	var held []HeldGrant
	for _, grant := range configured {
		for _, holder := range grant.To {
			held = append(held, HeldGrant{Holder: holder, Grant: grant})
		}
	}
	slices.SortStableFunc(held, func(a, b HeldGrant) int { return strings.Compare(a.Holder, b.Holder) })
	tokens, err := s.store.Tokens(ctx, nil, "", math.MaxInt32)
	for _, token := range slices.Backward(tokens) {
		for _, grant := range token.Grants {
			held = append(held, HeldGrant{Holder: token.Subject, Grant: grant, Token: &token})
		}
	}
	return held, err
}
