package tokens

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

// unstatedLife is assumed of a token that comes with no expires_in.
const unstatedLife = 2 * time.Minute

// Client is an OAuth client that uses the client credentials grant.
type Client struct {
	TokenURL, ID, Secret string
	Scopes               []string
	Audience             string // sent as a parameter, if set
	TLS                  *tls.Config
}

// ForClient returns the tokens of an OAuth client. It contacts nothing yet.
func ForClient(client Client) *Cache {
	grant := &clientcredentials.Config{TokenURL: client.TokenURL, ClientID: client.ID, ClientSecret: client.Secret, Scopes: client.Scopes}
	if client.Audience != "" {
		grant.EndpointParams = url.Values{"audience": {client.Audience}}
	}
	web := &http.Client{
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: client.TLS, DisableKeepAlives: true},
		// A redirect would take the secret to an address that nobody configured.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return &Cache{
		issuer: "sasl.token_url",
		advice: "check that the brokers expect the token's issuer, audience and scopes, and sasl.extensions",
		fetch: func(ctx context.Context) (string, time.Time, error) {
			token, err := grant.Token(context.WithValue(ctx, oauth2.HTTPClient, web))
			if err != nil {
				return "", time.Time{}, explain(err)
			}
			return token.AccessToken, cmp.Or(token.Expiry, time.Now().Add(unstatedLife)), nil
		},
	}
}

var errorCode = regexp.MustCompile(`^(invalid|unauthorized|unsupported|access|server|temporarily)_[a-z_]{1,20}$`)

// explain repeats neither the URL nor the reply, either of which may hold a secret.
func explain(err error) error {
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		answer := fmt.Sprintf("status %d", refusal.Response.StatusCode)
		if errorCode.MatchString(refusal.ErrorCode) {
			answer += " and " + refusal.ErrorCode
		}
		return fmt.Errorf("sasl.token_url answered with %s; check it, and sasl.client_id, client_secret and scopes", answer)
	}
	if invalid, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("the certificate of sasl.token_url is not trusted (%.300q); check the address and sasl.token_ca_file", invalid.Err.Error())
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("cannot reach sasl.token_url: %w", failed.Err)
	}
	return errors.New("the reply of sasl.token_url holds no access token; check that it is the issuer's token endpoint")
}
