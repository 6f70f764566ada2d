package auth

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/json"
	"github.com/go-jose/go-jose/v4/jwt"

	"github.com/topicgate/topicgate/internal/core/problem"
)

// clockSkew is how far ahead of ours a provider's clock may run. An expiry gets no such grace.
const clockSkew = time.Minute

// algorithms has none that a public key, or no key, could sign with.
var algorithms = []jose.SignatureAlgorithm{
	jose.RS256, jose.RS384, jose.RS512, jose.PS256, jose.PS384, jose.PS512, jose.ES256, jose.ES384, jose.ES512, jose.EdDSA,
}

// signed is a JWT as it was sent. Nothing in it is to be believed until check has passed.
type signed struct {
	raw    string
	jws    *jose.JSONWebSignature
	header jose.Header
	claims jwt.Claims
}

// parseSigned returns ErrInvalid itself for what is no JWT.
func parseSigned(raw string) (signed, error) {
	jws, err := jose.ParseSignedCompact(raw, algorithms)
	if _, ok := errors.AsType[*jose.ErrUnexpectedSignatureAlgorithm](err); ok {
		return signed{}, refuse("it is unsigned, or not signed with an RSA, ECDSA or EdDSA key")
	} else if err != nil {
		return signed{}, ErrInvalid
	}
	token := signed{raw: raw, jws: jws, header: jws.Signatures[0].Header}
	return token, token.read(&token.claims)
}

// read decodes the claims. Their names are matched in exact case, and none may come twice.
func (t signed) read(into any) error {
	if json.Unmarshal(t.jws.UnsafePayloadWithoutVerification(), into) != nil {
		return refuse("its claims cannot be read")
	}
	return nil
}

func (t signed) kind() string {
	kind, _ := t.header.ExtraHeaders[jose.HeaderType].(string)
	return strings.TrimPrefix(strings.ToLower(kind), "application/")
}

// check holds the token to its times and its signature, and to an issuer and an audience unless they are empty.
// The signature comes last, since it may cost a fetch.
func (t signed) check(ctx context.Context, keys *keySet, issuer, audience string) error {
	switch now := time.Now(); {
	case issuer != "" && t.claims.Issuer != issuer:
		return refuse("its issuer, %s, is not one that this service trusts", problem.Quote(t.claims.Issuer))
	case audience != "" && !t.claims.Audience.Contains(audience):
		return refuse("it is meant for %s, not for %q", problem.Quote(strings.Join(t.claims.Audience, " ")), audience)
	case t.claims.Expiry == nil:
		return refuse("it has no expiry")
	case !now.Before(t.claims.Expiry.Time()):
		return refuse("it expired at %s", t.claims.Expiry.Time().UTC().Format(time.RFC3339))
	case t.claims.NotBefore != nil && now.Add(clockSkew).Before(t.claims.NotBefore.Time()):
		return refuse("its time has not come, or a clock is wrong")
	}
	return keys.verify(ctx, t)
}

// refuse is a source's verdict on a token of its kind.
func refuse(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrInvalid, fmt.Sprintf(format, args...))
}
