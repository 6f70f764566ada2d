package connectors_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/kafka"
	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/service/connectors"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func open(t *testing.T, k *apitest.Kafka, edit func(*config.Cluster), clusters ...config.Connect) *connectors.Directory {
	t.Helper()
	client, settings := kafka.New(kafka.Options{Brokers: k.Brokers}), config.DefaultCluster("main", k.Brokers)
	t.Cleanup(client.Close)
	if settings.Connect = clusters; edit != nil {
		edit(&settings)
	}
	d, err := connectors.New(settings, client, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// store creates a topic with records, given as keys and values. An empty value is a tombstone.
func store(k *apitest.Kafka, topic string, pairs ...string) {
	if !k.Exists(topic) {
		k.Create(topic, 1, 1, nil)
	}
	for i := 0; i < len(pairs); i += 2 {
		record := &kgo.Record{Topic: topic, Key: []byte(pairs[i])}
		if pairs[i+1] != "" {
			record.Value = []byte(pairs[i+1])
		}
		k.Write(record)
	}
}

// failedSink answers like a worker with one sink, which has failed.
func failedSink(root string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, known := map[string]string{
			"/":                      root,
			"/connectors/out":        `{"type":"sink","config":{"topics":"b, a"}}`,
			"/connectors/out/status": `{"connector":{"state":"FAILED","trace":"hunter2"},"tasks":[]}`,
			"/connectors/hidden":     `{"type":"sink","config":{"topics":"a","consumer.override.group.id":"${file:hunter2}"}}`,
			"/connectors/away":       `{"type":"sink","config":{"topics":"a","consumer.override.bootstrap.servers":"hunter2.invalid:9092"}}`,
		}[r.URL.Path]
		if !known {
			w.WriteHeader(http.StatusNotFound)
			body = `{"message":"Connector x not found"}`
		}
		fmt.Fprint(w, body)
	}
}

func mock(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func wantProblem(t *testing.T, err error, kind problem.Kind, phrase string) {
	t.Helper()
	if !kind.Is(err) {
		t.Fatalf("got %v, want %s", err, kind.Code)
	}
	apitest.Contains(t, err.Error(), phrase)
	apitest.Lacks(t, err.Error(), "hunter2")
}

func TestWhatCannotBeResetIsRefusedWithTheReason(t *testing.T) {
	k, current := apitest.Simulated(t), mock(t, failedSink(`{"version":"4.0.0"}`))
	d := open(t, k, nil,
		config.Connect{Name: "current", URL: current}, config.Connect{Name: "bare", GroupID: "g"},
		config.Connect{Name: "old", URL: mock(t, failedSink(`{"version":"3.5.0"}`))},
		config.Connect{Name: "foreign", URL: mock(t, failedSink(`{"version":"4.0.0","kafka_cluster_id":"other"}`))},
		config.Connect{Name: "ill", URL: mock(t, func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "hunter2", 500) })})
	for _, c := range []struct {
		cluster, connector string
		kind               problem.Kind
		phrase             string
	}{
		{"current2", "out", problem.ConnectClusterNotFound, "current"},
		{"current", "in", problem.ConnectorNotFound, `"in"`},
		{"current", "hidden", problem.Invalid, "placeholder"},
		{"current", "away", problem.Invalid, "none of this cluster's brokers"},
		{"bare", "out", problem.Invalid, "no url"},
		{"old", "out", problem.Invalid, "3.6"},
		{"foreign", "out", problem.Invalid, `"other"`},
		{"ill", "out", problem.ConnectUnavailable, "HTTP 500"},
	} {
		_, err := d.LiveConnector(t.Context(), c.cluster, c.connector)
		wantProblem(t, err, c.kind, c.phrase)
	}
	readOnly := open(t, k, func(c *config.Cluster) { c.ReadOnly = true }, config.Connect{Name: "current", URL: current})
	for name, directory := range map[string]*connectors.Directory{"current": readOnly, "foreign": d, "bare": d, "old": d} {
		if err := directory.Controller().ResetOffsets(t.Context(), name, "out"); cluster.AsRefusal(err) == nil {
			t.Errorf("%s: got %v, want a refusal", name, err)
		}
	}
	if err := d.Controller().ResetOffsets(t.Context(), "ill", "out"); !errors.Is(err, cluster.ErrNotSent) {
		t.Errorf("got %v, want it not sent", err)
	}
}

// losingKafka deletes each topic just before it is read.
type losingKafka struct {
	connectors.Kafka
	delete func(topic string)
}

func (k losingKafka) Read(_ context.Context, topic cluster.Topic, _ map[int32]int64, _ int64, _ func(cluster.Record)) (map[int32]int64, bool, error) {
	k.delete(topic.Name)
	return nil, false, errors.New("UNKNOWN_TOPIC_OR_PARTITION")
}

func TestAStatusTopicThatIsDeletedWhileItIsReadLeavesNoDoubt(t *testing.T) {
	k := apitest.Simulated(t)
	store(k, "stray", used("wild", "rows")...)
	client := kafka.New(kafka.Options{Brokers: k.Brokers})
	t.Cleanup(client.Close)
	d, err := connectors.New(config.DefaultCluster("main", k.Brokers), losingKafka{client, func(topic string) { k.Delete(topic) }}, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	d.SetStorageTopics([]cluster.Topic{{Name: "stray", Class: cluster.Class{Kind: cluster.ConnectStatus}}})
	if users, err := usersOf(t, d, "rows"); len(users) > 0 || err != nil {
		t.Errorf("got %v, %v", users, err)
	}
}

type lockedKafka struct{ connectors.Kafka }

func (lockedKafka) Metadata(context.Context, int32, []string) (cluster.View, error) {
	return cluster.View{}, cluster.ErrNoAccess
}

func TestARefusedKafkaLoginIsNotCalledSilence(t *testing.T) {
	settings := config.DefaultCluster("main", nil)
	settings.Connect = []config.Connect{{Name: "etl", URL: mock(t, failedSink(`{"version":"4.0.0"}`))}}
	d, err := connectors.New(settings, lockedKafka{}, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	_, err = d.LiveConnector(t.Context(), "etl", "out")
	wantProblem(t, err, problem.KafkaUnavailable, "cannot connect to the Kafka cluster main")
}

func TestOnlyTheConfigTopicTellsAFailedConnectorsTargetState(t *testing.T) {
	k, url := apitest.Simulated(t), mock(t, failedSink(`{"version":"4.0.0"}`))
	store(k, "cfg", "connector-out", `{"properties":{"topics":"a"}}`)
	controller := open(t, k, nil, config.Connect{Name: "blind", URL: url}, config.Connect{Name: "etl", URL: url, ConfigTopic: "cfg"}).Controller()
	_, err := controller.TargetState(t.Context(), "blind", "out")
	wantProblem(t, err, problem.Invalid, "config_topic")
	for _, want := range []string{"RUNNING", "STOPPED"} {
		got, err := controller.TargetState(t.Context(), "etl", "out")
		apitest.Equal(t, "state", []any{got, err}, []any{want, nil})
		store(k, "cfg", "target-state-out", `{"state":"PAUSED","state.v2":"STOPPED"}`)
	}
}

func TestLoginAndMutualTLS(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "gate" || password != "hunter2" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		failedSink(`{"version":"4.0.0"}`)(w, r)
	}))
	server.TLS, server.Config.ErrorLog = &tls.Config{ClientAuth: tls.RequireAnyClientCert}, log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	certFile := apitest.WriteFile(t, "cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	keyFile := apitest.WriteFile(t, "key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	mutual := config.TLS{CAFile: certFile, CertFile: certFile, KeyFile: keyFile}
	d := open(t, apitest.Simulated(t), nil,
		config.Connect{Name: "good", URL: server.URL, Username: "gate", Password: "hunter2", TLS: mutual},
		config.Connect{Name: "password", URL: server.URL, Username: "gate", Password: "hunter23", TLS: mutual},
		config.Connect{Name: "anonymous", URL: server.URL, Username: "gate", Password: "hunter2", TLS: config.TLS{CAFile: certFile}},
		config.Connect{Name: "untrusted", URL: server.URL})

	got, err := d.LiveConnector(t.Context(), "good", "out")
	apitest.Equal(t, "connector", []any{got, err}, []any{cluster.Connector{ConnectCluster: "good", Name: "out", Type: "sink", State: "FAILED", Topics: []string{"a", "b"}, Group: "connect-out"}, nil})
	for name, phrase := range map[string]string{"password": "username and password", "untrusted": "tls.ca_file", "anonymous": "cannot be read"} {
		_, err := d.LiveConnector(t.Context(), name, "out")
		wantProblem(t, err, problem.ConnectUnavailable, phrase)
	}
}
