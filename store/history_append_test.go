package store_test

import (
	"testing"

	"github.com/topicgate/topicgate/internal/core/change"
)

func TestMoreEventsThanOneStatementTakesMakeOneChain(t *testing.T) {
	db := migrated(t)
	must(t, db.appendEvents(1001)) // of two each
	must(t, db.appendEvents(1))
	if head := db.verify(change.Link{}); head.Fault != nil || head.Position != 2004 {
		t.Errorf("got %+v, %+v", head, head.Fault)
	}
}
