package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

const connectClusters = apitest.Main + "/connect-clusters"

// askWorker calls Connect's REST API behind the service's back.
func askWorker(t *testing.T, worker *testenv.Worker, method, path string, body any) {
	t.Helper()
	data, _ := json.Marshal(body)
	testenv.Eventually(t, "the worker to take "+method+" "+path, func() bool {
		request, err := http.NewRequestWithContext(t.Context(), method, worker.URL+path, bytes.NewReader(data))
		if err != nil {
			t.Fatal(err)
		}
		request.Header.Set("Content-Type", "application/json")
		reply, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer reply.Body.Close()
		if reply.StatusCode/100 != 2 && reply.StatusCode != http.StatusConflict {
			t.Fatalf("%s %s: %s", method, path, reply.Status)
		}
		return reply.StatusCode != http.StatusConflict
	})
}

func offsetsPath(connectCluster, connector string) string {
	return connectClusters + "/" + connectCluster + "/connectors/" + url.PathEscape(connector) + "/offsets"
}

// offsetsInBrief is an answer's type, place, offsets, lag and whether it is orphaned; or its status.
func offsetsInBrief(reply apitest.Reply) string {
	if reply.Status != http.StatusOK {
		return fmt.Sprint(reply.Status)
	}
	o := apitest.Decode[wire.ConnectorOffsets](reply, 200)
	brief, _ := json.Marshal([]any{o.StoredIn, wire.Each(o.Offsets, func(o wire.ConnectOffset) json.RawMessage { return o.Offset }), o.Lag, o.Orphaned})
	return o.Type + " " + string(brief)
}

func connectorsInBrief(list wire.ConnectorList) []string {
	return wire.Each(list.Items, func(c wire.Connector) string {
		brief, _ := json.Marshal([]any{c.Type, c.State, wire.Each(c.Tasks, func(t wire.ConnectorTask) string { return t.State }), c.Topics})
		return c.Name + " " + string(brief)
	})
}

func TestConnectorsAndTheirOffsetsOnRealConnect(t *testing.T) {
	t.Parallel()
	kafka := apitest.Real(t)
	const secret = "hunter2-of-a-connector"
	p := kafka.Prefix
	lines, more, own, group := p+"lines", p+"more", p+"own-offsets", p+"archivists"
	source, ownSource, sink, ownSink, failed := "a in/100% é", "b-own", p+"c out", p+"d-own", "e/failed"
	kafka.Create(lines, 1, 1, nil)
	kafka.Create(more, 1, 1, nil)
	worker := testenv.StartConnect(t, testenv.Kafka(t), map[string]string{
		"group.id": p + "workers", "config.storage.topic": p + "configs", "offset.storage.topic": p + "offsets", "status.storage.topic": p + "status",
		"offset.storage.partitions": "2", "status.storage.partitions": "2",
	})
	t.Cleanup(func() {
		worker.Kill()
		_, _ = kafka.Admin.DeleteGroups(context.Background(), p+"workers", group, "connect-"+sink)
	})
	var properties strings.Builder
	for key, value := range worker.Properties {
		fmt.Fprintf(&properties, "%s=%s\r\n", key, value)
	}
	file := apitest.WriteFile(t, "worker.properties", properties.String())
	s := apitest.Start(t, apitest.Options{Brokers: kafka.Brokers, Cluster: fmt.Sprintf("refresh: 2s\nconnect: [{name: etl, url: %q, worker_config: %q}]", worker.URL, file)})
	worker.WaitReady(t)

	in, out := apitest.WriteFile(t, "in.txt", "one\ntwo\nthree\n"), t.TempDir()
	for name, config := range map[string]configs{
		source:    {"connector.class": "FileStreamSource", "file": in, "topic": lines},
		ownSource: {"connector.class": "FileStreamSource", "file": in, "topic": more, "offsets.storage.topic": own},
		sink:      {"connector.class": "FileStreamSink", "file": out + "/1", "topics": lines},
		ownSink:   {"connector.class": "FileStreamSink", "file": out + "/2", "topics.regex": p + "mor.", "consumer.override.group.id": group},
		failed:    {"connector.class": "FileStreamSink", "file": out + "/no/" + secret, "topics": lines, "consumer.override.group.id": p + "failed"},
	} {
		config["database.password"] = secret
		askWorker(t, worker, http.MethodPost, "/connectors", object{"name": name, "config": config})
	}
	brief := func(kind, store, name, offset, lag string, orphaned bool) string {
		return fmt.Sprintf(`%s [{"kind":%q,"name":%q},[%s],%s,%t]`, kind, store, name, offset, lag, orphaned)
	}
	offsets := map[string]string{
		source:    brief("source", "topic", p+"offsets", `{"position":14}`, "null", false),
		ownSource: brief("source", "topic", own, `{"position":14}`, "null", false),
		sink:      brief("sink", "group", "connect-"+sink, `{"kafka_offset":3}`, "0", false),
		ownSink:   brief("sink", "group", group, `{"kafka_offset":3}`, "0", false),
		failed:    brief("sink", "group", p+"failed", "", "null", false),
	}
	listed := map[string]string{
		source:    fmt.Sprintf(`["source","RUNNING",["RUNNING"],[%q]]`, lines),
		ownSource: fmt.Sprintf(`["source","RUNNING",["RUNNING"],[%q]]`, more),
		sink:      fmt.Sprintf(`["sink","PAUSED",["PAUSED"],[%q]]`, lines),
		ownSink:   fmt.Sprintf(`["sink","RUNNING",["RUNNING"],[%q]]`, more),
		failed:    fmt.Sprintf(`["sink","RUNNING",["FAILED"],[%q]]`, lines),
	}
	await := func(what string, want any, got func() any) {
		t.Helper()
		var last string
		testenv.Eventually(t, what, func() bool {
			if now := fmt.Sprint(got()); now != last {
				last = now
				t.Logf("%s: %s", what, last)
			}
			return last == fmt.Sprint(want)
		})
	}
	awaitOffsets := func() {
		t.Helper()
		for name, want := range offsets {
			await("the offsets of "+name, want, func() any { return offsetsInBrief(s.Viewer.Get(offsetsPath("etl", name))) })
		}
	}
	list := func(query string) wire.ConnectorList {
		return apitest.Decode[wire.ConnectorList](s.Viewer.Get(connectClusters+"/etl/connectors"+query), 200)
	}
	check := func(from string, orphans ...string) {
		t.Helper()
		awaitOffsets()
		var want []string
		for _, name := range slices.Sorted(maps.Keys(listed)) {
			want = append(want, name+" "+listed[name])
		}
		await("the connectors", []any{from, want}, func() any { all := list(""); return []any{all.Source, connectorsInBrief(all)} })
		apitest.Equal(t, "orphans", wire.Each(list("?orphaned=true").Items, func(c wire.Connector) string { return c.Name }), slices.Sorted(slices.Values(orphans)))
		s.Viewer.Get(offsetsPath("etl", "never/there")).Problem(404, "connector-not-found", "never/there")
		for _, path := range []string{connectClusters, connectClusters + "/etl", connectClusters + "/etl/connectors", offsetsPath("etl", failed), offsetsPath("etl", source)} {
			apitest.Lacks(t, s.Viewer.Get(path).Want(200).Body+s.Viewer.Get(path+"?format=text").Want(200).Body, secret)
		}
	}

	awaitOffsets()
	askWorker(t, worker, http.MethodPut, "/connectors/"+url.PathEscape(sink)+"/pause", nil)
	check("workers")
	kafka.Produce(lines, 0, 4)
	offsets[sink] = brief("sink", "group", "connect-"+sink, `{"kafka_offset":3}`, "4", false)
	awaitOffsets()
	apitest.Equal(t, "paged", len(apitest.All[wire.Connector](s.Viewer, connectClusters+"/etl/connectors?limit=2")), 5)
	detail := apitest.Decode[wire.ConnectCluster](s.Viewer.Get(connectClusters+"/etl?fresh=true"), 200)
	apitest.Equal(t, "workers", detail.Workers, []wire.ConnectWorker{{ID: strings.TrimPrefix(worker.URL, "http://"), Connectors: new(int64(5)), Tasks: new(int64(5))}})
	apitest.Equal(t, "version", detail.Version, new(testenv.DefaultVersion))
	apitest.Equal(t, "partitions", wire.Each(detail.StorageTopics, func(t wire.ConnectTopic) *int32 { return t.Partitions }), []*int32{new(int32(1)), new(int32(2)), new(int32(2))})
	s.Viewer.AwaitKinds(map[string]string{p + "offsets": "connect-offsets by configured", own: "connect-offsets by configured"})

	for _, name := range []string{ownSource, ownSink} {
		askWorker(t, worker, http.MethodDelete, "/connectors/"+url.PathEscape(name), nil)
		offsets[name] = strings.Replace(offsets[name], "false]", "true]", 1)
		delete(listed, name)
	}
	check("workers", ownSource, ownSink)

	worker.Kill()
	check("topics", ownSource, ownSink)
	apitest.Contains(t, s.Viewer.Get(offsetsPath("etl", sink)+"?format=text").Body, "group connect-"+sink, "Read from Kafka", "cannot connect")
	apitest.Lacks(t, s.Log()+s.Tables(), secret)
}
