package connector

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/fields"
)

// This file decides what has become of a restart. Connect answers before any worker has acted, and
// reports a task as RUNNING before it has touched a record. So neither proves that the restart has worked.

const (
	// noticeTimeout is for the workers to act on a restart.
	noticeTimeout = 30 * time.Second
	// startTimeout is for the tasks to start. Some connect to a database first.
	startTimeout = 3 * time.Minute
	// steadyTime is how long they must then keep running. It lets a sink join its group and meet the record that it failed on.
	steadyTime = 10 * time.Second
)

// restart is what a step saves before its request.
type restart struct {
	Instances []mark `json:"instances"` // those to restart
	// State is the one that they are expected to come back in, if that is known. A paused connector stays paused.
	State string `json:"state"`
}

// mark is an instance at one moment. Its mark changes when a worker acts on it.
type mark struct {
	ID     int    `json:"id"`
	State  string `json:"state"`
	Report int64  `json:"report"` // see cluster.ConnectorStatus.Reports
}

const noReport = -1

func marksOf(status cluster.ConnectorStatus) (marks []mark) {
	for _, instance := range status.Instances() {
		report, known := status.Reports[instance.ID]
		if !known {
			report = noReport
		}
		marks = append(marks, mark{ID: instance.ID, State: instance.State, Report: report})
	}
	return marks
}

// sameAs is true unless something shows that a worker has acted.
func (m mark) sameAs(other mark) bool {
	sameReport := m.Report == other.Report || m.Report == noReport || other.Report == noReport
	return m.ID == other.ID && m.State == other.State && sameReport
}

func restartOf(status cluster.ConnectorStatus, onlyFailed bool) restart {
	return restart{
		Instances: slices.DeleteFunc(marksOf(status), func(m mark) bool { return onlyFailed && m.State != cluster.ConnectorFailed }),
		State:     status.Target,
	}
}

func (r restart) diff() (diffs []change.Diff) {
	after := cmp.Or(r.State, cluster.ConnectorRunning)
	for _, m := range r.Instances {
		name := "tasks." + strconv.Itoa(m.ID)
		if m.ID == cluster.ConnectorItself {
			name = fieldState
		}
		diffs = append(diffs, change.Diff{Field: name, Before: &m.State, After: &after})
	}
	return diffs
}

// untouched returns those of the earlier marks that the status still shows.
func untouched(earlier []mark, status cluster.ConnectorStatus) []mark {
	now := marksOf(status)
	return slices.DeleteFunc(slices.Clone(earlier), func(m mark) bool { return !slices.ContainsFunc(now, m.sameAs) })
}

// restartWatch judges a series of looks at a connector.
type restartWatch struct {
	meantToRun bool
	waiting    []mark // the instances on which no worker has been seen to act
	last       []mark
	changedAt  time.Duration // when last was first seen
}

func (r restart) watch() restartWatch {
	return restartWatch{meantToRun: r.State == cluster.ConnectorRunning, waiting: r.Instances}
}

// look takes the status at some time after the request. Once it is over, failure is empty if the restart has worked.
func (w *restartWatch) look(status cluster.ConnectorStatus, at time.Duration) (over bool, failure string) {
	w.waiting = untouched(w.waiting, status)
	now := marksOf(status)
	if !slices.EqualFunc(now, w.last, mark.sameAs) {
		w.changedAt = at
	}
	w.last = now
	unchangedFor := at - w.changedAt

	behind := slices.DeleteFunc(status.Instances(), func(instance cluster.Task) bool {
		return cluster.IsTargetState(instance.State) && instance.State == status.State
	})
	lacksTasks := status.State == cluster.ConnectorRunning && len(status.Tasks) == 0
	switch {
	case len(w.waiting) > 0:
		return at > noticeTimeout, "its status has not changed: " + describeStates(w.waitingIn(status))
	case len(status.Failures()) > 0:
		// The workers read the status topic too, so for a moment they can show the old FAILED beside a new report.
		return unchangedFor > resource.SettleTime || at > startTimeout, describeStates(status.Failures())
	case w.meantToRun && (status.State == cluster.ConnectorPaused || status.State == cluster.ConnectorStopped):
		return unchangedFor > resource.SettleTime || at > startTimeout, "it is now " + status.State + ", so its tasks do not run"
	case len(behind) > 0:
		return at > startTimeout, "it takes too long to start: " + describeStates(behind)
	case lacksTasks:
		return unchangedFor > noticeTimeout || at > startTimeout, "it has no tasks"
	case unchangedFor < steadyTime:
		return at > startTimeout+steadyTime, "its tasks keep starting anew"
	}
	return true, ""
}

func (w *restartWatch) waitingIn(status cluster.ConnectorStatus) []cluster.Task {
	return slices.DeleteFunc(status.Instances(), func(instance cluster.Task) bool {
		return !slices.ContainsFunc(w.waiting, func(m mark) bool { return m.ID == instance.ID })
	})
}

// describeStates gives phrases such as "task 0 (java.io.IOException) is FAILED".
func describeStates(instances []cluster.Task) string {
	phrases := make([]string, len(instances))
	for i, instance := range instances {
		phrases[i] = fmt.Sprintf("%s is %s", instance.Label(), instance.State)
	}
	return fields.JoinSome(phrases)
}
