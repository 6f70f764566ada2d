package kafka

import (
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// answerLogins returns a client of a cluster that gives one answer to every step of a login; nil is silence.
func answerLogins(t *testing.T, answer []byte) *Client {
	f := startFake(t, kfake.EnableSASL(), kfake.Superuser("SCRAM-SHA-256", "user", "password"))
	f.ControlKey(kmsg.SASLAuthenticate.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		f.KeepControl()
		if answer == nil {
			return nil, nil, true
		}
		return &kmsg.SASLAuthenticateResponse{Version: request.GetVersion(), SASLAuthBytes: answer}, nil, true
	})
	return connect(t, Options{Brokers: f.ListenAddrs()[:1], Login: ScramSHA256("user", "password")})
}

func TestALoginThatStallsIsGivenUp(t *testing.T) {
	c := answerLogins(t, nil)
	c.timing.ping = 100 * time.Millisecond
	_, err := c.Metadata(t.Context(), AnyBroker, nil)
	mentions(t, err, "no answer")
}

func TestABrokerThatDoesNotKnowThePasswordIsNotBelieved(t *testing.T) {
	_, err := answerLogins(t, []byte("welcome")).Metadata(t.Context(), AnyBroker, nil)
	mentions(t, err, "its side of the SCRAM-SHA-256 login is not valid")
}

func TestRenewalTime(t *testing.T) {
	now := time.Now()
	for lifetime, want := range map[int64]time.Time{0: {}, -1: {}, 1 << 62: {}, 3000: now.Add(2 * time.Second)} {
		equal(t, "renewal", renewalTime(now, lifetime), want)
	}
}
