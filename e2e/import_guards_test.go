package e2e

import (
	"fmt"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/topicgate/topicgate/internal/testenv/apitest"
)

func TestARemovalOfValuesThatAreNoOffsetsCanBeUndone(t *testing.T) {
	s, kafka, _ := onReal(t, apitest.Options{})
	provisionStorage(s, kafka)
	topic := kafka.Prefix + "offsets"
	commitPosition(kafka, topic, "logs", 8)
	for i, value := range []string{"", "null", "hunter2\x00", "{\"position\":\"\xff\"}"} {
		key := fmt.Sprintf(`["logs",{"filename":"%d.log"}]`, i)
		kafka.Write(&kgo.Record{Topic: topic, Partition: homeOf(key, 5), Key: []byte(key), Value: []byte(value)})
	}

	done := s.Apply(removeOffsets(kafka.Prefix, "logs"))
	applyUndo(s, done)
	apitest.Equal(t, "the offset", valuesUnder(t, kafka, topic, offsetKey("logs")), []string{positionBefore, "null", positionBefore})
	apitest.Lacks(t, s.Log()+s.Tables(), "hunter2")
}
