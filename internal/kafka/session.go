package kafka

import (
	"context"
	"errors"
	"math"
	"net"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// loginSteps is more than any mechanism takes.
const loginSteps = 4

// session is a connection that has logged in. A broker hangs up on the first request after a session
// has ended, so an old one logs in again before its next request (KIP-368). It carries one request at a time.
type session struct {
	net.Conn
	client  *Client
	address string
	link    *link
	renewAt time.Time // zero if the session does not end
	writing bool      // a request has begun, and its reply has not
}

func (s *session) Write(p []byte) (int, error) {
	if !s.writing && !s.renewAt.IsZero() && time.Now().After(s.renewAt) {
		// The socket has the request's deadline, and this one bounds the wait for a token.
		ctx, cancel := context.WithTimeout(s.client.life, s.client.timing.ping)
		defer cancel()
		if err := s.logIn(ctx); err != nil {
			return 0, &accessError{text: "cannot renew the session: " + plainly(err), renewal: true}
		}
	}
	s.writing = true
	return s.Conn.Write(p)
}

func (s *session) Read(p []byte) (int, error) {
	s.writing = false
	return s.Conn.Read(p)
}

func (s *session) logIn(ctx context.Context) error {
	login := s.client.options.Login
	name := login.mechanism.Name()
	conversation, message, err := login.mechanism.Authenticate(ctx, s.address)
	if err != nil {
		return accessFailure("cannot log in: %v", err)
	}
	if err := s.choose(ctx, name); err != nil {
		return err
	}
	for range loginSteps {
		began := time.Now()
		response, err := as[*kmsg.SASLAuthenticateResponse](s.link.exchange(ctx, s.Conn, read(&kmsg.SASLAuthenticateRequest{SASLAuthBytes: message}), nil))
		if err != nil {
			return err
		}
		if err := errorFor(response.ErrorCode, response.ErrorMessage); err != nil {
			login.refused()
			return accessFailure("it refused the %s login (%.300q); %s", name, err.Error(), login.advice)
		}
		var done bool
		if done, message, err = conversation.Challenge(response.SASLAuthBytes); err != nil {
			login.refused()
			// The mechanism's error can hold values that derive from the password.
			return accessFailure("its side of the %s login is not valid; check that the address is the broker's, and %s", name, login.advice)
		}
		if done {
			s.renewAt = renewalTime(began, response.SessionLifetimeMillis)
			return nil
		}
	}
	return accessFailure("its %s login does not end; check that the address is the broker's", name)
}

func (s *session) choose(ctx context.Context, mechanism string) error {
	response, err := as[*kmsg.SASLHandshakeResponse](s.link.exchange(ctx, s.Conn, read(&kmsg.SASLHandshakeRequest{Mechanism: mechanism}), nil))
	if err != nil {
		return err
	}
	switch err := errorFor(response.ErrorCode, nil); {
	case errors.Is(err, kerr.UnsupportedSaslMechanism):
		return accessFailure("this listener does not offer %s, only %.200q; correct sasl.mechanism or the port", mechanism, strings.Join(response.SupportedMechanisms, ", "))
	case errors.Is(err, kerr.IllegalSaslState):
		return accessFailure(`this listener takes no login; check the port, or remove "sasl" from the cluster's config`)
	default:
		return err
	}
}

// renewalTime leaves the last third of a session for a request to reach the broker.
func renewalTime(began time.Time, lifetimeMillis int64) time.Time {
	if lifetimeMillis <= 0 || lifetimeMillis > math.MaxInt64/int64(time.Millisecond) {
		return time.Time{}
	}
	return began.Add(time.Duration(lifetimeMillis) * time.Millisecond / 3 * 2)
}
