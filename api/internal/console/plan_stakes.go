package console

import (
	"slices"
	"strings"
	"time"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/text/units"
	"github.com/topicgate/topicgate/internal/wire"
)

const namesInLine = 8

// stakeLine is one thing that steps cost.
type stakeLine struct {
	Label, Text string
	Grave       bool
}

// sum adds up figures of which some may be unknown. An unknown one never passes for zero.
type sum struct {
	total          int64
	known, unknown int
}

func (s *sum) add(n *int64) {
	if n == nil {
		s.unknown++
		return
	}
	s.known++
	s.total += *n
}

func (s sum) used() bool { return s.known+s.unknown > 0 }

// words gives the known part in the words of say.
func (s sum) words(say func(int64) string) string {
	switch {
	case s.known == 0:
		return "an unknown amount"
	case s.unknown > 0:
		return say(s.total) + ", and an unknown amount in " + plural(s.unknown, "more step")
	}
	return say(s.total)
}

func records(n int64) string { return plural(n, "record") }

// stakes is the stakes of any number of steps together.
type stakes struct {
	lostRecords, lostBytes, freed  sum
	loses                          bool
	losingActions, freedPrecisions []string
	replayed, skipped, copied      sum
	compacted, fewerCopies, risks  []string
	unmeasured                     int      // steps of high risk that no other line tells of
	lasting                        []string // the action of each step that has no undo
	lastWrite                      time.Time
	readers, principals            []string
	principalsUnknown              string
}

func (all *stakes) add(step *wire.Step) {
	s, action := step.Stake, change.ActionKind(step.Action)
	if step.NoUndo && step.Risk != string(change.Low) && !step.LosesData { // of a loss it goes without saying
		all.lasting = append(all.lasting, spaced(step.Action))
	}
	all.loses = all.loses || step.LosesData
	if step.Risk == string(change.High) {
		all.addRisks(step, s != nil && (s.Replayed != nil || step.LosesData))
	}
	switch {
	case s == nil:
		return
	case action.MovesReplicas():
		all.copied.add(s.Bytes)
	case s.Replayed != nil:
		all.replayed.add(s.Replayed)
		all.skipped.add(s.Skipped)
	case step.LosesData:
		all.lostRecords.add(s.Records)
		all.lostBytes.add(s.Bytes)
		all.losingActions = append(all.losingActions, step.Action)
		if action != change.AbortTransaction {
			all.freed.add(s.FreedBytes)
			all.freedPrecisions = append(all.freedPrecisions, s.FreedPrecision)
		}
	}
	all.addUsers(s)
}

// addRisks tells of a step of high risk in words, or else counts it. So the figures of other steps never hide it.
func (all *stakes) addRisks(step *wire.Step, hasFigure bool) {
	risks := risksOf(step)
	all.risks = append(all.risks, risks...)
	fewer := slices.DeleteFunc(slices.Clone(step.Diff), func(d wire.Diff) bool { return !dropsCopy(d) })
	switch {
	case slices.ContainsFunc(step.Diff, addsCompaction) && step.LosesData:
		all.compacted = append(all.compacted, step.Resource.Name)
	case len(fewer) > 0:
		all.fewerCopies = append(all.fewerCopies, plural(len(fewer), "partition")+" of "+step.Resource.Name)
	case !hasFigure && len(risks) == 0:
		all.unmeasured++
	case !hasFigure && step.Action == string(change.SetConfigs) && len(risks) < len(step.Diff):
		all.risks = append(all.risks, "other settings change too, so read the diff")
	}
}

func (all *stakes) addUsers(s *wire.Stake) {
	if s.LastWrite != nil && s.LastWrite.After(all.lastWrite) {
		all.lastWrite = *s.LastWrite
	}
	for kind, names := range map[string][]string{"group ": s.Groups, "connector ": s.Connectors, "Streams application ": s.Applications} {
		for _, name := range names {
			all.readers = append(all.readers, kind+name)
		}
	}
	for _, use := range s.Principals {
		who := use.Principal
		if use.Host != acl.Any {
			who += " from " + use.Host
		}
		all.principals = append(all.principals, who+" ("+strings.Join(use.Operations, ", ")+")")
	}
	if s.PrincipalsUnknown != "" {
		all.principalsUnknown = s.PrincipalsUnknown
	}
}

// stakeLines words what the steps cost, the gravest first.
func stakeLines(steps []wire.Step) (lines []stakeLine) {
	var all stakes
	for i := range steps {
		all.add(&steps[i])
	}
	add := func(shown bool, label, text string, grave bool) {
		if shown {
			lines = append(lines, stakeLine{Label: label, Text: text, Grave: grave})
		}
	}
	add(all.lostRecords.used(), "Lost for good", all.lost(), true)
	add(len(all.compacted) > 0, "Compacted away", "all but each key's latest record in "+some(all.compacted, namesInLine), true)
	add(len(all.fewerCopies) > 0, "Fewer copies", some(all.fewerCopies, namesInLine), true)
	add(len(all.risks) > 0, "The risk", strings.Join(distinct(all.risks), "; "), all.loses && !all.lostRecords.used())
	add(all.unmeasured > 0, "Not measured", "the high risk of "+plural(all.unmeasured, "step")+", for which Kafka has no figure", true)
	add(all.skipped.total > 0 || all.skipped.unknown > 0, "Never delivered", all.skipped.words(records), true)
	add(all.replayed.used(), "Delivered again", all.replayed.words(records), false)
	add(len(all.lasting) > 0, "No undo", plural(len(all.lasting), "step")+": "+strings.Join(distinct(all.lasting), ", "), false)
	add(len(all.readers) > 0, "Used by", some(distinct(all.readers), namesInLine), false)
	add(!all.lastWrite.IsZero(), "Last write seen", ago(all.lastWrite), false)
	add(len(all.principals) > 0, "Has access", some(distinct(all.principals), namesInLine), false)
	add(all.principalsUnknown != "", "May have access", "others, since "+all.principalsUnknown, false)
	add(all.copied.total > 0 || all.copied.unknown > 0, "To copy", all.copied.words(units.FormatBytes), false)
	add(all.freed.used(), "Frees on disk", all.frees(), false)
	return lines
}

func (all *stakes) lost() string {
	return all.lostRecords.words(func(n int64) string {
		if n == 0 {
			return "no record when this was planned, but any that it reaches by the time it is applied"
		}
		text := wire.RecordsBound(all.losingActions...) + " " + records(n)
		if all.lostBytes.unknown == 0 {
			text += " (" + strings.ReplaceAll(units.FormatBytes(all.lostBytes.total), " ", "\u00a0") + ")"
		}
		return text + " when planned"
	})
}

func (all *stakes) frees() string {
	return all.freed.words(func(n int64) string { return wire.FreedWords(n, all.freedPrecisions...) })
}

// lossPhrase is what an approver types to confirm a loss of data: the topic's name, and how many others lose some.
// It is empty if no step loses any.
func lossPhrase(steps []wire.Step) string {
	var topics []string
	for i := range steps {
		if step := &steps[i]; step.LosesData && step.Topic != nil {
			topics = append(topics, *step.Topic)
		} else if step.LosesData {
			topics = append(topics, step.Resource.Name)
		}
	}
	return some(distinct(topics), 1)
}

func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
