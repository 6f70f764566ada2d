//go:build long && linux

package e2e

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/topicgate/topicgate/internal/testenv/apitest"
)

func TestHalfAMillionSplitKeysAreRebuiltIn300MB(t *testing.T) {
	const count, before, after = 500_000, 25, 31
	kafka := apitest.Real(t)
	topic := kafka.Prefix + "offsets"
	kafka.Create(topic, after, 1, configs{"cleanup.policy": "compact"})
	want, split := configs{}, 0
	var records []*kgo.Record
	for i := range count {
		hash := sha256.Sum256(fmt.Append(nil, i))
		key := fmt.Sprintf(`["files",{"bucket":"example-data-lake","key":"landing/payments/part-%07d-%x.parquet"}]`, i, hash[:16])
		want[key] = fmt.Sprintf(`{"position":%d,"etag":"%x"}`, i, hash[16:])
		records = append(records,
			&kgo.Record{Topic: topic, Partition: homeOf(key, before), Key: []byte(key), Value: []byte(`{"position":0}`), Timestamp: time.Now().Add(-time.Hour)},
			&kgo.Record{Topic: topic, Partition: homeOf(key, after), Key: []byte(key), Value: []byte(want[key])})
		if homeOf(key, before) != homeOf(key, after) {
			split++
		}
		if len(records) == 10_000 {
			kafka.Write(records...)
			records = nil
		}
	}
	s := apitest.Start(t, apitest.Options{
		Binary: true, Brokers: kafka.Brokers, Cluster: fmt.Sprintf("connect: [{name: etl, group_id: %sworkers, offset_topic: %s}]", kafka.Prefix, topic),
	})
	c := s.Requester.Request(rebuild(topic)).Change(202)
	apitest.Equal(t, "conflicts listed", len(c.Steps[0].Diff), 1000)
	apitest.Contains(t, c.Summary, fmt.Sprintf("500000 offsets, settle %d split keys (1000 listed, and %d more)", split, split-1000))
	wantPeakUnder300MB(t, s, "the plan")
	s.Approver.Approve(c).Want(200)
	wantPeakUnder300MB(t, s, "the rebuild")
	apitest.Equal(t, "the offsets are the winners", maps.Equal(lastOffsets(t, kafka, topic), want), true)
}
