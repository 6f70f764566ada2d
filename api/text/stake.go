package text

import (
	"fmt"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/wire"
)

func (p *page) stake(action string, s wire.Stake) {
	if change.ActionKind(action).MovesReplicas() {
		p.line("  To copy: %s", size(s.Bytes))
		return
	}
	if action == string(change.AbortTransaction) {
		p.line("  Hidden for good: up to %s records in this partition", or(s.Records, unknown))
		return
	}
	var parts []string
	if s.Replayed != nil {
		parts = append(parts, fmt.Sprintf("%d records replayed, %s skipped", *s.Replayed, or(s.Skipped, unknown)))
	}
	if s.Bytes != nil {
		parts = append(parts, size(s.Bytes))
	}
	if s.Records != nil {
		parts = append(parts, fmt.Sprintf("%s %d records", wire.RecordsBound(action), *s.Records))
	}
	if s.LastWrite != nil {
		parts = append(parts, "last written at "+stamp(*s.LastWrite))
	}
	for i, names := range [][]string{s.Groups, s.Connectors, s.Applications} {
		if len(names) > 0 {
			parts = append(parts, []string{"groups ", "connectors ", "Streams applications "}[i]+strings.Join(names, ", "))
		}
	}
	if s.Replayed == nil && s.Records == nil && s.Bytes == nil {
		parts = slices.Insert(parts, 0, "an unknown amount")
	}
	p.line("  At stake: %s", strings.Join(parts, "; "))
	if s.Replayed == nil {
		p.line("  Frees on disk: %s", freed(s))
	}
	p.principalsAtStake(s)
}

func freed(s wire.Stake) string {
	if s.FreedBytes == nil {
		return "unknown"
	}
	return wire.FreedWords(*s.FreedBytes, s.FreedPrecision) + " of " + size(s.DiskBytes)
}
