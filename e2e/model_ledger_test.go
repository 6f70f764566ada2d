package e2e

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

// modelFault befalls the next write.
type modelFault struct{ killed, arrives bool }

var modelFaults = []modelFault{{killed: true, arrives: true}, {killed: true}, {arrives: true}, {}}

// modelLedger is the test's own account of who has approved what, and of each write that reached Kafka.
type modelLedger struct {
	mu       sync.Mutex
	t        *testing.T
	db       sqlSession
	armed    []modelFault
	sprung   int
	consents map[string][]string // by change
	outside  map[string]int      // edits so far, by topic
	writes   map[modelStep][]modelWrite
}

type modelStep struct {
	Change, Topic, Action string
	Index                 int
}

// modelWrite is how things stood when a write was sent.
type modelWrite struct{ consents, outsideEdits int }

func newModelLedger(t *testing.T, database string) *modelLedger {
	return &modelLedger{t: t, db: openSQLSession(t, database), consents: map[string][]string{}, outside: map[string]int{}, writes: map[modelStep][]modelWrite{}}
}

func (l *modelLedger) arm(fault modelFault) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.armed = append(l.armed, fault)
}

func (l *modelLedger) consent(change wire.Change, subject string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if subject != change.RequestedBy && !slices.Contains(l.consents[*change.ID], subject) {
		l.consents[*change.ID] = append(l.consents[*change.ID], subject)
	}
}

func (l *modelLedger) editedOutside(topic string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.outside[topic]++
}

func (l *modelLedger) nextFault() (fault modelFault, armed bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.armed) == 0 {
		return fault, false
	}
	fault, l.armed, l.sprung = l.armed[0], l.armed[1:], l.sprung+1
	return fault, true
}

// interceptor is for the proxy of the replica that kill ends.
func (l *modelLedger) interceptor(kill func()) apitest.Interceptor {
	return func(request kmsg.Request, forward func()) bool {
		fault, armed := l.nextFault()
		if !armed || fault.arrives {
			l.note(request)
			forward()
		}
		if fault.killed {
			kill()
		}
		return !armed
	}
}

// note finds the step behind each item of a write. The database says only whose write it is.
func (l *modelLedger) note(request kmsg.Request) {
	l.mu.Lock()
	defer l.mu.Unlock()
	action, subjects := writtenBy(request)
	for _, subject := range subjects {
		rows, _ := l.db.Query(l.t.Context(), `
			SELECT c.id, a->>'topic', a->>'kind', s.index FROM changes c JOIN change_steps s ON s.change_id = c.id, json_extract_path(c.plan, 'actions', s.index::text) a
			WHERE c.state = 'applying' AND s.state IN ('applying', 'pending') AND a->>'kind' = $1 AND $2 IN (a->>'topic', a->'expect'->>'id')`, action, subject)
		step, err := pgx.CollectExactlyOneRow(rows, pgx.RowToStructByPos[modelStep])
		if err != nil {
			l.t.Errorf("%s of %s was sent without exactly one intent: %v", action, subject, err)
			continue
		}
		if purge, ok := request.(*kmsg.DeleteRecordsRequest); ok {
			l.requireApprovedCuts(step, purge)
		}
		if _, throttle := request.(*kmsg.IncrementalAlterConfigsRequest); throttle && action == "reassign" {
			continue // it needs the move's intent, but is not the move
		}
		l.writes[step] = append(l.writes[step], modelWrite{len(l.consents[step.Change]), l.outside[step.Topic]})
	}
}

// requireApprovedCuts holds a purge to the offsets of its plan, so that it spares what was written since.
func (l *modelLedger) requireApprovedCuts(step modelStep, purge *kmsg.DeleteRecordsRequest) {
	var target map[string]string
	err := l.db.QueryRow(l.t.Context(), `SELECT plan->'actions'->$2::int->'target' FROM changes WHERE id = $1`, step.Change, step.Index).Scan(&target)
	for _, topic := range purge.Topics {
		for _, p := range topic.Partitions {
			if topic.Topic == step.Topic && target[fmt.Sprint("start_offset.", p.Partition)] != fmt.Sprint(p.Offset) {
				l.t.Errorf("%+v cuts partition %d at %d, but its plan says %v (%v)", step, p.Partition, p.Offset, target, err)
			}
		}
	}
}

// writtenBy names the action that a request carries, and its topics, by name or id.
func writtenBy(request kmsg.Request) (action string, subjects []string) {
	switch r := request.(type) {
	case *kmsg.CreateTopicsRequest:
		return "create", wire.Each(r.Topics, func(t kmsg.CreateTopicsRequestTopic) string { return t.Topic })
	case *kmsg.IncrementalAlterConfigsRequest:
		subjects = wire.Each(r.Resources, func(r kmsg.IncrementalAlterConfigsRequestResource) string { return r.ResourceName })
		switch key := r.Resources[0].Configs[0].Name; {
		case strings.HasSuffix(key, rateSuffix):
			return "reassign", nil // a broker's rate belongs to no topic, and may be put back after its move
		case key == leaderThrottled || key == followerThrottled:
			return "reassign", subjects
		}
		return "set_configs", subjects
	case *kmsg.DeleteRecordsRequest:
		return "delete_records", wire.Each(r.Topics, func(t kmsg.DeleteRecordsRequestTopic) string { return t.Topic })
	case *kmsg.CreatePartitionsRequest:
		return "add_partitions", wire.Each(r.Topics, func(t kmsg.CreatePartitionsRequestTopic) string { return t.Topic })
	case *kmsg.AlterPartitionAssignmentsRequest:
		return "reassign", wire.Each(r.Topics, func(t kmsg.AlterPartitionAssignmentsRequestTopic) string { return t.Topic })
	case *kmsg.DeleteTopicsRequest:
		return "delete", wire.Each(r.Topics, func(t kmsg.DeleteTopicsRequestTopic) string {
			return base64.RawURLEncoding.EncodeToString(t.TopicID[:])
		})
	}
	return kmsg.NameForKey(request.Key()), []string{"anything"}
}

func (l *modelLedger) requireApprovedAndSingle(c apitest.Client) {
	l.mu.Lock()
	defer l.mu.Unlock()
	changes, states := map[string]wire.Change{}, map[string]int{}
	for _, listed := range c.Changes("") {
		change := apitest.Decode[wire.Change](c.Get("/changes/"+*listed.ID), 200)
		changes[*listed.ID] = change
		states[change.State]++
		l.requireAccounted(c, change)
	}
	l.t.Logf("changes: %v; steps written: %d; faults: %d", states, len(l.writes), l.sprung)
	if states["applied"] == 0 || l.sprung == 0 {
		l.t.Error("the run applied nothing or met no fault, so it proves nothing; choose another seed")
	}
	for step, writes := range l.writes {
		change := changes[step.Change]
		// An approval counts if the test had sent it before the write, and the service took it.
		approvals := slices.DeleteFunc(slices.Clone(change.Approvals), func(a wire.Approval) bool {
			return !slices.Contains(l.consents[step.Change][:writes[0].consents], a.By)
		})
		if len(approvals) < approvalsDue(change) {
			l.t.Errorf("%+v was written with %d approvals at %s risk", step, len(approvals), change.Risk)
		}
		if state := change.Steps[step.Index].State; state == "pending" || state == "skipped" {
			l.t.Errorf("%+v was written, but is %s in a change that is %s", step, state, change.State)
		}
		// An outsider who undoes a write whose reply was lost makes it look lost too. A move that is cut short takes a second request.
		disturbed := writes[len(writes)-1].outsideEdits > writes[0].outsideEdits || step.Action == "reassign" && change.State != "applied"
		// A purge goes to each leader, and repeating it at the approved offsets removes nothing more.
		if len(writes) > 1 && !disturbed && step.Action != "delete_records" {
			l.t.Errorf("%+v was written %d times", step, len(writes))
		}
	}
}

func approvalsDue(change wire.Change) int {
	if change.Risk == "high" {
		return 2
	}
	return 1
}

// requireAccounted checks that a change has ended once or lacks an approval, and that each applied step has one event.
func (l *modelLedger) requireAccounted(c apitest.Client, change wire.Change) {
	var endings []string
	var topicEvents, applied, cutShort int
	for _, kind := range allEventTypes(c, change) {
		if strings.HasPrefix(kind, "topic.") {
			topicEvents++
		} else if kind != "change.requested" && kind != "change.approved" {
			endings = append(endings, kind)
		}
	}
	for _, step := range change.Steps {
		if step.State == "applied" {
			applied++
		} else if step.Action == "reassign" || step.Action == "delete_records" {
			cutShort++
		}
	}
	if change.State == "pending" && len(endings) > 0 { // a refresh may have ended it since it was read
		change = c.Get(apitest.Path(change)).Change(200)
	}
	if change.State == "pending" {
		apitest.Equal(l.t, *change.ID+": endings, and approvals missing", []any{len(endings), len(change.Approvals) < approvalsDue(change)}, []any{0, true})
	} else {
		apitest.Equal(l.t, *change.ID+": endings", endings, []string{"change." + change.State})
	}
	if topicEvents < applied || topicEvents > applied+cutShort || (change.State == "applied") != (applied == len(change.Steps)) {
		l.t.Errorf("%s is %s with the steps %q and %d events on topics", *change.ID, change.State, stepOutcomes(change), topicEvents)
	}
}
