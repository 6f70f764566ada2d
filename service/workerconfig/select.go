package workerconfig

import (
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/problem"
)

// On returns the workers whose topics belong on one Kafka cluster. A file that uses only one needs no telling;
// otherwise the target (an alias, or a worker's name) picks it, or else the cluster's addresses do.
// The error says what to send.
func (f File) On(target string, addresses []string) ([]Worker, error) {
	stored := slices.DeleteFunc(slices.Clone(f.Workers), func(w Worker) bool { return w.Mode == Standalone })
	if len(stored) == 0 {
		return nil, nil
	}
	var targets []string
	several := false
	for _, w := range stored {
		if targets = append(targets, w.Target); w.Target == "" {
			targets = append(targets, w.Names...)
		}
		seems := slices.ContainsFunc(stored, func(other Worker) bool { seems, _ := apart(w, other); return seems })
		several = several || seems || w.Target != "" && w.Form == formProperties
	}
	if target == "" && !several {
		return stored, nil
	}
	lower := strings.Split(strings.ToLower(strings.Join(addresses, ",")), ",")
	chosen := slices.DeleteFunc(stored, func(w Worker) bool {
		if target != "" {
			return w.Target != target && !slices.Contains(w.Names, target)
		}
		return !overlap(w.servers, lower)
	})
	if len(chosen) > 0 {
		return chosen, nil
	}
	slices.Sort(targets)
	choices := strings.Join(slices.DeleteFunc(slices.Compact(targets), func(name string) bool { return name == "" }), ", ")
	switch {
	case choices == "":
		return nil, problem.Invalid.New("the file's workers have no names for target to pick from; leave it out, and send only the workers of this Kafka cluster")
	case target != "":
		return nil, problem.Invalid.New("the file has no target %s; use one of: %s", problem.Quote(target), choices)
	}
	return nil, problem.Invalid.New("the file spans several Kafka clusters, and its bootstrap.servers do not show which is meant; add target= with one of: %s", choices)
}

// TopicNames lists the workers' topics, once each.
func TopicNames(workers []Worker) []string {
	var names []string
	for _, w := range workers {
		for _, name := range w.ConnectCluster().Storage() {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
