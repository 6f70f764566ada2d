// Package testenv gives tests real servers on loopback: Apache Kafka, Kafka Connect and PostgreSQL.
//
// A package that uses Kafka or Database calls Main from its TestMain. Under "testenv run" all
// packages share one cluster and one Postgres; otherwise each test process starts its own on first use.
// Whatever needs a JVM skips under -short.
package testenv

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"
)

// The variables through which "testenv run" hands its servers to test processes.
const (
	BrokersVariable  = "TOPICGATE_TEST_BROKERS"
	PostgresVariable = "TOPICGATE_TEST_POSTGRES"
	ConnectVariable  = "TOPICGATE_TEST_CONNECT"
)

const (
	// patience bounds every wait. It only turns a hang into a failure, so it is far above any normal wait.
	patience     = 2 * time.Minute
	pollInterval = 50 * time.Millisecond
)

var shared struct {
	sync.Mutex
	stops []func() error
}

// Main runs the tests of a package, then stops the shared servers that this process started.
func Main(m *testing.M) {
	code := m.Run()
	shared.Lock()
	for _, stop := range shared.stops {
		if err := stop(); err != nil {
			fmt.Fprintln(os.Stderr, "testenv:", err)
			code = 1
		}
	}
	os.Exit(code)
}

func stopAfterTests(stop func() error) {
	shared.Lock()
	defer shared.Unlock()
	shared.stops = append(shared.stops, stop)
}

// Name returns a new prefix for topic and group names, made of lower-case letters and digits.
// It holds none of the test's words: topics are classified by the words in their names.
func Name(t testing.TB) string {
	t.Helper()
	name := "t" + randomID()
	t.Logf("testenv: names start with %s", name)
	return name
}

func randomID() string { return strings.ToLower(rand.Text()[:12]) }

// Eventually polls cond until it holds, and fails the test if it does not within two minutes.
func Eventually(t testing.TB, what string, cond func() bool) {
	t.Helper()
	if err := Poll(context.Background(), what, func() (bool, error) { return cond(), nil }); err != nil {
		t.Fatal(err)
	}
}

// Poll calls check until it is done or fails, for at most two minutes.
func Poll(ctx context.Context, what string, check func() (done bool, err error)) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		done, err := check()
		if err != nil {
			return fmt.Errorf("waiting for %s: %w", what, err)
		}
		if done {
			return nil
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("gave up waiting for %s: %w", what, ctx.Err())
		case <-time.After(pollInterval):
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("testenv: %v", err)
	}
}

func skipIfShort(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("needs a JVM, which -short leaves out")
	}
}
