package executor

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/resource"
)

var (
	create    = change.Action{Kind: change.Create, Topic: "orders"}
	configure = change.Action{Kind: change.SetConfigs, Topic: "orders"}
	label     = change.Action{Kind: change.SetMetadata, Topic: "orders"}
	remove    = change.Action{Kind: change.Delete, Topic: "orders"}
	reassign  = change.Action{Kind: change.Reassign, Topic: "orders"}
	commit    = change.Action{Kind: change.CommitOffsets, Group: "billing", Topic: "orders"}
	dropGroup = change.Action{Kind: change.DeleteGroup, Group: "billing"}
	reset     = change.Action{
		Kind:      change.ResetConnector,
		Connector: &change.ConnectorReset{ConnectorRef: change.ConnectorRef{Cluster: "etl", Name: "archive"}},
	}

	errTimeout = errors.New("timed out")
	errUnsent  = fmt.Errorf("%w: connection refused", cluster.ErrNotSent)

	done        = resource.Sighting{Done: true}
	untouched   = resource.Sighting{Untouched: true, Instead: "it is as it was"}
	neither     = resource.Sighting{Instead: "it is something else"}
	doneAndMore = resource.Sighting{Done: true, Besides: "there is more"}
)

func refusal(code string) error { return &cluster.Refusal{Code: code, Message: "no"} }

func requireStep(t *testing.T, name string, state change.StepState, says string, wantState change.StepState, want string) {
	t.Helper()
	if state != wantState || !strings.Contains(says, want) || want == "" && says != "" {
		t.Errorf("%s: got %s with %q, want %s with %q", name, state, says, wantState, want)
	}
}

func TestWhatAnAnswerMeans(t *testing.T) {
	const look = change.StepApplying // the answer is not enough
	for name, c := range map[string]struct {
		action            change.Action
		answer            error
		tries, triesAfter int
		state             change.StepState
		says              string
	}{
		"yes, to a topic's write":      {configure, nil, 1, 1, look, ""},
		"yes, to one sent only once":   {commit, nil, 1, 1, change.StepApplied, ""},
		"no":                           {configure, refusal("INVALID_CONFIG"), 1, 1, change.StepFailed, "Kafka refuses to set the configs of orders"},
		"no, about a group":            {dropGroup, refusal("NON_EMPTY_GROUP"), 1, 1, change.StepFailed, "Kafka refuses to delete group billing"},
		"no, after an unanswered try":  {configure, refusal("INVALID_CONFIG"), 2, 2, look, ""},
		"no, as to a repeated create":  {create, refusal("TOPIC_ALREADY_EXISTS"), 1, 1, look, ""},
		"no, as to a repeated delete":  {remove, refusal("UNKNOWN_TOPIC_ID"), 1, 1, look, ""},
		"no, as to a group's repeated": {dropGroup, refusal("GROUP_ID_NOT_FOUND"), 1, 1, look, ""},
		"later":                        {create, refusal("THROTTLING_QUOTA_EXCEEDED"), 3, 2, change.StepPending, "no"},
		"never sent":                   {commit, errUnsent, 1, 0, change.StepPending, "connection refused"},
		"none":                         {commit, errTimeout, 1, 1, look, ""},
	} {
		step := change.Step{State: change.StepApplying, Tries: c.tries}
		if settled := takeAnswer(&step, c.action, c.answer); settled != (c.state != look) || step.Tries != c.triesAfter {
			t.Errorf("%s: settled is %t, after %d tries", name, settled, step.Tries)
		}
		requireStep(t, name, step.State, step.Error, c.state, c.says)
	}
}

func TestWhatTheClusterShowsAfterAnAnswer(t *testing.T) {
	exists, gone := refusal("TOPIC_ALREADY_EXISTS"), refusal("UNKNOWN_TOPIC_ID")
	for name, c := range map[string]struct {
		action change.Action
		seen   resource.Sighting
		answer error
		tries  int
		state  change.StepState
		says   string
	}{
		"accepted and shown":                 {configure, done, nil, 1, change.StepApplied, ""},
		"accepted, and not shown":            {configure, untouched, nil, 1, change.StepFailed, "accepted the write to orders, but does not show it"},
		"accepted, and edited since":         {create, doneAndMore, nil, 1, change.StepApplied, ""},
		"refused as a repeat of our own":     {create, done, exists, 1, change.StepApplied, ""},
		"refused, and it is another's topic": {create, doneAndMore, exists, 1, change.StepFailed, "someone else's work, since there is more"},
		"refused, and not shown":             {create, untouched, exists, 2, change.StepFailed, "Kafka refuses to create orders"},
		"unanswered, and another's topic":    {create, doneAndMore, errTimeout, 1, change.StepFailed, "someone else's work"},
		"deleted and made anew by another":   {remove, doneAndMore, gone, 1, change.StepFailed, "someone else's work"},
		"made anew after our earlier try":    {remove, doneAndMore, gone, 2, change.StepApplied, ""},
		"made anew after no answer":          {remove, doneAndMore, errTimeout, 1, change.StepApplied, ""},
		"unanswered, and without effect":     {configure, untouched, errTimeout, 1, change.StepPending, "timed out"},
		"metadata that is as planned from":   {label, untouched, nil, 1, change.StepApplied, ""},
		"metadata that another has changed":  {label, neither, nil, 1, change.StepFailed, "it is something else"},
	} {
		state, says := verdict(c.action, c.seen, c.answer, c.tries)
		requireStep(t, name, state, says, c.state, c.says)
	}
}

func TestWhatACrashLeft(t *testing.T) {
	const refused = "Kafka refuses to create orders"
	for name, c := range map[string]struct {
		action change.Action
		stored string // the step's error, which holds a refusal that was kept
		seen   resource.Sighting
		state  change.StepState
		says   string
	}{
		"the write landed":                  {configure, "", done, change.StepApplied, ""},
		"it did not":                        {configure, "", untouched, change.StepPending, "no answer"},
		"neither state":                     {configure, "", neither, change.StepFailed, "neither the old state nor the new"},
		"a commit landed":                   {commit, "", done, change.StepApplied, ""},
		"a commit is not sent again":        {commit, "", untouched, change.StepFailed, "not sent twice"},
		"nor is a group's deletion":         {dropGroup, "", untouched, change.StepFailed, "not sent twice"},
		"our topic, edited in the meantime": {create, "", doneAndMore, change.StepApplied, ""},
		"another's topic, as Kafka said":    {create, refused, doneAndMore, change.StepFailed, refused},
		"metadata is simply stored":         {label, "", untouched, change.StepApplied, ""},
	} {
		answer := keptAnswers([]change.Step{{State: change.StepApplying, Tries: 1, Error: c.stored}})[0]
		state, says := verdict(c.action, c.seen, answer, 1)
		requireStep(t, name, state, says, c.state, c.says)
	}
}

func TestWhichWritesAreWaitedFor(t *testing.T) {
	for name, c := range map[string]struct {
		action             change.Action
		seen               resource.Sighting
		answer             error
		promised, possible bool
	}{
		"shown":                             {create, done, errTimeout, false, false},
		"accepted":                          {create, untouched, nil, true, false},
		"known to the controller alone":     {create, untouched, refusal("TOPIC_ALREADY_EXISTS"), true, false},
		"refused, and something else there": {create, neither, refusal("TOPIC_ALREADY_EXISTS"), false, true},
		"unanswered":                        {create, untouched, errTimeout, false, true},
		"not written to Kafka":              {label, untouched, nil, false, false},
	} {
		promised, possible := awaited(writeOf(c.action), []resource.Sighting{c.seen}, []error{c.answer})
		if promised != c.promised || possible != c.possible {
			t.Errorf("%s: promised is %t, and possible %t", name, promised, possible)
		}
	}
}

func TestWhatAnAbandonedStepLeaves(t *testing.T) {
	const failed, applied = change.StepFailed, change.StepApplied
	rates := []change.RateChange{{Broker: 2, Before: cluster.Rates{Leader: new("500")}}}
	for name, c := range map[string]struct {
		action      change.Action
		saved       *change.Saved
		state       change.StepState
		says        string
		unconfirmed bool
	}{
		"a plain write":             {remove, nil, failed, "may or may not have taken effect; check orders", false},
		"a commit that had moved":   {commit, &change.Saved{}, failed, "check group billing", false},
		"a move":                    {reassign, &change.Saved{}, failed, "its move may be going on", false},
		"a move that had arrived":   {reassign, &change.Saved{Outcome: applied}, failed, "its replicas had arrived", false},
		"a topic's throttle":        {reassign, &change.Saved{Throttled: map[string][]string{"key": {"0:1"}}}, failed, "take its throttles off", false},
		"a broker's rates":          {reassign, &change.Saved{Rates: rates}, failed, "broker 2 back to leader 500, follower unset", false},
		"a reset before it is sent": {reset, &change.Saved{ConnectorState: "PAUSED"}, failed, "not reset, and connector archive may be left stopped; it was PAUSED", false},
		"a reset on its way":        {reset, &change.Saved{Sent: true}, failed, "may have been reset", true},
		"a reset that was refused":  {reset, &change.Saved{Sent: true, Outcome: failed}, failed, "were not reset", false},
		"a reset that was done":     {reset, &change.Saved{Sent: true, Outcome: applied}, applied, "its offsets were reset", false},
	} {
		step := change.Step{State: change.StepApplying, Error: "earlier", Saved: c.saved}
		leave(&step, c.action)
		requireStep(t, name, step.State, step.Error, c.state, c.says)
		if !strings.HasPrefix(step.Error, "earlier; ") || c.saved != nil && c.saved.Unconfirmed != c.unconfirmed {
			t.Errorf("%s: left as %+v, with %+v", name, step, c.saved)
		}
	}
}

func TestTheHistoryGetsOnlyWhatTookEffect(t *testing.T) {
	purge := change.Action{
		Kind:   change.DeleteRecords,
		Topic:  "orders",
		Expect: change.Fields{change.FieldID: new("id")},
		Target: change.Fields{"start_offset.0": new("10"), "start_offset.1": new("10")},
		Diff: []change.Diff{
			{Field: "start_offset.0", Before: new("3"), After: new("10")},
			{Field: "start_offset.1", Before: new("0"), After: new("10")},
		},
		Stake: &change.Stake{Records: new(int64(17))},
	}
	halfPurged := resource.Facts{
		View: cluster.View{Topics: []cluster.Topic{{Name: "orders", ID: "id"}}},
		Logs: map[cluster.TopicPartition]cluster.Range{
			{Topic: "orders"}:               {Start: cluster.Known(10)},
			{Topic: "orders", Partition: 1}: {Start: cluster.Known(0)},
		},
	}
	for name, c := range map[string]struct {
		action change.Action
		state  change.StepState
		after  resource.Facts
		want   string // the event's summary; none if there is no event
	}{
		"applied":                    {purge, change.StepApplied, halfPurged, "orders: purge 17 records"},
		"failed in one partition":    {purge, change.StepFailed, halfPurged, "orders: purge 7 records"},
		"to be sent again":           {purge, change.StepPending, halfPurged, ""},
		"refused, so never read":     {purge, change.StepFailed, resource.Facts{}, ""},
		"failed, and all or nothing": {remove, change.StepFailed, halfPurged, ""},
	} {
		var got string
		if action, changed := effectOf(change.Step{State: c.state}, c.action, c.after); changed {
			got = eventOf(change.Change{}, action).Summary
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
