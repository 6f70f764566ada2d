package acl_test

import (
	"fmt"
	"testing"

	"github.com/topicgate/topicgate/internal/core/acl"
)

func TestAGrantLeavesOutWhatItsOwnPrefixesCover(t *testing.T) {
	grant := acl.Grant{
		Principal:   "User:pay",
		Host:        acl.Any,
		As:          acl.Streams,
		Application: "pay",
		Reads:       []string{"pay-in", "orders.*", "orders.eu"},
		Writes:      []string{"orders.eu"},
	}
	var got []string
	for _, entry := range grant.Entries(acl.Worker{}) {
		got = append(got, fmt.Sprint(entry.Operation, " ", entry.Resource))
	}
	const want = "[read group pay read topic orders.* write topic orders.eu create topic pay-* delete topic pay-* read topic pay-* write topic pay-*]"
	if fmt.Sprint(got) != want {
		t.Errorf("got %v", got)
	}
}
