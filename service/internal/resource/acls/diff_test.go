package acls_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/internal/resource"
)

func deny(principal string, operation acl.Operation, kind acl.ResourceType, name string) acl.Entry {
	entry := allow(principal, operation, kind, name)
	entry.Permission = acl.Deny
	return entry
}

func accessRows(t *testing.T, entries []acl.Entry, kind change.Op, entry acl.Entry) (rows []string) {
	t.Helper()
	for _, row := range build(t, closed(), entries, change.EntryOperation(kind, entry)).Plan.Actions[0].Diff {
		if row.Field != change.FieldACL && row.Before != nil {
			rows = append(rows, fmt.Sprintf("%s: %s -> %s", row.Field, *row.Before, *row.After))
		}
	}
	return rows
}

func TestAPlanShowsWhatADenyDoesToNarrowerEntries(t *testing.T) {
	fromHost := allow("User:shop", acl.Write, acl.Topic, "ord*")
	fromHost.Host = "10.0.0.7"
	entries := []acl.Entry{
		fromHost,
		allow("User:billing", acl.Read, acl.Topic, "orders"),
		allow("User:billing", acl.Read, acl.Topic, "refunds"),
		allow("User:audit", acl.Read, acl.Topic, "*"),
	}
	check := func(got []string, want ...string) {
		t.Helper()
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	onBilling := deny("User:billing", acl.Read, acl.Topic, "ord*")
	check(accessRows(t, entries, change.OpCreateACL, onBilling),
		"access.topic.ord*: none -> none",
		"access.topic.orders: read, describe -> describe")
	check(accessRows(t, append(entries, onBilling), change.OpDeleteACL, onBilling),
		"access.topic.ord*: none -> none",
		"access.topic.orders: describe -> read, describe")
	check(accessRows(t, entries, change.OpCreateACL, deny(acl.Everyone, acl.All, acl.Topic, "ord*")),
		"access.topic.ord*: none -> none",
		"access.topic.ord*: User:audit: read, describe -> User:audit: none",
		"access.topic.ord*: User:shop from 10.0.0.7: write, describe -> User:shop from 10.0.0.7: none",
		"access.topic.orders: User:billing: read, describe -> User:billing: none")
}

func TestAPlanShowsOnlySoMuchOfAWideDeny(t *testing.T) {
	var entries []acl.Entry
	for i := range 200 {
		entries = append(entries, allow("User:billing", acl.Read, acl.Topic, fmt.Sprint("orders-", i)))
	}
	diff := build(t, closed(), entries, change.EntryOperation(change.OpCreateACL, deny("User:billing", acl.All, acl.Topic, "*"))).Plan.Actions[0].Diff
	if len(diff) != 53 || *diff[51].After != "and more, which is not shown" {
		t.Errorf("got %d rows", len(diff))
	}
}

// PostgreSQL takes no NUL, so a plan that held one could be written to Kafka and never recorded.
func TestOddTextOfForeignEntriesDoesNotReachAPlan(t *testing.T) {
	odd := allow("User:a\x00", acl.Read, acl.Topic, "ord\x00")
	odd.Host = "\x00"
	entries := []acl.Entry{odd, allow("User:b\x00", acl.Read, acl.Topic, "*")}
	for _, facts := range []resource.ACLFacts{closed(), {Settings: acl.Settings{AllowEveryone: new(false)}}} {
		result := build(t, facts, entries, change.EntryOperation(change.OpCreateACL, deny(acl.Everyone, acl.Read, acl.Topic, "ord*")))
		stored, err := json.Marshal([]any{result.Plan, result.Blocks})
		if err != nil || bytes.Contains(stored, []byte(`\u0000`)) || !bytes.Contains(stored, []byte(`User:a\\x00`)) {
			t.Errorf("got %s, %v", stored, err)
		}
	}
}
