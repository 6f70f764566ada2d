package api

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/topicgate/topicgate/internal/auth"
	"github.com/topicgate/topicgate/internal/core/access"
)

type deadlineRecorder struct {
	*httptest.ResponseRecorder
	deadline time.Time
}

func (d *deadlineRecorder) SetWriteDeadline(deadline time.Time) error {
	d.deadline = deadline
	return nil
}

type openGate struct{}

func (openGate) Admit(context.Context, auth.Credentials) (access.Caller, error) {
	return access.Caller{}, nil
}

func TestEveryReplyHasItsDeadlineAndAWaitPutsItOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, w := &Server{Gate: openGate{}, Log: slog.New(slog.DiscardHandler)}, &deadlineRecorder{}
		ask := func(h http.Handler, path string) {
			w.ResponseRecorder = httptest.NewRecorder()
			r := httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil)
			r.Header.Set("Authorization", "Bearer any")
			if h.ServeHTTP(w, r); w.Code != http.StatusOK || time.Until(w.deadline) != replyTimeout {
				t.Errorf("%s: %d, with %s to take it", path, w.Code, time.Until(w.deadline))
			}
		}
		ask(s.Handler(), "/docs")
		ask(dropSlowClients(s.observe(s.authenticated(func(c *call) error {
			if time.Sleep(maxWait); !w.deadline.After(time.Now()) {
				t.Error("the wait has outlasted the deadline")
			}
			return c.send(http.StatusOK, plainText, nil)
		}))), "/wait")
	})
}
