package auth

import (
	"context"
	"crypto/sha256"
	"strings"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/store"
)

// Minted knows the tokens that the service has made.
type Minted struct {
	store  *store.Store
	hashes *mintedHashes
}

// NewMinted returns the source of the tokens in a database.
func NewMinted(db *store.Store) Minted {
	return Minted{store: db, hashes: newMintedHashes(db.TokenHashes)}
}

// Authenticate returns the identity of a minted token.
func (m Minted) Authenticate(ctx context.Context, bearer string) (access.Identity, error) {
	if !strings.HasPrefix(bearer, access.MintedPrefix) {
		return access.Identity{}, ErrInvalid
	}
	token, found, err := m.find(ctx, sha256.Sum256([]byte(bearer)))
	if err != nil {
		return access.Identity{}, err
	} else if !found {
		return access.Identity{}, refuse("it has expired or was revoked")
	}
	minter := access.Identity{Subject: token.MintedBy, Groups: token.MinterGroups, Configured: token.MinterConfigured}
	return access.Identity{Subject: token.Subject, Minted: &access.Minted{ID: token.ID, By: minter, Grants: token.Grants}}, nil
}

// find reads a token from the database on every call, so that a revocation holds at once.
// Tokens that are not there share one listing, so that a flood of them costs no query for each.
func (m Minted) find(ctx context.Context, hash [sha256.Size]byte) (_ store.Token, found bool, _ error) {
	if m.hashes.lastHad(hash) {
		if token, found, err := m.store.TokenByHash(ctx, hash[:]); found || err != nil {
			return token, found, err
		}
	}
	if listed, err := m.hashes.has(ctx, hash); err != nil || !listed {
		return store.Token{}, false, err
	}
	return m.store.TokenByHash(ctx, hash[:])
}
