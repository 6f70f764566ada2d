package connectors_test

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/connect"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
)

// The client tells refusals apart by a worker's words, so each is drawn from a real one.
func TestControllerOnRealConnect(t *testing.T) {
	k, ctx := apitest.Real(t), t.Context()
	p := k.Prefix
	lines, group, name := p+"lines", p+"group", "out ;?#+é"
	k.Create(lines, 1, 1, nil)
	k.Produce(lines, 0, 3)
	worker := testenv.StartConnect(t, testenv.Kafka(t), map[string]string{
		"group.id": p + "workers", "config.storage.topic": p + "configs", "offset.storage.topic": p + "offsets", "status.storage.topic": p + "status",
		"offset.storage.partitions": "1", "status.storage.partitions": "1",
	})
	t.Cleanup(func() {
		worker.Kill()
		_, _ = k.Admin.DeleteGroups(context.Background(), p+"workers", group)
	})
	worker.WaitReady(t)
	body, _ := json.Marshal(apitest.Object{"name": name, "config": apitest.Configs{
		"connector.class": "FileStreamSink", "file": t.TempDir() + "/out", "topics.regex": p + "li.*", "consumer.override.group.id": group,
	}})
	created, err := http.Post(worker.URL+"/connectors", "application/json", bytes.NewReader(body))
	if err != nil || created.StatusCode != http.StatusCreated {
		t.Fatal(created, err)
	}
	created.Body.Close()

	d := open(t, k, nil, config.Connect{Name: "etl", URL: worker.URL, ConfigTopic: p + "configs"}, config.Connect{Name: "rest", URL: worker.URL})
	controller := d.Controller()
	offsets := func() (all string) {
		found, err := d.LiveOffsets(ctx, "etl", name)
		if err != nil {
			t.Fatal(err)
		}
		for _, o := range found {
			all += string(o.Offset)
		}
		return all
	}
	putIn := func(state string) {
		apitest.Equal(t, "error", controller.SetState(ctx, "etl", name, state), nil)
		got, err := controller.TargetState(ctx, "etl", name)
		apitest.Equal(t, "target state", []any{got, err}, []any{state, nil})
		testenv.Eventually(t, "the status "+state, func() bool { got, _ := controller.TargetState(ctx, "rest", name); return got == state })
	}
	code := func(err error) string {
		if refusal := cluster.AsRefusal(err); refusal != nil {
			return refusal.Code
		}
		apitest.Equal(t, "error", err, nil)
		return ""
	}
	testenv.Eventually(t, "the sink to commit", func() bool { return offsets() == `{"kafka_offset":3}` })
	live, err := d.LiveConnector(ctx, "etl", name)
	apitest.Equal(t, "connector", []any{live.Type, live.Group, live.Topics, err}, []any{"sink", group, []string{lines}, nil})
	users, err := usersOf(t, d, lines)
	apitest.Equal(t, "users", []any{users[lines], err}, []any{"etl/" + name + " rest/" + name + " ", nil})

	one := []cluster.ConnectorOffset{{Partition: []byte(`{"kafka_topic":"` + lines + `","kafka_partition":0}`), Offset: []byte(`{"kafka_offset":1}`)}}
	putIn(cluster.ConnectorPaused)
	apitest.Equal(t, "while paused", code(controller.AlterOffsets(ctx, "etl", name, one)), connect.CodeNotStopped)
	putIn(cluster.ConnectorStopped)
	testenv.Eventually(t, "the offsets to be altered", func() bool { return code(controller.AlterOffsets(ctx, "etl", name, one)) == "" })
	apitest.Equal(t, "altered", offsets(), `{"kafka_offset":1}`)

	member, err := kgo.NewClient(kgo.SeedBrokers(k.Brokers...), kgo.ConsumerGroup(group), kgo.ConsumeTopics(lines), kgo.DisableAutoCommit())
	if err != nil {
		t.Fatal(err)
	}
	member.PollFetches(ctx)
	apitest.Equal(t, "altered under a member", code(controller.AlterOffsets(ctx, "etl", name, one)), connect.CodeGroupNotEmpty)
	apitest.Equal(t, "reset under a member", code(controller.ResetOffsets(ctx, "etl", name)), connect.CodeGroupNotEmpty)
	member.Close()
	apitest.Equal(t, "reset", code(controller.ResetOffsets(ctx, "etl", name))+offsets(), "")
	putIn(cluster.ConnectorRunning)

	for _, odd := range []string{"a/b", "a%b", `a\b`} {
		_, err := d.LiveConnector(ctx, "etl", odd)
		wantProblem(t, err, problem.Invalid, "in its name")
	}
	_, offsetsErr := d.LiveOffsets(ctx, "etl", "absent")
	_, stateErr := controller.TargetState(ctx, "etl", "absent")
	for _, err := range []error{
		offsetsErr, stateErr, controller.ResetOffsets(ctx, "etl", "absent"), controller.AlterOffsets(ctx, "etl", "absent", one),
		controller.SetState(ctx, "etl", "absent", cluster.ConnectorStopped), controller.SetState(ctx, "etl", "absent", cluster.ConnectorRunning),
	} {
		wantProblem(t, err, problem.ConnectorNotFound, "absent")
	}
}
