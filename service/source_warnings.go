package service

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/text/words"
	"github.com/topicgate/topicgate/service/internal/source"
	"github.com/topicgate/topicgate/service/rules"
)

// warnOfFiles returns a warning for each topic on which the steps go against its file. These are added once the
// plan is built, and no recheck makes them, so they change neither its rights nor its digest and cannot make it stale.
func (r Request) warnOfFiles(caller access.Caller, actions []change.Action, before cluster.View) []change.Finding {
	against := map[string][]change.Diff{}
	var warnings []change.Finding
	for _, action := range actions {
		topic, _ := before.Topic(action.Topic)
		if !action.Ref().IsTopic() || topic.File == nil || topic.File.Left || r.isFileOf(caller, topic) {
			continue
		}
		if action.Kind == change.Delete {
			warnings = append(warnings, willUndo(topic, "will create the topic again, empty"))
			continue
		}
		for _, d := range action.Diff {
			if wanted, undoes := source.Undoes(topic.File.Wants, d.Field, d.After); undoes {
				against[topic.Name] = append(against[topic.Name], change.Diff{Field: d.Field, Before: d.After, After: wanted})
			}
		}
	}
	for name, differences := range against {
		topic, _ := before.Topic(name)
		outcome := "will undo this"
		if slices.ContainsFunc(differences, func(d change.Diff) bool { return d.Field == change.FieldPartitions }) {
			outcome = "will be refused, since Kafka cannot make partitions fewer"
		}
		warnings = append(warnings, willUndo(topic, outcome+": with this change, "+source.Describe(differences)))
	}
	return warnings
}

func willUndo(topic cluster.Topic, outcome string) change.Finding {
	return change.Finding{
		Code:     rules.SourceWillUndo,
		Severity: change.Warning,
		Topic:    topic.Name,
		Message:  fmt.Sprintf("The next apply of %s %s.", source.Name(*topic.File), outcome),
		Remedy:   "Make the same edit in that file.",
	}
}

// sourceNotes tells a file's author which topics it drops, and which it takes over. These findings are not stored:
// they name topics that have no step, which an approver of the change may have no right to see.
func (s *Service) sourceNotes(ctx context.Context, caller access.Caller, r Request, c change.Change, before cluster.View) ([]change.Finding, error) {
	if c.Listing == nil {
		return nil, nil
	}
	held, err := s.store.TopicsHeld(ctx, fileOf(c))
	if err != nil {
		return nil, err
	}
	var notes []change.Finding
	note := func(message, remedy string) {
		notes = append(notes, change.Finding{Code: rules.SourceChanges, Severity: change.Info, Message: message, Remedy: remedy})
	}
	if dropped := leaving(caller, c, held); len(dropped) > 0 {
		note("The file no longer lists "+words.ListSome(dropped, namesShown)+". Nothing is deleted.",
			"Each gets the finding "+rules.SourceLeft+" until a file lists it, or it is deleted or released.")
	}
	taken := map[string][]string{}
	for _, listed := range c.Listing.Topics {
		if topic, _ := before.Topic(listed.Name); topic.File != nil && !topic.File.Left && !r.isFileOf(caller, topic) {
			from := source.Name(*topic.File)
			taken[from] = append(taken[from], topic.Name)
		}
	}
	for _, from := range slices.Sorted(maps.Keys(taken)) {
		note("The file takes over "+words.ListSome(taken[from], namesShown)+" from "+from+".",
			"List each topic in one file only, or the two will take it from each other.")
	}
	return notes, nil
}
