package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

const hookSecret = "whsec_b3VyIG93biBzaWduaW5nIGtleSBmb3IgdGVzdHMgb25seQ=="

// receiver is an endpoint. It keeps what it accepts, and answers with status, or not at all while that is 0.
type receiver struct {
	*httptest.Server
	status, tries atomic.Int32

	mu      sync.Mutex
	bodies  [][]byte
	headers []http.Header
}

func newReceiver(t *testing.T, status int32) *receiver {
	r := &receiver{}
	r.status.Store(status)
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		status := int(r.status.Load())
		r.tries.Add(1)
		switch status {
		case 0:
			<-request.Context().Done()
			return
		case http.StatusOK:
			r.mu.Lock()
			r.bodies, r.headers = append(r.bodies, body), append(r.headers, request.Header)
			r.mu.Unlock()
		}
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(status)
		fmt.Fprintln(w, "no handler for", request.URL.Path)
	}))
	t.Cleanup(r.Close)
	return r
}

func (r *receiver) entry(more string) string {
	return fmt.Sprintf("\n- {url: %q, secret: %s, %s}", r.URL+"/path-that-is-a-credential", hookSecret, more)
}

// events returns what has arrived, once the reference library has verified it.
func (r *receiver) events(t *testing.T) (events []wire.Event) {
	t.Helper()
	verifier, err := standardwebhooks.NewWebhook(hookSecret)
	if err != nil {
		t.Fatal(err)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for i, body := range r.bodies {
		var n wire.Notification
		if err := verifier.Verify(body, r.headers[i]); err != nil || json.Unmarshal(body, &n) != nil || n.Type != n.Data.Type || !n.Timestamp.Equal(n.Data.At) {
			t.Fatalf("%s is no signed notification: %v", body, err)
		}
		events = append(events, n.Data)
	}
	return events
}

func (r *receiver) await(t *testing.T, want []wire.Event) []wire.Event {
	t.Helper()
	testenv.Eventually(t, "the last event to arrive", func() bool {
		return slices.ContainsFunc(r.events(t), func(e wire.Event) bool { return e.Position == want[len(want)-1].Position })
	})
	return r.events(t)
}

func hookState(s *apitest.Service, name string) wire.Webhook {
	hooks := apitest.All[wire.Webhook](s.Admin, "/webhooks")
	return hooks[slices.IndexFunc(hooks, func(h wire.Webhook) bool { return h.Name == name })]
}

func TestWebhooksArriveInOrderAndADeadEndpointDelaysNoOther(t *testing.T) {
	good, silent, failing, moved := newReceiver(t, 200), newReceiver(t, 0), newReceiver(t, 500), newReceiver(t, 302)
	s, _, _ := onSimulated(t, apitest.Options{Config: "executor: {poll: 50ms}\nwebhooks:" + silent.entry("name: silent") +
		failing.entry("name: failing, types: [topic.*]") + moved.entry("name: moved") + good.entry("name: good, types: [change.*, topic.*]")})
	peer := s.Replica()
	for i, replica := range []*apitest.Service{s, peer, s} {
		replica.Apply(create(fmt.Sprint("hooked-", i)))
	}
	want := s.Admin.History("after=0&type=change.*,topic.*")
	apitest.Equal(t, "the events", good.await(t, want), want)

	testenv.Eventually(t, "more tries", func() bool { return hookState(s, "failing").Failures > 1 && hookState(s, "moved").Failures > 0 })
	state := hookState(peer, "failing")
	apitest.Equal(t, "the backlog and the error", []any{state.Backlog, *state.LastError}, []any{int64(3), "the endpoint answered 500 Internal Server Error: no handler for /[redacted]"})
	apitest.Contains(t, *hookState(s, "moved").LastError, "redirects are not followed")
	apitest.Lacks(t, s.Admin.Get("/webhooks").Body+s.Admin.Get("/webhooks?format=text").Want(200).Body+s.Log()+peer.Log(), "path-that-is-a-credential", hookSecret)
	s.Scoped.Get("/webhooks").Problem(403, "forbidden")

	failing.status.Store(200)
	want = s.Admin.History("after=0&type=topic.*")
	apitest.Equal(t, "the events after the recovery", failing.await(t, want), want)
	testenv.Eventually(t, "an empty backlog", func() bool { state := hookState(s, "failing"); return state.Backlog == 0 && state.Failures == 0 })
}

func TestWebhooksOutliveACrashAndANewEndpointStartsFromNow(t *testing.T) {
	skipSlowIfShort(t)
	old, added := newReceiver(t, 0), newReceiver(t, 200)
	s, _, _ := onSimulated(t, apitest.Options{Binary: true, Config: "executor: {lease: 2s}\nwebhooks:" + old.entry("types: [change.*]")})
	s.Requester.Request(create("before")).Want(202)
	testenv.Eventually(t, "a delivery to begin", func() bool { return old.tries.Load() > 0 })
	s.Program.Kill()
	old.status.Store(200)

	o := s.Options
	o.Binary, o.Config = false, o.Config+added.entry("types: [change.*]")
	s = apitest.Start(t, o)
	s.Requester.Request(create("after")).Want(202)
	want := s.Admin.History("after=0&type=change.*")
	samePosition := func(a, b wire.Event) bool { return a.Position == b.Position }
	apitest.Equal(t, "the old endpoint's events", slices.CompactFunc(old.await(t, want), samePosition), want)
	apitest.Equal(t, "the new endpoint's events", slices.CompactFunc(added.await(t, want), samePosition), want[1:])
}

func TestSlackGivesAnApproverACommandThatWorks(t *testing.T) {
	slack := newReceiver(t, 200)
	s, kafka, _ := onSimulated(t, apitest.Options{Config: fmt.Sprintf(
		"change_link: https://backstage.example.com/kafka-topics/changes/{id}\nwebhooks: [{url: %q, format: slack, types: [change.requested]}]", slack.URL)})
	c := s.Requester.Post(topics, object{"name": "from-slack", "replication_factor": 1, "reason": "<!channel> see <https://example.org|this>"}).Change(202)
	apitest.Equal(t, "the link", *c.Link, "https://backstage.example.com/kafka-topics/changes/"+*c.ID)

	var message struct {
		Blocks []struct{ Text struct{ Text string } }
	}
	testenv.Eventually(t, "the message", func() bool {
		slack.mu.Lock()
		defer slack.mu.Unlock()
		return len(slack.bodies) > 0 && json.Unmarshal(slack.bodies[0], &message) == nil
	})
	shown := fmt.Sprint(message)
	apitest.Contains(t, shown, "Change requested on main, low risk", "Requested by: rita", "from-slack: create with 3 partitions", "from-slack: partitions", "<"+*c.Link+"|Open")
	apitest.Lacks(t, shown, "<!channel>", "https://example.org")

	commands := strings.ReplaceAll(strings.Split(shown, "```")[1], "&amp;", "&")
	apitest.Contains(t, paste(t, "TOPICGATE_TOKEN="+apitest.Token(apitest.Approver), commands), "recorded, 1 of 1")
	s.Viewer.Wait(c).Want(200)
	apitest.Equal(t, "the topic exists", kafka.Exists("from-slack"), true)
}
