// Package connect calls the REST API of Kafka Connect. Connect's error texts and traces can quote a
// connector's config, so no error of this package repeats anything that a worker said.
package connect

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

const (
	dialTimeout  = 5 * time.Second
	readTimeout  = 20 * time.Second
	writeTimeout = 100 * time.Second // a worker gives up after 90
	conflictTime = 30 * time.Second  // for which a 409 is retried
	firstPause   = 50 * time.Millisecond
	longestPause = 2 * time.Second
)

// Options says which workers to call.
type Options struct {
	URL      string // with no '/' at its end
	Username string
	Password string
	TLS      *tls.Config
}

// Some routes say this with a 500, where others answer 409. Nothing was done either way.
var rebalanceExpected = []byte("because a rebalance is expected")

// Client calls one Connect cluster. It is safe for concurrent use.
type Client struct {
	url       string
	authorize func(*http.Request)
	// Bare transports follow no redirect, and these use no proxy, so the login goes to the url alone.
	reads, writes *http.Transport
	conflictTime  time.Duration
	largeTurn     chan struct{}
}

// New returns a client. It connects when it is first used.
func New(options Options) *Client {
	reads := &http.Transport{
		DialContext:         (&net.Dialer{Timeout: dialTimeout}).DialContext,
		TLSClientConfig:     options.TLS,
		TLSHandshakeTimeout: dialTimeout,
		MaxIdleConnsPerHost: 8,
		IdleConnTimeout:     20 * time.Second,
	}
	writes := reads.Clone()
	writes.DisableKeepAlives = true // on a kept connection that has died, a write's outcome would be open
	authorize := func(request *http.Request) {
		if options.Username != "" {
			request.SetBasicAuth(options.Username, options.Password)
		}
	}
	return &Client{
		url:          options.URL,
		authorize:    authorize,
		reads:        reads,
		writes:       writes,
		conflictTime: conflictTime,
		largeTurn:    make(chan struct{}, 1),
	}
}

// Close closes the idle connections.
func (c *Client) Close() { c.reads.CloseIdleConnections() }

func (c *Client) get(ctx context.Context, path string, into any) error {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	reply, err := c.call(ctx, http.MethodGet, path, nil)
	if err == nil && json.Unmarshal(reply, into) != nil {
		return errNotConnect
	}
	return err
}

// call repeats a request for as long as the answer is 409, by which a worker says that it did nothing.
func (c *Client) call(ctx context.Context, method, path string, body []byte) ([]byte, error) {
	patience, cancel := context.WithTimeout(ctx, c.conflictTime)
	defer cancel()
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		status, reply, err := c.send(ctx, method, path, body)
		switch {
		case err != nil:
			return nil, err
		case status/100 == 2:
			return reply, nil
		case status != http.StatusConflict && !bytes.Contains(reply, rebalanceExpected):
			return nil, failure(status, reply)
		}
		select {
		case <-patience.Done():
			return nil, unsent{errRebalancing}
		case <-time.After(pause):
		}
	}
}

func (c *Client) send(ctx context.Context, method, path string, body []byte) (status int, reply []byte, err error) {
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	request, err := http.NewRequestWithContext(ctx, method, c.url+path, bytes.NewReader(body))
	if err != nil {
		return 0, nil, unsent{errors.New("its url is not valid")}
	}
	request.Header.Set("Accept", "application/json")
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "topicgate")
	c.authorize(request)
	transport := c.writes
	if method == http.MethodGet {
		transport = c.reads
	}
	response, err := transport.RoundTrip(request)
	if err != nil && !connected.Load() {
		return 0, nil, unsent{unreachable(err)}
	} else if err != nil {
		return 0, nil, broken(err)
	}
	defer response.Body.Close()
	reply, err = c.readBody(ctx, response.Body)
	return response.StatusCode, reply, err
}

// unsent is the error of a request that no worker acted on.
type unsent struct{ error }

func (u unsent) Unwrap() []error { return []error{u.error, cluster.ErrNotSent} }
