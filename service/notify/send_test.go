package notify

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/core/change"
)

func TestARefusalShowsTheStartOfTheReply(t *testing.T) {
	const path, secret = "/services/T0AB12/Zq9xKw77", "whsec_c2lnbmluZyBrZXk="
	for name, c := range map[string]struct{ reply, want string }{
		"none":              {"", ""},
		"Slack's reason":    {"channel_is_archived\n", ": channel_is_archived"},
		"JSON":              {"{\n  \"error\": \"no\"\n}", `: { "error": "no" }`},
		"not text":          {"a\x00\x1b[2J\xff\u202e", `: a\x00\x1b[2J\xff\u202e`},
		"long":              {strings.Repeat("é", 5000), ": " + strings.Repeat("é", longestExcerpt)},
		"the URL":           {"Cannot POST " + path + "?key=Mn45pq", ": Cannot POST /[redacted]?[redacted]"},
		"the path, escaped": {url.QueryEscape(path), ": %2F[redacted]%2F[redacted]%2F[redacted]"},
		"in lower case":     {"no hook zq9xkw77", ": no hook [redacted]"},
		"the secret":        {"expected " + secret + " or signing key", ": expected [redacted] or [redacted]"},
		"the password":      {"bad login Basic cm9ib3Q6cGFzcw==", ": bad login Basic [redacted]"},
		"across the cut":    {strings.Repeat(".", longestExcerpt-4) + "Zq9xKw77", ": " + strings.Repeat(".", longestExcerpt-4) + "[red"},
		"across the read":   {"no" + strings.Repeat(" ", longestReply-6) + "Zq9xKw77", ": no"},
	} {
		receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(http.StatusGone)
			_, _ = io.WriteString(w, c.reply)
		}))
		address := "http://robot:pass@" + receiver.Listener.Addr().String() + path + "?key=Mn45pq"
		sender := New(config.Webhook{URL: config.Secret(address), Secret: secret}, nil, Links{}, config.Timing{}, slog.Default())
		got := sender.send(t.Context(), time.Now().Add(time.Minute), change.Event{}, nil)
		receiver.Close()
		if want := "the endpoint answered 410 Gone" + c.want; got.cause != want {
			t.Errorf("%s: got %q, want %q", name, got.cause, want)
		}
	}
}
