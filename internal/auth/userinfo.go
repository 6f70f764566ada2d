package auth

import (
	"context"
	"crypto/sha256"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/topicgate/topicgate/internal/core/access"
)

const (
	userinfoLife = time.Minute
	mostUserinfo = 10_000
)

// userinfo asks Backstage what its users belong to.
type userinfo struct {
	client  *http.Client
	address string

	mu      sync.Mutex
	since   time.Time
	answers map[[sha256.Size]byte][]string // by token; all are forgotten together
}

// ownership returns the references that a checked token's user belongs to. It fails rather than say "none".
func (u *userinfo) ownership(ctx context.Context, token signed) ([]string, error) {
	var own struct {
		Owned []string `json:"ent"`
	}
	if err := token.read(&own); err != nil || own.Owned != nil {
		return own.Owned, err
	}
	key := sha256.Sum256([]byte(token.raw))
	if owned, known := u.recall(key); known {
		return owned, nil
	}
	var answer struct {
		Claims struct {
			Subject string   `json:"sub"`
			Owned   []string `json:"ent"`
		} `json:"claims"`
	}
	err := getJSON(ctx, u.client, u.address, token.raw, &answer)
	if refusal, ok := errors.AsType[statusError](err); ok && refusal.status == http.StatusUnauthorized {
		return nil, refuse("Backstage no longer takes it")
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		return nil, unavailable("Backstage", err)
	case access.Fold(answer.Claims.Subject) != access.Fold(token.claims.Subject):
		return nil, unavailable("Backstage", errors.New(u.address+" did not describe the token's user"))
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	u.answers[key] = answer.Claims.Owned
	return answer.Claims.Owned, nil
}

func (u *userinfo) recall(key [sha256.Size]byte) ([]string, bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if time.Since(u.since) > userinfoLife || len(u.answers) >= mostUserinfo {
		u.since, u.answers = time.Now(), map[[sha256.Size]byte][]string{}
	}
	owned, known := u.answers[key]
	return owned, known
}
