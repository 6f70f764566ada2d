package testenv_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/topicgate/topicgate/internal/testenv"
)

func connect(t *testing.T, url string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	check(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

func TestEachDatabaseIsItsOwn(t *testing.T) {
	for range 2 {
		_, err := connect(t, testenv.Database(t)).Exec(t.Context(), "CREATE TABLE mine ()")
		check(t, err)
	}
}

func TestDatabaseIsDroppedEvenWhileInUse(t *testing.T) {
	var url string
	t.Run("owner", func(owner *testing.T) {
		url = testenv.Database(owner)
		connect(t, url)
	})
	const invalidCatalogName = "3D000"
	_, err := pgx.Connect(t.Context(), url)
	if refusal, ok := errors.AsType[*pgconn.PgError](err); !ok || refusal.Code != invalidCatalogName {
		t.Errorf("connecting after the test ended: %v", err)
	}
}

func TestProxyCut(t *testing.T) {
	url, proxy := testenv.ProxiedDatabase(t)
	conn := connect(t, url)

	proxy.Cut()
	if conn.Ping(t.Context()) == nil {
		t.Error("an open connection survived the cut")
	}
	if _, err := pgx.Connect(t.Context(), url); err == nil {
		t.Error("a new connection went through the cut")
	}

	proxy.Restore()
	check(t, connect(t, url).Ping(t.Context()))
}

func TestProxyStall(t *testing.T) {
	url, proxy := testenv.ProxiedDatabase(t)
	patient, hasty := connect(t, url), connect(t, url)

	proxy.Stall()
	answer := make(chan error, 1)
	go func() { answer <- patient.Ping(t.Context()) }()
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if err := hasty.Ping(ctx); !pgconn.Timeout(err) {
		t.Errorf("ping through a stall: got %v, want a timeout", err)
	}

	proxy.Restore()
	check(t, <-answer)
}
