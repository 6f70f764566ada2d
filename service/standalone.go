package service

import (
	"fmt"
	"maps"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/offsetfile"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/text/suggest"
	"github.com/topicgate/topicgate/internal/text/words"
	"github.com/topicgate/topicgate/service/rules"
)

// ImportRequest asks for the offsets in a standalone worker's file to be written to a Connect cluster's topics:
// those of the connectors in only, or else all. What is wrong with the file is in the request's Faults.
func ImportRequest(connectCluster string, data []byte, only []string) Request {
	file, err := offsetfile.Parse(data)
	if err != nil {
		return Request{Faults: []problem.Fault{{Kind: problem.UnreadableFile, Detail: err.Error()}}}
	}
	if len(file.Offsets) == 0 {
		detail := "the offsets file is whole, but holds no offsets, so there is nothing to import. " +
			"Only sources have any there; a sink's are in its consumer group, connect-<name>, from which it goes on under the same name"
		return Request{Faults: []problem.Fault{{Kind: problem.Invalid, Detail: detail}}}
	}
	records := map[string][]change.OffsetRecord{}
	for _, offset := range file.Offsets {
		records[offset.Connector] = append(records[offset.Connector], change.OffsetRecord{Key: offset.Key, Value: offset.Value})
	}
	names := slices.Sorted(maps.Keys(records))

	var request Request
	for _, name := range only {
		if records[name] == nil {
			detail := fmt.Sprintf("the file holds no offsets of %s, as it holds none of any sink; %s", problem.Quote(name), suggest.Hint(name, names))
			request.Faults = append(request.Faults, problem.Fault{Kind: problem.Invalid, Detail: detail})
		}
	}
	contents := rules.OffsetsFile{Unwrapped: file.Unwrapped, Ignored: file.Ignored}
	for _, name := range names {
		contents.Connectors = append(contents.Connectors, fmt.Sprintf("%s (%s)", problem.Quote(name), countRecords(records[name])))
		if len(only) == 0 || slices.Contains(only, name) {
			request.Operations = append(request.Operations, change.Operation{
				Op:             change.OpImportOffsets,
				ConnectCluster: connectCluster,
				Connector:      name,
				Records:        records[name],
			})
		}
	}
	request.Findings = rules.JudgeOffsetsFile(contents)
	return request
}

func countRecords(records []change.OffsetRecord) string {
	var removed int
	for _, record := range records {
		if record.Value == nil {
			removed++
		}
	}
	counted := words.Count(len(records)-removed, "offset")
	if removed > 0 {
		counted += fmt.Sprintf(" and %d removed", removed)
	}
	return counted
}
