package service

import (
	"slices"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// OffsetsCursor names the first item of a page of a connector's offsets. Its zero value starts the first page.
type OffsetsCursor struct {
	Partition []byte                 `json:"partition,omitempty"`
	Ignored   bool                   `json:"ignored,omitempty"` // the ignored offsets follow all the others
	Position  cluster.TopicPartition `json:"position,omitzero"` // of a sink
}

// OffsetsPage is part of a connector's offsets. Next is nil on the last page.
type OffsetsPage struct {
	Offsets   []cluster.ConnectorOffset
	Ignored   []cluster.ConnectorOffset
	Positions []cluster.Position
	Next      *OffsetsCursor
}

// Page returns up to limit offsets or, for a sink, up to limit positions with their offsets.
func (o ConnectorOffsets) Page(from OffsetsCursor, limit int) (page OffsetsPage) {
	if len(o.Positions) > 0 {
		return o.pageOfPositions(from.Position, limit)
	}
	first := string(from.Partition)
	if !from.Ignored {
		for offset := range o.EachOffset(first) {
			if len(page.Offsets) == limit {
				page.Next = &OffsetsCursor{Partition: offset.Partition}
				return page
			}
			page.Offsets = append(page.Offsets, offset)
		}
		first = ""
	}
	for offset := range o.EachIgnored(first) {
		if len(page.Offsets)+len(page.Ignored) == limit {
			page.Next = &OffsetsCursor{Partition: offset.Partition, Ignored: true}
			return page
		}
		page.Ignored = append(page.Ignored, offset)
	}
	return page
}

func (o ConnectorOffsets) pageOfPositions(first cluster.TopicPartition, limit int) (page OffsetsPage) {
	start, _ := slices.BinarySearchFunc(o.Positions, first, func(p cluster.Position, wanted cluster.TopicPartition) int {
		return cluster.ComparePartitions(p.TopicPartition, wanted)
	})
	page.Positions = o.Positions[start:]
	if len(page.Positions) > limit {
		page.Next = &OffsetsCursor{Position: page.Positions[limit].TopicPartition}
		page.Positions = page.Positions[:limit]
	}
	page.Offsets = sinkOffsets(page.Positions)
	return page
}
