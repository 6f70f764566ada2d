// Package apitest runs the whole service for a test, and calls it as its users do.
//
//	kafka := apitest.Simulated(t) // or apitest.Real(t)
//	s := apitest.Start(t, apitest.Options{Brokers: kafka.Brokers})
//	s.Apply(apitest.Object{"op": "create", "topic": "orders"})
//	kafka.Exists("orders")
//
// Every reply is checked against the OpenAPI document. The package's TestMain must call testenv.Main.
package apitest

import (
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"github.com/topicgate/topicgate/internal/app"
	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/wire"
)

// Object is a JSON or YAML object.
type Object = map[string]any

// Service is one running replica, with a client for each standard user. It stops when the test ends.
type Service struct {
	URL string
	// Options are those that it runs with, Database filled in.
	Options Options
	// Program is set when Options.Binary is.
	Program *Program

	Admin, SecondAdmin, Requester, Approver, Viewer, Scoped Client

	t    testing.TB
	log  func() string
	stop func()
}

// Start returns once the service answers. Its log is shown if the test fails.
func Start(t testing.TB, o Options) *Service {
	t.Helper()
	if o.Database == "" {
		o.Database = testenv.Database(t)
	}
	s := &Service{t: t, Options: o}
	path := WriteFile(t, "topicgate.yaml", o.configText(t))
	if o.Binary {
		s.Program = runAt(t, o.Commit, "--config", path)
		s.URL, s.log, s.stop = s.Program.URL(), s.Program.Log, s.Program.Terminate
	} else {
		s.startInProcess(path)
	}
	s.Admin, s.SecondAdmin, s.Requester = s.As(Admin), s.As(SecondAdmin), s.As(Requester)
	s.Approver, s.Viewer, s.Scoped = s.As(Approver), s.As(Viewer), s.As(Scoped)
	return s
}

func (s *Service) startInProcess(configPath string) {
	t := s.t
	t.Helper()
	settings, err := config.Load(configPath, os.LookupEnv)
	must(t, err)
	log, err := os.Create(filepath.Join(t.TempDir(), "service.log"))
	must(t, err)
	t.Cleanup(func() { _ = log.Close() })
	s.log = func() string {
		text, err := os.ReadFile(log.Name())
		must(t, err)
		return string(text)
	}
	showOnFailure(t, s.log)
	running, err := app.Start(t.Context(), app.Options{Config: settings, DataDir: t.TempDir(), Log: slog.New(slog.NewJSONHandler(log, nil))})
	must(t, err)
	s.URL, s.stop = running.URL, running.Stop
	t.Cleanup(running.Stop)
}

// Replica starts another service on the same database: a peer, or a successor once this one has ended.
func (s *Service) Replica() *Service {
	s.t.Helper()
	return Start(s.t, s.Options)
}

// Stop ends the service cleanly.
func (s *Service) Stop() { s.stop() }

// Log returns all that the service has logged so far, as JSON lines.
func (s *Service) Log() string { return s.log() }

// As returns a client with the Token of a subject.
func (s *Service) As(subject string) Client { return NewClient(s.t, s.URL, Token(subject)) }

// Apply has Requester ask for the operations on "main" and Approver approve them, and returns the applied change.
func (s *Service) Apply(operations ...Object) wire.Change {
	s.t.Helper()
	return s.Approver.Approve(s.Requester.Request(operations...).Change(202)).Change(200)
}

// WriteFile writes a file into a new temporary folder, and returns its path.
func WriteFile(t testing.TB, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func showOnFailure(t testing.TB, log func() string) {
	const keep = 3000
	t.Cleanup(func() {
		if t.Failed() {
			text := log()
			t.Logf("the end of the service's log:\n%s", text[max(0, len(text)-keep):])
		}
	})
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("apitest: %v", err)
	}
}
