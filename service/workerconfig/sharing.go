package workerconfig

import (
	"fmt"
	"maps"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

// apart reports whether two workers seem to use different Kafka clusters. Only MirrorMaker's aliases make that certain.
func apart(a, b Worker) (seems, certain bool) {
	if a.Target != "" && b.Target != "" && a.Form == formProperties && a.Line == b.Line {
		return a.Target != b.Target, a.Target != b.Target
	}
	return len(a.servers) > 0 && len(b.servers) > 0 && !overlap(a.servers, b.servers), false
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(server string) bool { return slices.Contains(b, server) })
}

// join makes one entry of the workers of one Connect cluster.
func (r *reader) join(workers []Worker, w Worker) []Worker {
	identity := w.ConnectCluster()
	if w.GroupID == "" || len(identity.Storage()) < len(stores) {
		return append(workers, w)
	}
	for i, other := range workers {
		seems, certain := apart(other, w)
		if certain || other.ConnectCluster() != identity {
			continue
		}
		for j, t := range w.Topics {
			if have := other.Topics[j]; t.settled && have.settled && !t.madeLike(have) && !r.overflows() {
				r.note(change.Warning, codeRepeated, t.line).on(t.Name).
					says("This worker would create %s otherwise than the one at line %d. On one Kafka cluster, whichever starts first decides.", t.Name, other.Line).
					remedy("Give all workers of the group the same %s* settings.", t.prefix)
			}
		}
		// Staging and production often share their names. Neither must get the other's counts.
		if !seems || slices.EqualFunc(other.Topics, w.Topics, Topic.madeLike) {
			workers[i].Names, workers[i].servers = append(workers[i].Names, w.Names...), append(workers[i].servers, w.servers...)
			workers[i].exactlyOnce = other.exactlyOnce.or(w.exactlyOnce)
			return workers
		}
	}
	return append(workers, w)
}

// overflows bounds the findings on pairs of workers, which grow with the square of their number.
func (r *report) overflows() bool { return len(r.findings) > 10*maxFindings }

func (t Topic) madeLike(other Topic) bool {
	return t.Partitions == other.Partitions && t.ReplicationFactor == other.ReplicationFactor && maps.Equal(t.Configs, other.Configs)
}

func (r *reader) checkSharing(workers []Worker) {
	for i, w := range workers {
		for _, other := range workers[:i] {
			seems, certain := apart(other, w)
			if certain || r.overflows() {
				continue
			}
			severity, where := change.Error, fmt.Sprintf("at line %d", other.Line)
			if seems {
				where += ", if their different bootstrap.servers lead to one Kafka cluster"
				severity = change.Warning
			}
			r.clash(w, other.ConnectCluster(), severity, where)
		}
	}
}

// clash reports the topics that a worker shares with another group, and those in which it differs from its own.
func (r *report) clash(w Worker, other cluster.ConnectCluster, severity change.Severity, where string) {
	if w.GroupID == "" || other.GroupID == "" {
		return
	}
	theirs := other.Storage()
	for _, t := range w.Topics {
		switch {
		case t.Name == "":
		case w.GroupID != other.GroupID && slices.Contains(slices.Collect(maps.Values(theirs)), t.Name):
			r.note(severity, codeShared, t.line).on(t.Name).
				says("Group %q shares %s with the Connect cluster whose group.id is %q, %s. They overwrite each other's connectors, states or offsets without any error.",
					w.GroupID, t.Name, other.GroupID, where).
				remedy("Give each Connect cluster three topics of its own or, if these are workers of one cluster, the same group.id.")
		case w.GroupID == other.GroupID && theirs[t.Kind] != "" && theirs[t.Kind] != t.Name:
			r.note(severity, codeGroupSplit, t.line).on(t.Name).
				says("This worker uses %s, but group.id %q uses %s, %s. They join one group and disagree about its state.", t.Name, other.GroupID, theirs[t.Kind], where).
				remedy("Give all workers of a group the same three topics or, if this is another Connect cluster, its own group.id.")
		}
	}
}
