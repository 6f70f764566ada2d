package connectcluster

import (
	"bytes"
	"context"
	"maps"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/connectrecord"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// writeAllCopies refills the sources' own offsets topics before anything is stopped, since a stop can restart any task.
// What fails here is tried again, and reported, in the source's turn.
func (r *restoring) writeAllCopies(ctx context.Context) error {
	held, err := r.run.Readers().Workers.Held(ctx, r.cluster)
	if err != nil {
		return err
	}
	for _, c := range held {
		if c.OffsetsTopic == "" || c.OffsetsTopic == r.cluster.OffsetTopic || !slices.Contains(r.planned.Connectors, c.Name) {
			continue
		}
		gap, err := r.finder.find(ctx, c)
		if err == nil && len(gap.Copies) > 0 {
			if r.progress.Copied == nil {
				r.progress.Copied = map[string]change.Diff{}
			}
			r.progress.Copied[c.Name] = diffOf(gap)
			err = r.writeCopies(ctx, gap)
		}
		if err != nil && !resource.IsFailure(err) && !problem.ConnectorNotFound.Is(err) {
			return err
		}
	}
	return nil
}

// writeCopies appends records of the Connect cluster's topic to a source's own, each at its home there.
// The source is not stopped for it: until they are written, only its tasks know where it stands.
func (r *restoring) writeCopies(ctx context.Context, gap resource.Gap) error {
	if len(gap.Copies) == 0 {
		return nil
	}
	name, from := gap.Connector.OffsetsTopic, r.run.Readers().Records
	topic, exists, err := from.Classified(ctx, name)
	if err != nil {
		return err
	}
	if !exists {
		return resource.Failuref("its offsets topic %s was deleted", name)
	}
	if !topic.Class.Kind.Special() { // the workers name it, which this replica may have yet to see
		topic.Class.Kind = cluster.ConnectOffsets
	}
	unread := maps.Clone(r.finder.logs[name].next)
	for records := gap.Copies; len(records) > 0; {
		for i := range records {
			records[i].Partition = connectrecord.Home(records[i].Key, len(topic.Partitions))
		}
		for chunk := range slices.Chunk(records, offsetsAtOnce) {
			err := r.ask(ctx, "write its offsets to "+name, func(ctx context.Context, to resource.Writers) error {
				return to.Records.Append(ctx, topic, chunk)
			})
			if err != nil {
				return err
			}
		}
		var tail []cluster.Record
		if unread, err = resource.ReadEach(ctx, from, topic, unread, func(record cluster.Record) { tail = append(tail, record) }); err != nil {
			return err
		}
		records = buriedBy(records, tail)
	}
	return nil
}

// buriedBy returns what the source committed just before a record of the same key was written over it. That must be written again.
func buriedBy(written, tail []cluster.Record) (buried []cluster.Record) {
	byKey := map[string][]cluster.Record{}
	for _, record := range tail {
		byKey[string(record.Key)] = append(byKey[string(record.Key)], record)
	}
	for _, ours := range written {
		all := byKey[string(ours.Key)]
		isOurs := func(record cluster.Record) bool { return bytes.Equal(record.Value, ours.Value) }
		theirs := slices.DeleteFunc(slices.Clone(all), isOurs)
		if len(theirs) > 0 && isOurs(all[len(all)-1]) {
			buried = append(buried, theirs[len(theirs)-1])
		}
	}
	return buried
}
