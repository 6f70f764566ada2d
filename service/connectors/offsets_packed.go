package connectors

import (
	"encoding/json"
	"iter"
	"slices"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/packedmap"
)

// EachOffset gives the offsets in order, less those whose partition sorts before first.
func (l Location) EachOffset(first string) iter.Seq[cluster.ConnectorOffset] {
	return eachOf(l.Offsets, l.packed, first)
}

// EachIgnored does the same for the offsets that workers ignore.
func (l Location) EachIgnored(first string) iter.Seq[cluster.ConnectorOffset] {
	return eachOf(l.Ignored, l.packedIgnored, first)
}

// eachOf reads offsets that are either listed or packed.
func eachOf(listed []cluster.ConnectorOffset, packed packedmap.View, first string) iter.Seq[cluster.ConnectorOffset] {
	return func(yield func(cluster.ConnectorOffset) bool) {
		for _, offset := range listed {
			if string(offset.Partition) >= first && !yield(offset) {
				return
			}
		}
		for partition, offset := range packed.From(first) {
			if !yield(cluster.ConnectorOffset{Partition: json.RawMessage(partition), Offset: json.RawMessage(offset)}) {
				return
			}
		}
	}
}

// Unpacked returns the location with all its offsets in Offsets and Ignored.
func (l Location) Unpacked() Location {
	l.Offsets, l.Ignored = slices.Collect(l.EachOffset("")), slices.Collect(l.EachIgnored(""))
	l.packed, l.packedIgnored = packedmap.View{}, packedmap.View{}
	return l
}
