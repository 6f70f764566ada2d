package auth

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/go-jose/go-jose/v4"
	"golang.org/x/sync/singleflight"
)

const (
	// keysLife bounds how long a key that its provider has withdrawn is still trusted.
	keysLife = 5 * time.Minute
	// fetchGap is the least time between two fetches, however many tokens name unknown keys.
	fetchGap = 500 * time.Millisecond
)

// keySet holds a provider's public keys. It fetches none until a token needs them, and keeps the last
// ones while the provider is away. go-oidc's own set would fetch for every bad token, and never drop a withdrawn key.
type keySet struct {
	provider string // for messages
	client   *http.Client
	locate   func(context.Context) (string, error)

	last   atomic.Pointer[fetched]
	flight singleflight.Group
}

// fetched is the outcome of a fetch. After a failure the keys are those from before.
type fetched struct {
	keys  []jose.JSONWebKey
	began time.Time
	err   error
}

func newKeySet(provider string, client *http.Client, locate func(context.Context) (string, error)) *keySet {
	set := &keySet{provider: provider, client: client, locate: locate}
	set.last.Store(&fetched{})
	return set
}

// verify returns nil if one of the provider's keys has signed the token.
func (s *keySet) verify(ctx context.Context, token signed) error {
	for arrived := time.Now(); ; {
		last := s.last.Load()
		switch {
		case arrived.Sub(last.began) < keysLife && last.signed(token):
			return nil
		case last.began.Before(arrived): // only a fetch that began after the token arrived is sure to hold its key
		case last.err != nil:
			return unavailable(s.provider, last.err)
		default:
			return refuse("no key of %s has signed it", s.provider)
		}
		select {
		case <-s.flight.DoChan("", s.renew):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (f *fetched) signed(token signed) bool {
	return slices.ContainsFunc(f.keys, func(key jose.JSONWebKey) bool {
		if token.header.KeyID != "" && key.KeyID != token.header.KeyID || key.Algorithm != "" && key.Algorithm != token.header.Algorithm {
			return false
		}
		_, err := token.jws.Verify(key)
		return err == nil
	})
}

// renew serves all who wait, so no one caller's leaving ends it.
func (s *keySet) renew() (any, error) {
	previous := s.last.Load()
	time.Sleep(time.Until(previous.began.Add(fetchGap)))
	ctx, cancel := context.WithTimeout(context.Background(), providerTimeout)
	defer cancel()
	next := &fetched{began: time.Now()}
	if next.keys, next.err = s.fetch(ctx); next.err != nil {
		next.keys = previous.keys
	}
	s.last.Store(next)
	return nil, nil
}

func (s *keySet) fetch(ctx context.Context) ([]jose.JSONWebKey, error) {
	address, err := s.locate(ctx)
	if err != nil {
		return nil, err
	}
	var document struct{ Keys []json.RawMessage }
	if err := getJSON(ctx, s.client, address, "", &document); err != nil {
		return nil, err
	}
	if document.Keys == nil {
		return nil, errors.New(address + " holds no list of keys")
	}
	var keys []jose.JSONWebKey
	for _, raw := range document.Keys {
		// One key of an unknown type must not take the others down.
		var key jose.JSONWebKey
		if json.Unmarshal(raw, &key) == nil && key.IsPublic() && key.Use != "enc" {
			keys = append(keys, key)
		}
	}
	return keys, nil
}
