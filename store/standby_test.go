package store_test

import (
	"context"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/store"
)

func wantUnavailable(t *testing.T, err error, phrase string) {
	t.Helper()
	if !problem.DatabaseUnavailable.Is(err) || !strings.Contains(problem.As(err).Detail, phrase) {
		t.Errorf("got %v, want an outage that says %q", err, phrase)
	}
}

func TestWhileTheStandbyIsAway(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for a standby")
	}
	t.Parallel()
	primary, standby := testenv.PostgresPair(t)
	db := open(t, testenv.PostgresURL(primary))
	must(t, db.Migrate(t.Context()))
	db.file(newChange("chg_1", change.Applying, "orders"), time.Hour)
	must(t, db.Ready(t.Context()))
	const waiting = "FROM pg_stat_activity WHERE wait_event = 'SyncRep'"
	standby.Crash()

	// Two writes whose callers hang up: a transaction with no event, and a statement by itself.
	ctx, hangUp := context.WithCancel(t.Context())
	answers := make(chan error, 2)
	cancel := func(ctx context.Context, by string) error {
		return db.Transact(ctx, func(tx *store.Tx) error {
			return tx.AskToCancel(ctx, "chg_1", change.Cancellation{Approval: change.Approval{By: by}})
		})
	}
	go func() { answers <- cancel(ctx, "alice") }()
	go func() { answers <- db.RegisterWebhooks(ctx, []string{"audit"}) }()
	primary.Await("count(*) = 2 " + waiting)
	hangUp()

	// More writers than the pool has connections queue behind them, and a read gets through meanwhile.
	queued := make(chan error, 20)
	for i := range cap(queued) {
		go func() { queued <- cancel(t.Context(), strconv.Itoa(i)) }()
	}
	primary.Await("count(*) >= 4 FROM pg_stat_activity WHERE wait_event_type = 'Lock'")
	if request, err := db.Cancellation(t.Context(), "chg_1"); request != nil || err != nil || len(queued) > 0 {
		t.Errorf("read %v, %v after %d writers had given up", request, err, len(queued))
	}
	for range cap(answers) {
		wantUnavailable(t, <-answers, "not known yet")
	}
	for range cap(queued) {
		wantUnavailable(t, <-queued, "standby")
	}
	wantUnavailable(t, db.Ready(t.Context()), "standby")
	if !primary.Holds("count(*) = 2 " + waiting) {
		t.Fatal("a commit was cancelled, or more were added")
	}

	primary.Exec("SELECT pg_terminate_backend(pid) " + waiting)
	primary.Await("cancellation IS NOT NULL FROM changes")
	// The transaction writes nothing, since the change has a cancellation.
	wantUnavailable(t, cancel(t.Context(), "bob"), "standby")
	_, err := db.Cancellation(t.Context(), "chg_1")
	wantUnavailable(t, err, "standby")

	standby.Start()
	testenv.Eventually(t, "readiness", func() bool { return db.Ready(t.Context()) == nil })
	if request, err := db.Cancellation(t.Context(), "chg_1"); request == nil || request.By != "alice" || err != nil {
		t.Errorf("with the standby back, read %v, %v", request, err)
	}
}
