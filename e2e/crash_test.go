package e2e

import (
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
	"github.com/topicgate/topicgate/service/plan"
)

// crashPoint is a place in the course of one action.
type crashPoint string

const (
	beforeIntent  crashPoint = "before the intent"
	afterIntent   crashPoint = "after the intent"
	greeting      crashPoint = "in the greeting" // with which the client tries a connection before a write
	beforeWrite   crashPoint = "before the write"
	afterWrite    crashPoint = "after the write"
	beforeOutcome crashPoint = "before the outcome"
	afterOutcome  crashPoint = "after the outcome"
)

type crashHold interface {
	Wait()
	Release()
	Drop()
}

// runUpTo has the action approved, and returns once the executor is held at the point.
func (c *crashScene) runUpTo(a crashAction, point crashPoint) (wire.Change, crashHold) {
	if a.prepare != nil {
		a.prepare(c)
	}
	c.writesBefore = c.proxy.Writes()
	var hold crashHold
	switch point {
	case beforeIntent, afterIntent, greeting:
		hold = holdStep(c.t, c.Options.Database, "applying", point != beforeIntent)
	case beforeWrite:
		hold = c.proxy.HoldRequest(a.key)
	case afterWrite:
		hold = c.proxy.HoldReply(a.key)
	case beforeOutcome, afterOutcome:
		hold = holdStep(c.t, c.Options.Database, "applied", point == afterOutcome)
	}
	change := requesterOf(c.Service, a.admin).Request(a.op(c)).Change(202)
	apitest.Equal(c.t, "steps", stepOutcomes(change), []string{a.name + " pending"})
	c.Approver.ApproveOnly(change).Want(202)
	hold.Wait()
	switch point {
	case greeting:
		trap := c.proxy.HoldReply(kmsg.ApiVersions)
		hold.Release()
		trap.Wait()
		return change, trap
	case afterWrite:
		testenv.Eventually(c.t, "the write to show", func() bool { return a.done(c) })
		if a.written != nil {
			a.written(c)
		}
	}
	return change, hold
}

// requireEnding checks how a change that was interrupted at the point ends. Its action is then done, at the second asking if need be.
func (c *crashScene) requireEnding(a crashAction, point crashPoint, change wire.Change) {
	if a.once && (point == afterIntent || point == greeting || point == beforeWrite) {
		// Nobody can tell that from a write which arrived and was overtaken by the group's own.
		c.Viewer.Wait(change).Problem(409, "change-failed", "not sent twice", "0 of 1")
		apitest.Equal(c.t, "events", allEventTypes(c.Viewer, change), []string{"change.requested", "change.approved", "change.failed"})
		apitest.Equal(c.t, "done", a.done(c), false)
		change = c.Apply(a.op(c))
	}
	apitest.Equal(c.t, "steps", stepOutcomes(c.Viewer.Wait(change).Change(200)), []string{a.name + " applied"})
	apitest.Equal(c.t, "events", allEventTypes(c.Viewer, change), applied(a.event))
	apitest.Equal(c.t, "done", a.done(c), true)
}

func (a crashAction) writes() int {
	if a.local {
		return 0
	}
	return 1
}

// requireAftermath counts the writes of all replicas, and then runs the action's own checks, which may write more.
func (c *crashScene) requireAftermath(a crashAction, writesOfOthers int) {
	apitest.Equal(c.t, "writes", c.proxy.Writes()-c.writesBefore+writesOfOthers, a.writes())
	if a.after != nil {
		a.after(c)
	}
}

func requesterOf(s *apitest.Service, admin bool) apitest.Client {
	if admin {
		return s.Admin
	}
	return s.Requester
}

// killAt kills the replica and lets its lease run out at once: nothing that it sent is still on the way.
func (c *crashScene) killAt(hold crashHold) (successors *apitest.Proxy) {
	c.Program.Kill()
	hold.Drop()
	openSQLSession(c.t, c.Options.Database).run("UPDATE changes SET lease_until = now()")
	c.Service, successors = c.successor()
	return successors
}

func killedAt(t *testing.T, a crashAction, point crashPoint) {
	c := a.scene(t, apitest.Options{Binary: true})
	change, hold := c.runUpTo(a, point)
	successors := c.killAt(hold)
	c.requireEnding(a, point, change)
	c.requireAftermath(a, successors.Writes())
}

func lostAt(t *testing.T, a crashAction, point crashPoint) {
	c := a.scene(t, apitest.Options{Config: shortLease})
	change, hold := c.runUpTo(a, point)
	hold.Drop()
	c.requireEnding(a, point, change)
	c.requireAftermath(a, 0)
}

func frozenAt(t *testing.T, a crashAction, point crashPoint) {
	c := a.scene(t, apitest.Options{Binary: true, Config: shortLease})
	frozen := c.Service
	change, hold := c.runUpTo(a, point)
	frozen.Program.Freeze()
	hold.Release()
	var peers *apitest.Proxy
	c.Service, peers = c.successor()
	c.requireEnding(a, point, change)

	db := openSQLSession(t, c.Options.Database)
	db.run("CREATE TEMPORARY TABLE before AS SELECT c::text || s::text AS row FROM changes c JOIN change_steps s ON change_id = id")
	events := allEventTypes(c.Viewer, change)
	frozen.Program.Signal(syscall.SIGCONT)
	frozen.Stop() // it has then done all that it ever will
	apitest.Equal(t, "rows written on waking", db.holds("EXISTS (SELECT c::text || s::text FROM changes c JOIN change_steps s ON change_id = id EXCEPT TABLE before)"), false)
	apitest.Equal(t, "events", allEventTypes(c.Viewer, change), events)
	c.requireAftermath(a, peers.Writes())
}

// crashFault is something that can befall the executor, and the points at which it can.
type crashFault struct {
	name   string
	test   func(*testing.T, crashAction, crashPoint)
	points []crashPoint
}

var crashFaults = []crashFault{
	{"killed", killedAt, []crashPoint{beforeIntent, afterIntent, beforeWrite, afterWrite, beforeOutcome, afterOutcome}},
	{"lost", lostAt, []crashPoint{beforeWrite, afterWrite}},
	{"frozen", frozenAt, []crashPoint{beforeIntent, afterIntent, greeting, afterWrite, beforeOutcome}},
}

// crashSample has every action and every point. The tag long runs the rest of the table.
var crashSample = []string{
	"create killed after the outcome",
	"set_configs killed before the outcome",
	"add_partitions killed before the intent",
	"set_metadata killed after the intent",
	"reassign killed before the write",
	"reassign lost after the write",
	"move_replicas killed after the write",
	"elect_leaders killed before the write",
	"delete frozen in the greeting",
	"delete_records killed after the write",
	"delete_records lost after the write",
	"commit_offsets killed before the outcome",
	"delete_offsets killed after the write",
	"delete_group killed after the write",
	"abort_transaction killed after the write",
	"import_offsets killed before the write",
	"remove_source_offsets killed after the write",
	"grant killed after the write",
	"revoke killed before the outcome",
	"create_acl killed before the write",
	"delete_acl killed after the write",
}

func runCrashTable(t *testing.T, sample bool) {
	t.Parallel()
	for _, a := range crashActions {
		for _, fault := range crashFaults {
			for _, point := range fault.points {
				name := a.name + " " + fault.name + " " + string(point)
				if exists := !a.local || !slices.Contains([]crashPoint{greeting, beforeWrite, afterWrite}, point); exists && slices.Contains(crashSample, name) == sample {
					t.Run(name, func(t *testing.T) { fault.test(t, a, point) })
				}
			}
		}
	}
}

func TestAnInterruptedActionEndsRight(t *testing.T) { runCrashTable(t, true) }

// This is the part of the resources' contract that lies here. It needs no server.
func TestEveryStepHasARowInTheCrashTest(t *testing.T) {
	hasRow := map[string]bool{"reset_connector_offsets": len(connectorCrashes) > 0}
	for _, name := range killedAtEveryWrite {
		hasRow[name] = true
	}
	for _, crash := range lifecycleCrashes {
		hasRow[crash.verb+"_connector"] = true
	}
	for _, a := range crashActions {
		hasRow[a.name] = slices.ContainsFunc(crashSample, func(name string) bool { return strings.HasPrefix(name, a.name+" ") })
	}
	for _, kind := range plan.Kinds() {
		if !hasRow[string(kind)] {
			t.Errorf("%s needs a row in crashActions, and one of its cases in crashSample", kind)
		}
	}
}
