package testenv

import (
	"io"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"
)

// Transactions counts what PostgreSQL does for the clients of one URL.
type Transactions struct{ ended, roundTrips atomic.Int64 }

// Ended counts commits and rollbacks. A statement outside BEGIN is a transaction by itself, as it is in pg_stat_database.
func (c *Transactions) Ended() int { return int(c.ended.Load()) }

// RoundTrips counts the times that a client has waited for the server.
func (c *Transactions) RoundTrips() int { return int(c.roundTrips.Load()) }

// CountedDatabase is Database with a count of its transactions. PostgreSQL's own count can be ten seconds behind.
func CountedDatabase(t testing.TB) (string, *Transactions) {
	t.Helper()
	count := &Transactions{}
	url, proxy := ProxiedDatabase(t)
	proxy.Overhear(count.follow)
	return url, count
}

// follow reads what the server says on one connection. It ends each answer by saying whether a transaction is still open.
func (c *Transactions) follow(replies io.Reader) {
	messages := pgproto3.NewFrontend(replies, io.Discard)
	for loggedIn := false; ; {
		message, err := messages.Receive()
		if err != nil {
			return
		}
		ready, isEnd := message.(*pgproto3.ReadyForQuery)
		if isEnd && loggedIn {
			c.roundTrips.Add(1)
			if ready.TxStatus == 'I' {
				c.ended.Add(1)
			}
		}
		loggedIn = loggedIn || isEnd
	}
}
