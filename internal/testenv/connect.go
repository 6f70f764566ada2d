package testenv

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

// Worker is a Kafka Connect worker in distributed mode.
type Worker struct {
	// URL is the base of its REST API.
	URL string
	// Properties is its whole configuration. A change takes effect at the next Start.
	Properties map[string]string

	t       testing.TB
	dir     string
	process *Process
}

// StartConnect starts a worker that is killed when the test ends. Unless properties say
// otherwise, it has a group and storage topics of its own. StartConnect does not wait,
// since a test may expect a refusal: follow it with WaitReady or WaitForLog.
func StartConnect(t testing.TB, c *Cluster, properties map[string]string) *Worker {
	t.Helper()
	skipIfShort(t)
	w, err := newWorker(c, t.TempDir(), Name(t), properties)
	must(t, err)
	w.t = t
	w.Start()
	t.Cleanup(w.Kill)
	return w
}

// LaunchConnect starts a worker outside any test, with its files in dir and the group
// "connect-cluster", and waits until it is ready. The caller kills it.
func LaunchConnect(ctx context.Context, c *Cluster, dir string) (*Worker, error) {
	w, err := NewWorker(c, dir, nil)
	if err != nil {
		return nil, err
	}
	return w, w.Launch(ctx)
}

// NewWorker sets up the worker of LaunchConnect with more properties, and does not start it.
func NewWorker(c *Cluster, dir string, properties map[string]string) (*Worker, error) {
	return newWorker(c, dir, "connect", properties)
}

func newWorker(c *Cluster, dir, prefix string, overrides map[string]string) (*Worker, error) {
	addr, err := reserveAddr()
	if err != nil {
		return nil, err
	}
	replicas := strconv.Itoa(min(len(c.Brokers), 3))
	properties := map[string]string{
		"bootstrap.servers":                 c.Bootstrap(),
		"listeners":                         "http://" + addr,
		"group.id":                          prefix + "-cluster",
		"config.storage.topic":              prefix + "-configs",
		"offset.storage.topic":              prefix + "-offsets",
		"status.storage.topic":              prefix + "-status",
		"config.storage.replication.factor": replicas,
		"offset.storage.replication.factor": replicas,
		"status.storage.replication.factor": replicas,
		"key.converter":                     "org.apache.kafka.connect.storage.StringConverter",
		"value.converter":                   "org.apache.kafka.connect.storage.StringConverter",

		"plugin.discovery":                 "service_load",
		"offset.flush.interval.ms":         "300",
		"scheduled.rebalance.max.delay.ms": "0",
	}
	maps.Copy(properties, overrides)
	url, _, _ := strings.Cut(properties["listeners"], ",")
	return &Worker{URL: url, Properties: properties, dir: dir}, nil
}

// Start starts a killed worker again with a new log, and does not wait for it.
func (w *Worker) Start() {
	w.t.Helper()
	if w.Running() {
		w.t.Fatal("testenv: the Connect worker is already running")
	}
	must(w.t, w.start(context.Background()))
}

// Launch starts the worker and waits until it is ready. If that fails, it leaves no process.
func (w *Worker) Launch(ctx context.Context) error {
	if err := w.start(ctx); err != nil {
		return err
	}
	if err := w.awaitReady(ctx); err != nil {
		w.Kill()
		return err
	}
	return nil
}

// Running reports whether the worker's process lives.
func (w *Worker) Running() bool { return w.process != nil && !w.process.Exited() }

func (w *Worker) start(ctx context.Context) error {
	path := filepath.Join(w.dir, "worker.properties")
	if err := writeProperties(path, w.Properties); err != nil {
		return err
	}
	java := jvm{version: DefaultVersion, logDir: w.dir, logLevel: "info"}
	p, err := java.start(ctx, "the Connect worker", "org.apache.kafka.connect.cli.ConnectDistributed", path)
	if err == nil {
		w.process = p
	}
	return err
}

// Kill ends the worker with SIGKILL and returns once it is gone.
func (w *Worker) Kill() {
	if w.Running() {
		w.process.Kill()
	}
}

// Stop is Terminate for a test.
func (w *Worker) Stop() {
	w.t.Helper()
	must(w.t, w.Terminate(context.Background()))
}

// Terminate ends the worker cleanly, so that its sources commit, and it and its sinks leave their groups.
func (w *Worker) Terminate(ctx context.Context) error {
	if !w.Running() {
		return nil
	}
	return w.process.terminate(ctx)
}

// Log returns what the worker has logged since it was last started.
func (w *Worker) Log() string { return w.process.Log() }

// WaitForLog waits until Log holds substring.
func (w *Worker) WaitForLog(t testing.TB, substring string) {
	t.Helper()
	w.process.WaitForLog(t, substring)
}

// WaitReady waits until the worker has joined its group and takes requests.
func (w *Worker) WaitReady(t testing.TB) {
	t.Helper()
	must(t, w.awaitReady(context.Background()))
}

func (w *Worker) awaitReady(ctx context.Context) error {
	client := &http.Client{Timeout: 5 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}
	refused := false
	err := w.process.await(ctx, "the Connect worker to be ready", func() bool {
		// A worker that has logged this can take a minute to end.
		refused = strings.Contains(w.Log(), "Uncaught exception in herder")
		if refused {
			return true
		}
		reply, err := client.Get(w.URL + "/health")
		if err != nil {
			return false
		}
		defer reply.Body.Close()
		return reply.StatusCode == http.StatusOK
	})
	if refused {
		return fmt.Errorf("the Connect worker refuses to start:\n%s", w.process.logTail())
	}
	return err
}
