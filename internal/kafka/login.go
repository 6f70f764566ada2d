package kafka

import (
	"context"

	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/oauth"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"
)

// Login is a SASL mechanism with its credentials.
type Login struct {
	mechanism sasl.Mechanism
	advice    string // what to check when the broker refuses them
	refused   func()
}

func withPassword(mechanism sasl.Mechanism) *Login {
	return &Login{mechanism: mechanism, advice: "check sasl.username and sasl.password", refused: func() {}}
}

// Plain logs in with SASL PLAIN.
func Plain(username, password string) *Login {
	return withPassword(plain.Auth{User: username, Pass: password}.AsMechanism())
}

// ScramSHA256 logs in with SCRAM-SHA-256. Like Kafka, and unlike RFC 5802, it does not normalise the password.
func ScramSHA256(username, password string) *Login {
	return withPassword(scram.Auth{User: username, Pass: password}.AsSha256Mechanism())
}

// ScramSHA512 is ScramSHA256 with SHA-512.
func ScramSHA512(username, password string) *Login {
	return withPassword(scram.Auth{User: username, Pass: password}.AsSha512Mechanism())
}

// Tokens gives bearer tokens. Its methods are called side by side.
type Tokens interface {
	// Token returns a token with a good part of its life left. Its error holds no secret.
	Token(ctx context.Context) (string, error)
	// Refused says that a broker did not accept the last token.
	Refused()
	// Advice says what to check in that case.
	Advice() string
}

// Bearer logs in with OAUTHBEARER.
func Bearer(tokens Tokens, extensions map[string]string) *Login {
	return &Login{advice: tokens.Advice(), refused: tokens.Refused, mechanism: oauth.Oauth(func(ctx context.Context) (oauth.Auth, error) {
		token, err := tokens.Token(ctx)
		return oauth.Auth{Token: token, Extensions: extensions}, err
	})}
}
