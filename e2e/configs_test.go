package e2e

import (
	"testing"

	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

func TestSettingOneConfigLeavesTheRestAlone(t *testing.T) {
	s, kafka, _ := onReal(t, apitest.Options{})
	topic := kafka.Prefix + "orders"
	kafka.Create(topic, 1, 1, configs{"segment.ms": "3600000", "compression.type": "zstd"})

	change := s.Apply(set(topic, "retention.ms", "1d"))
	apitest.Equal(t, "diff", change.Steps[0].Diff,
		[]wire.Diff{{Field: "configs.retention.ms", Before: new("604800000"), After: new("86400000"), Inherited: new("604800000")}})
	want := configs{"segment.ms": "3600000", "compression.type": "zstd", "retention.ms": "86400000"}
	apitest.Equal(t, "overrides on the broker", kafka.Topic(topic).Overrides, want)
	live := s.Viewer.Topic(topic)
	apitest.Equal(t, "overrides in the API", live.Configs, want)
	apitest.Equal(t, "source of an override", live.EffectiveConfigs["retention.ms"].Source, "topic")
	apitest.Equal(t, "an inherited value", live.EffectiveConfigs["cleanup.policy"], wire.EffectiveConfig{Value: new("delete"), Source: "default"})

	undo := s.Requester.Post(apitest.Main+"/changes", object{"operations": change.Undo}).Change(202)
	s.Approver.Approve(undo).Want(200)
	delete(want, "retention.ms")
	apitest.Equal(t, "overrides after the undo", kafka.Topic(topic).Overrides, want)
}

func TestTheLargestLongSurvivesEveryHop(t *testing.T) {
	s, kafka, _ := onReal(t, apitest.Options{})
	const largest, next = "9223372036854775807", "9223372036854775806"
	topic := kafka.Prefix + "orders"

	body := `{"name": "` + topic + `", "configs": {"retention.ms": ` + largest + `, "retention.bytes": ` + next + `}}`
	change := s.Approver.Approve(s.Requester.Post(topics, body).Change(202)).Change(200)
	want := configs{"retention.ms": largest, "retention.bytes": next}
	apitest.Equal(t, "on the broker", kafka.Topic(topic).Overrides, want)
	apitest.Equal(t, "live", s.Viewer.Topic(topic).Configs, want)
	apitest.Equal(t, "in the list", s.Viewer.Topics("q=" + topic).Items[0].Configs, want)
	apitest.Equal(t, "in the stored operation", change.Operations[0].Configs, map[string]wire.ConfigValue{"retention.ms": largest, "retention.bytes": next})
	for _, path := range []string{apitest.Path(change), apitest.Path(change) + "?format=text", topics + "/" + topic + "?format=text", "/history?type=topic.created&topic=" + topic} {
		apitest.Contains(t, s.Viewer.Get(path).Want(200).Body, largest, next)
	}
	apitest.Equal(t, "the same again", s.Requester.Post(topics, body).Change(200).State, "unchanged")

	// As floats these two are one number.
	s.Apply(set(topic, "retention.ms", next))
	apitest.Equal(t, "one less", kafka.Topic(topic).Overrides["retention.ms"], next)
}

func TestEqualValuesChangeNothing(t *testing.T) {
	s, kafka, proxy := onReal(t, apitest.Options{})
	topic := kafka.Prefix + "orders"
	kafka.Create(topic, 1, 1, configs{"cleanup.policy": "compact,delete", "retention.ms": "86400000"})

	for _, op := range []object{
		set(topic, "cleanup.policy", "delete, compact"), set(topic, "cleanup.policy", []string{"delete", "compact"}),
		set(topic, "retention.ms", "1d"), set(topic, "retention.ms", 86400000),
		{"op": "ensure", "topic": topic, "partitions": 1},
		{"op": "update", "topic": topic, "remove_configs": []string{"segment.ms"}},
	} {
		change := s.Requester.Request(op).Change(200)
		if change.State != "unchanged" || change.ID != nil {
			t.Errorf("%v gave a %s change with id %v, want an unchanged one with none", op, change.State, change.ID)
		}
	}
	apitest.Equal(t, "stored changes", len(s.Viewer.Changes("")), 0)
	apitest.Equal(t, "writes", proxy.Writes(), 0)
}
