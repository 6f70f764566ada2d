package connector

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/connectrecord"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/rules"
)

// judgeRecords gives each connector's findings once, although it may have a step for each of two topics.
func judgeRecords(s *resource.State, actions []change.Action) (findings []change.Finding) {
	var refs []change.Ref
	writes := map[change.Ref]rules.OffsetsWrite{}
	for _, action := range actions {
		if !writesRecords(action) {
			continue
		}
		ref := action.Ref()
		write, seen := writes[ref]
		if !seen {
			refs = append(refs, ref)
		}
		facts := s.Sources[keyOf(ref)]
		write.Topics = topicNames(facts)
		write.WorkersDown = (facts.Exists || facts.MayExist) && !facts.Stopped
		if action.Kind == change.ImportOffsets {
			write.NotCreated = write.NotCreated || !facts.Exists && countOffsets(action.Target) > 0
			write.Replaced = max(write.Replaced, countReplaced(action))
			if slices.Index(write.Topics, action.Topic) == 0 { // the one that the connector reads
				write.Have, write.Target = offsetsMoved(action)
				write.SpacedKeys = spacedKeys(action)
			}
		}
		writes[ref] = write
	}
	for _, ref := range refs {
		findings = append(findings, rules.JudgeOffsetsWrite(ref, writes[ref])...)
	}
	return findings
}

func countReplaced(action change.Action) (count int) {
	for _, diff := range action.Diff {
		if diff.Before != nil {
			count++
		}
	}
	return count
}

func offsetsMoved(action change.Action) (before, after rules.SourceOffsets) {
	before, after = rules.SourceOffsets{}, rules.SourceOffsets{}
	for _, diff := range action.Diff {
		if partition := connectrecord.Canonical([]byte(strings.TrimPrefix(diff.Field, change.OffsetPrefix))); partition != nil {
			before[*partition] = diff.Before
			after[*partition] = diff.After
		}
	}
	return before, after
}

// spacedKeys returns the keys of new offsets that have white space between their parts, which no worker writes.
// They are not refused, since the undo of a removal must be able to put back whatever was there.
func spacedKeys(action change.Action) (keys []string) {
	for _, name := range action.Target.Names() {
		key := strings.TrimPrefix(name, recordPrefix)
		var compact bytes.Buffer
		if action.Target[name] != nil && json.Compact(&compact, []byte(key)) == nil && compact.String() != key {
			keys = append(keys, key)
		}
	}
	return keys
}
