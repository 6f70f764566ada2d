package auth

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/core/problem"
)

const (
	providerTimeout = 5 * time.Second
	largestReply    = 1 << 20
)

// providerClient returns a client for an identity provider. It bounds every reply, and never leaves https.
func providerClient(caFile string) (*http.Client, error) {
	trust, err := config.TLS{CAFile: caFile}.Load()
	if err != nil {
		return nil, err
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.TLSClientConfig = trust
	return &http.Client{Transport: bounded{transport}, Timeout: providerTimeout, CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		if len(earlier) > 3 || !config.IsSecureURL(next.URL.String()) {
			return errors.New("it redirects in circles, or away from https")
		}
		return nil
	}}, nil
}

type bounded struct{ *http.Transport }

func (b bounded) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := b.Transport.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, largestReply)
	}
	return response, err
}

// statusError is a reply other than 200.
type statusError struct {
	address string
	status  int
}

func (e statusError) Error() string { return fmt.Sprintf("%s answered %d", e.address, e.status) }

func getJSON(ctx context.Context, client *http.Client, address, bearer string, into any) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Cache-Control", "no-cache")
	if bearer != "" {
		request.Header.Set("Authorization", "Bearer "+bearer)
	}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return statusError{address, response.StatusCode}
	}
	if err := json.NewDecoder(response.Body).Decode(into); err != nil {
		return fmt.Errorf("%s did not answer with the JSON expected: %w", address, err)
	}
	return nil
}

// unavailable keeps the cause for the log: the caller is nobody yet, and must not learn of inner addresses.
func unavailable(provider string, cause error) error {
	return problem.IdentityUnavailable.New("%s is not answering as it should, so the token cannot be checked; try again, and see the service's log for the cause", provider).Because(cause)
}
