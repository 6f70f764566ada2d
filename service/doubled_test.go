package service

import (
	"testing"

	"github.com/topicgate/topicgate/internal/core/change"
)

// A release without teams stored no resources, so only those with rights on all its topics see a change of its time.
func TestATeamMayNotSeeADoubleThatNamesNoResources(t *testing.T) {
	c := change.Change{Topics: []string{"orders"}, Resources: []string{change.GroupRef("billing").Right()}}
	if !readersMaySee(c, c) || readersMaySee(c, change.Change{Topics: c.Topics}) {
		t.Error("its team sees another change that names the group, and only such a one")
	}
}
