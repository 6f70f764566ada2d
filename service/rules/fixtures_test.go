package rules

import (
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

var (
	three    = Env{Brokers: 3, CleanersKnown: true}
	defaults = map[string]cluster.Setting{
		keyPolicy: {Value: "delete"}, keyRetentionMs: {Value: "604800000"}, keyRetentionBytes: {Value: "-1"}, keyCompactionLag: {Value: "0"},
		keyMinISR: {Value: "1"}, keyUnclean: {Value: "false"}, keySegmentBytes: {Value: "1073741824"}, keyMessageBytes: {Value: "1048588"},
	}
	names = map[cluster.Kind]string{
		cluster.ConsumerOffsets: "__consumer_offsets", cluster.TransactionState: "__transaction_state",
		cluster.ShareGroupState: "__share_group_state", cluster.RemoteLogMetadata: "__remote_log_metadata",
	}
)

// healthy is a topic as its owner would make it, on three brokers.
func healthy(kind cluster.Kind) Subject {
	s := Subject{SplitKeys: cluster.Known(0)}
	s.Name, s.Class.Kind, s.Configs.Inherited = "t", kind, defaults
	if name, ok := names[kind]; ok {
		s.Name = name
	}
	if slices.Contains(tableKinds, kind) {
		s = s.with("cleanup.policy=compact")
	} else if slices.Contains(logKinds, kind) {
		s = s.with("cleanup.policy=delete", "retention.ms=-1")
	}
	if slices.Contains(vitalKinds, kind) {
		s = s.with("min.insync.replicas=2")
	}
	return s.shaped(1, 3)
}

// with sets each key=value, and removes each bare key.
func (s Subject) with(edits ...string) Subject {
	for _, edit := range edits {
		if key, value, ok := strings.Cut(edit, "="); ok {
			s.Configs = s.Configs.With(map[string]string{key: value}, nil, defaults)
		} else {
			s.Configs = s.Configs.With(nil, []string{key}, defaults)
		}
	}
	return s
}

func (s Subject) inheriting(key, value string) Subject {
	s.Configs = s.Configs.With(nil, []string{key}, map[string]cluster.Setting{key: {Value: value}})
	return s
}

func (s Subject) shaped(partitions, replicas int) Subject {
	s.Partitions, s.Sizes, s.Offsets = nil, nil, nil
	brokers := []int32{1, 2, 3}[:replicas]
	for id := range int32(partitions) {
		s.Partitions = append(s.Partitions, cluster.Partition{ID: id, Leader: 1, Replicas: brokers, ISR: brokers})
		s.Sizes = append(s.Sizes, cluster.Known(1024))
		s.Offsets = append(s.Offsets, cluster.Range{Start: cluster.Known(0), End: cluster.Known(100)})
	}
	return s
}

func (s Subject) sized(sizes ...int64) Subject {
	s = s.shaped(len(sizes), 3)
	for i, size := range sizes {
		s.Sizes[i].Value = size
	}
	return s
}

func (s Subject) trimmed() Subject {
	s.Offsets = slices.Clone(s.Offsets)
	s.Offsets[0].Start.Value = 40
	return s
}

// inSync leaves the first partition that many replicas in sync; none takes it offline.
func (s Subject) inSync(n int) Subject {
	s.Partitions = slices.Clone(s.Partitions)
	p := &s.Partitions[0]
	if p.ISR = p.Replicas[:min(n, len(p.Replicas))]; n == 0 {
		p.Leader = cluster.NoLeader
	}
	return s
}

func (s Subject) edited(edit func(*Subject)) Subject {
	edit(&s)
	return s
}

func tentative(s *Subject) { s.Class.Tentative = true }

// brief prints findings as code:severity, with ! after a final one.
func brief(findings []change.Finding) string {
	var parts []string
	for _, f := range findings {
		part := f.Code + ":" + string(f.Severity)
		if f.Final {
			part += "!"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, " ")
}
