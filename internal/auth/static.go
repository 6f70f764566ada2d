// Package auth finds out who a bearer token stands for.
package auth

import (
	"context"
	"crypto/sha256"
	"errors"
	"slices"

	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/core/access"
)

// ErrInvalid means that a token stands for nobody.
var ErrInvalid = errors.New("the token is not valid")

// Static knows the tokens of the config file.
type Static struct {
	byHash map[[sha256.Size]byte]access.Identity
}

// NewStatic returns an authenticator for a fixed set of tokens.
func NewStatic(tokens []config.Token) *Static {
	static := &Static{byHash: make(map[[sha256.Size]byte]access.Identity, len(tokens))}
	for _, token := range tokens {
		static.byHash[token.SHA256] = access.Identity{Subject: token.Subject, Groups: slices.Clone(token.Groups), Configured: true}
	}
	return static
}

// Authenticate returns the identity of a token, or ErrInvalid. Only hashes are compared,
// so the time that it takes says nothing of how near a guess was.
func (s *Static) Authenticate(_ context.Context, bearer string) (access.Identity, error) {
	who, ok := s.byHash[sha256.Sum256([]byte(bearer))]
	if !ok || bearer == "" {
		return access.Identity{}, ErrInvalid
	}
	who.Groups = slices.Clone(who.Groups)
	return who, nil
}
