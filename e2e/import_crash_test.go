package e2e

import (
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/testenv/apitest"
)

// The crash test's rows for the steps that write a source's offsets to Kafka. The source has reached position 8.
var (
	importCrash = crashAction{
		name: "import_offsets", key: kmsg.Produce, event: "offsets.imported", prepare: leaveSourceOffset,
		op: func(c *crashScene) object { return importPosition(c.kafka.Prefix, "logs", 4) },
		done: func(c *crashScene) bool {
			return slices.Equal(c.sourceValues(), []string{positionBefore, positionImported})
		},
	}
	removalCrash = crashAction{
		name: "remove_source_offsets", key: kmsg.Produce, event: "offsets.deleted", prepare: leaveSourceOffset,
		op:   func(c *crashScene) object { return removeOffsets(c.kafka.Prefix, "logs") },
		done: func(c *crashScene) bool { return slices.Equal(c.sourceValues(), []string{positionBefore, "null"}) },
	}
)

const positionBefore, positionImported = `{"position":8}`, `{"position":4}`

func leaveSourceOffset(c *crashScene) {
	provisionStorage(c.Service, c.kafka)
	commitPosition(c.kafka, c.kafka.Prefix+"offsets", "logs", 8)
}

func (c *crashScene) sourceValues() []string {
	return valuesUnder(c.t, c.kafka, c.kafka.Prefix+"offsets", offsetKey("logs"))
}

// The connector has gone on from the imported offset to the one that it had before, so the values alone show no write.
func TestAnInterruptedImportOverwritesNoCommit(t *testing.T) {
	c := newCrashScene(t, apitest.Options{Binary: true})
	change, hold := c.runUpTo(importCrash, afterWrite)
	commitPosition(c.kafka, c.kafka.Prefix+"offsets", "logs", 8)
	c.killAt(hold)
	failed := c.Viewer.Wait(change).Problem(409, "change-failed", "is not overwritten", "may have been written").Change
	apitest.Equal(t, "the topic", c.sourceValues(), []string{positionBefore, positionImported, positionBefore})
	apitest.Equal(t, "the undo", *failed.Undo[0].Records[0].Value, positionBefore)
}

func TestAnInterruptedImportWritesNothingForAConnectorCreatedSince(t *testing.T) {
	c := newCrashScene(t, apitest.Options{Binary: true})
	change, hold := c.runUpTo(importCrash, beforeWrite)
	c.kafka.Write(&kgo.Record{
		Topic: c.kafka.Prefix + "configs",
		Key:   []byte("connector-logs"),
		Value: []byte(`{"properties":{"connector.class":"FileStreamSource","offsets.storage.topic":"${env:TOPIC}"}}`),
	})
	c.killAt(hold)
	c.Viewer.Wait(change).Problem(409, "change-failed", "a placeholder")
	apitest.Equal(t, "the topic", c.sourceValues(), []string{positionBefore})
}
