package e2e

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

// killedAtEveryWrite lists the steps with stages that the tests of rebuilds, restores and drains take through approveAndKill.
var killedAtEveryWrite = []string{"rebuild_offsets", "copy_configs", "empty_statuses", "restore_storage", "check_drained"}

// killable is a service whose every write, to Kafka or to Connect, passes the test first.
type killable struct {
	*apitest.Service
	t     *testing.T
	kafka *apitest.Kafka
	proxy *apitest.Proxy
	logs  string // of the services that were killed

	// withoutRoute is a write that the worker is made to answer as an older one would.
	withoutRoute atomic.Value

	mu      sync.Mutex
	onWrite writeHook
}

// writeHook decides the fate of a write. Unless it has called forward and returns true, the service gets no answer.
type writeHook func(write string, forward func()) (answer bool)

// newKillable takes the worker's url, if there is one, and makes the cluster's config from the url that stands before it.
func newKillable(t *testing.T, kafka *apitest.Kafka, workerURL string, cluster func(url string) string) *killable {
	k := &killable{t: t, kafka: kafka, proxy: apitest.NewProxy(t, kafka.Brokers)}
	k.proxy.OnWrite(func(request kmsg.Request, forward func()) bool { return k.pass(nameOfWrite(request), forward) })
	front := httptest.NewServer(k.before(workerURL))
	t.Cleanup(front.Close)
	k.Service = apitest.Start(t, apitest.Options{Binary: true, Brokers: k.proxy.Brokers, Config: shortLease, Cluster: cluster(front.URL)})
	return k
}

func nameOfWrite(request kmsg.Request) string {
	switch r := request.(type) {
	case *kmsg.ProduceRequest:
		return "append to " + r.Topics[0].Topic
	case *kmsg.DeleteRecordsRequest:
		return "trim " + r.Topics[0].Topic
	case *kmsg.AlterPartitionAssignmentsRequest:
		return "move " + r.Topics[0].Topic
	case *kmsg.IncrementalAlterConfigsRequest:
		for _, config := range r.Resources[0].Configs {
			if _, what, throttles := strings.Cut(config.Name, ".throttled."); throttles {
				return config.Op.String() + " throttled " + what
			}
			if config.Name == "cleanup.policy" && config.Value != nil {
				return *config.Value + " on " + r.Resources[0].ResourceName
			}
		}
	}
	return kmsg.Key(request.Key()).Name()
}

func (k *killable) before(workerURL string) http.HandlerFunc {
	target, _ := url.Parse(workerURL)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	return func(w http.ResponseWriter, request *http.Request) {
		if request.Method == http.MethodGet {
			proxy.ServeHTTP(w, request)
			return
		}
		write := request.Method + " " + request.URL.Path
		if write == k.withoutRoute.Load() {
			w.WriteHeader(http.StatusMethodNotAllowed)
			return
		}
		body, _ := io.ReadAll(request.Body)
		request.Body = io.NopCloser(bytes.NewReader(body))
		answer := httptest.NewRecorder()
		if !k.pass(write, func() { proxy.ServeHTTP(answer, request) }) {
			panic(http.ErrAbortHandler)
		}
		w.WriteHeader(answer.Code)
		_, _ = answer.Body.WriteTo(w)
	}
}

func (k *killable) pass(write string, forward func()) bool {
	k.mu.Lock()
	hook := k.onWrite
	k.mu.Unlock()
	if hook == nil {
		forward()
		return true
	}
	return hook(write, forward)
}

func (k *killable) hook(hook writeHook) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.onWrite = hook
}

// replace kills the service, and starts another. Its lease runs out at once, since nothing that it sent is still on the way.
func (k *killable) replace() {
	k.Program.Kill()
	k.logs += k.Log()
	openSQLSession(k.t, k.Options.Database).run("UPDATE changes SET lease_until = now()")
	k.Service = k.Replica()
}

// approveAndKill has a change approved, and kills the service twice at each distinct write: before it arrives, and before its answer does.
// It returns the change's end, and those writes.
func (k *killable) approveAndKill(c wire.Change) (end apitest.Reply, writes []string) {
	k.t.Helper()
	var mu sync.Mutex
	seen := map[string]int{}
	var doomed *apitest.Program
	running := k.Program
	k.hook(func(write string, forward func()) bool {
		mu.Lock()
		defer mu.Unlock()
		if doomed != nil { // it had sent several at once
			return false
		}
		seen[write]++
		if seen[write] == 1 {
			writes = append(writes, write)
		} else {
			forward()
		}
		if seen[write] <= 2 {
			doomed = running
			doomed.Kill()
		}
		return doomed == nil
	})
	defer k.hook(nil)
	k.Approver.ApproveOnly(c).Want(202)

	db := openSQLSession(k.t, k.Options.Database)
	for ended := false; !ended; {
		killed := false
		testenv.Eventually(k.t, "the next write", func() bool {
			ended = db.holds(fmt.Sprintf("state NOT IN ('approved', 'applying') FROM changes WHERE id = '%s'", *c.ID))
			mu.Lock()
			defer mu.Unlock()
			killed = doomed != nil
			return killed || ended
		})
		if killed {
			mu.Lock()
			k.replace()
			running, doomed = k.Program, nil
			mu.Unlock()
		}
	}
	mu.Lock()
	defer mu.Unlock()
	return k.Viewer.Wait(c), writes
}

// approveAndAbandon has a change approved, and abandons it at the first such write, which Kafka or Connect gets if arrives is set.
// With cutOff, no later write arrives either.
func (k *killable) approveAndAbandon(c wire.Change, at string, arrives, cutOff bool) wire.Change {
	k.t.Helper()
	reached, abandoned := make(chan struct{}), make(chan struct{})
	var first sync.Once
	k.hook(func(write string, forward func()) bool {
		select {
		case <-reached:
			if cutOff {
				return false
			}
		default:
		}
		isFirst := false
		if write == at {
			first.Do(func() { isFirst = true })
		}
		if !isFirst || arrives {
			forward()
		}
		if isFirst {
			close(reached)
			<-abandoned
		}
		return !isFirst
	})
	defer k.hook(nil)
	k.Approver.ApproveOnly(c).Want(202)
	testenv.Eventually(k.t, "the write "+at, func() bool {
		select {
		case <-reached:
			return true
		default:
			return false
		}
	})
	k.Admin.Post(apitest.Path(c)+"/abandon", object{"comment": "enough"})
	close(abandoned)
	k.Viewer.Wait(c)
	return k.Viewer.Get(apitest.Path(c)).Change(200)
}
