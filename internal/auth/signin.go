package auth

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/store"
)

// SignIns keeps people signed in to the console. A sign-in is known by a secret that only its browser has.
//
// One that was made with a token holds that token, and puts it through the gate for every page. So it has the token's rights
// and no more, and ends with it. One that was made through a provider holds whom the provider named.
type SignIns struct {
	gate     *Gate
	store    *store.Store
	lifetime time.Duration
	clients  []*oidcClient
}

// credential is what a sign-in stands on: a token, or else a provider's word.
type credential struct {
	Token string `json:"token,omitempty"`

	Client  string   `json:"client,omitempty"` // the oidcClient's key
	Subject string   `json:"subject,omitempty"`
	Groups  []string `json:"groups,omitempty"`
}

// NewSignIns calls no provider, so one that is down stops nothing else.
func NewSignIns(gate *Gate, db *store.Store, lifetime time.Duration) *SignIns {
	s := &SignIns{gate: gate, store: db, lifetime: lifetime}
	for _, source := range gate.sources {
		if oidc, ok := source.(*OIDC); ok {
			s.clients = clientsOf(oidc)
		}
	}
	return s
}

// Lifetime is how long a sign-in lasts at most.
func (s *SignIns) Lifetime() time.Duration { return s.lifetime }

// WithToken signs in whoever the token stands for, and returns the sign-in's secret.
func (s *SignIns) WithToken(ctx context.Context, token string) (secret string, _ error) {
	if _, err := s.gate.identify(ctx, token); errors.Is(err, ErrInvalid) {
		return "", problem.Unauthenticated.New("%s; check that all of it was pasted, or get a new one from an admin", err)
	} else if err != nil {
		return "", err
	}
	return s.keep(ctx, forBrowser, credential{Token: token})
}

// NewLink returns a code that signs the token's holder in once. The token cannot be had from the code.
func (s *SignIns) NewLink(ctx context.Context, token string) (code string, _ error) {
	return s.keep(ctx, forLink, credential{Token: token})
}

// WithLink uses up a link's code, and returns the secret of a sign-in.
func (s *SignIns) WithLink(ctx context.Context, code string) (secret string, _ error) {
	held, found, err := s.remove(ctx, forLink.box(code))
	if err != nil {
		return "", err
	}
	if !found {
		return "", problem.Unauthenticated.New("this link has been used or has expired; paste a token, or start the service again for a new link")
	}
	return s.WithToken(ctx, held.Token)
}

// Caller returns who is signed in, with the rights that the config gives them now. A provider's groups are those of the sign-in.
// Its problem is Unauthenticated if the sign-in has ended.
func (s *SignIns) Caller(ctx context.Context, secret string) (access.Caller, error) {
	box := forBrowser.box(secret)
	sealed, found, err := s.store.SignIn(ctx, box.hash)
	if err != nil {
		return access.Caller{}, err
	}
	held, opened := box.open(sealed)
	switch {
	case !found || !opened:
	case held.Token != "":
		return s.gate.Admit(ctx, Credentials{Bearer: held.Token})
	case s.client(held.Client) != nil:
		who := s.gate.settings.People.Name(access.Identity{Subject: held.Subject, Groups: held.Groups})
		return access.Resolve(who, s.gate.settings.Grants), nil
	}
	return access.Caller{}, problem.Unauthenticated.New("the sign-in has ended; sign in again")
}

// End signs out. A secret that stands for nobody is no error.
func (s *SignIns) End(ctx context.Context, secret string) error {
	_, _, err := s.remove(ctx, forBrowser.box(secret))
	return err
}

func (s *SignIns) keep(ctx context.Context, use secretUse, held credential) (secret string, _ error) {
	secret = rand.Text()
	box := use.box(secret)
	err := s.store.Transact(ctx, func(tx *store.Tx) error { return tx.InsertSignIn(ctx, box.hash, box.seal(held), s.lifetime) })
	return secret, err
}

// remove reads first, so that a made-up secret takes none of the connections that changes are written on.
func (s *SignIns) remove(ctx context.Context, box secretBox) (_ credential, found bool, err error) {
	if _, found, err = s.store.SignIn(ctx, box.hash); err != nil || !found {
		return credential{}, false, err
	}
	var sealed []byte
	err = s.store.Transact(ctx, func(tx *store.Tx) (err error) {
		sealed, _, err = tx.DeleteSignIn(ctx, box.hash)
		return err
	})
	held, found := box.open(sealed)
	return held, found, err
}
