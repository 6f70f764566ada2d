package testenv_test

import (
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// racks returns the rack of each broker that the one at addr lists.
func racks(t *testing.T, addr string) map[int32]string {
	t.Helper()
	client, err := kgo.NewClient(kgo.SeedBrokers(addr))
	check(t, err)
	defer client.Close()
	reply, err := kmsg.NewPtrMetadataRequest().RequestWith(t.Context(), client.SeedBrokers()[0])
	check(t, err)
	byID := map[int32]string{}
	for _, broker := range reply.Brokers {
		byID[broker.NodeID] = *broker.Rack
	}
	return byID
}

func TestSharedClusterHasThreeRacks(t *testing.T) {
	for _, addr := range testenv.Kafka(t).Brokers {
		if diff := cmp.Diff(map[int32]string{1: "a", 2: "b", 3: "c"}, racks(t, addr)); diff != "" {
			t.Errorf("racks listed by %s (-want +got):\n%s", addr, diff)
		}
	}
}

func TestBrokerLeavesAndReturns(t *testing.T) {
	c := testenv.StartKafka(t, testenv.KafkaOptions{Version: testenv.OldVersion, Nodes: 2})

	c.StopBroker(2)
	if conn, err := net.Dial("tcp", c.Brokers[1]); err == nil {
		conn.Close()
		t.Error("the stopped broker still accepts connections")
	}
	testenv.Eventually(t, "broker 2 to leave Metadata", func() bool { return len(racks(t, c.Brokers[0])) == 1 })

	c.StartBroker(2)
	if got := racks(t, c.Brokers[0]); len(got) != 2 {
		t.Errorf("after StartBroker, Metadata lists %v", got)
	}
}

func TestPrivateClusterTakesPropertiesAndFormatArgs(t *testing.T) {
	extra := testenv.FreeAddr(t)
	c := testenv.StartKafka(t, testenv.KafkaOptions{
		Properties: map[string]string{
			"broker.rack":                    `zürich\ 1`,
			"listeners":                      "{listeners},EXTRA://" + extra,
			"listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,EXTRA:PLAINTEXT",
		},
		FormatArgs: []string{"--add-scram", "SCRAM-SHA-512=[name=alice,password=secret]"},
	})
	if got := racks(t, extra)[1]; got != `zürich\ 1` {
		t.Errorf("rack = %q", got)
	}
	users := testenv.RunJava(t, "kafka.admin.ConfigCommand", "--bootstrap-server", c.Bootstrap(), "--describe", "--entity-type", "users")
	if !strings.Contains(users, "alice") {
		t.Errorf("the user given at format time is missing from:\n%s", users)
	}
}

func TestWorkerStartsAgainWithChangedProperties(t *testing.T) {
	c := testenv.Kafka(t)
	w := testenv.StartConnect(t, c, nil)
	w.WaitReady(t)
	w.WaitForLog(t, "Herder started")
	topics := strings.Fields(testenv.RunJava(t, "org.apache.kafka.tools.TopicCommand", "--bootstrap-server", c.Bootstrap(), "--list"))
	if want := w.Properties["config.storage.topic"]; !slices.Contains(topics, want) {
		t.Errorf("the worker did not create %s", want)
	}

	w.Kill()
	w.Properties["config.storage.topic"] = w.Properties["offset.storage.topic"]
	w.Start()
	w.WaitForLog(t, "is required to have a single partition")
	if strings.Contains(w.Log(), "Herder started") {
		t.Error("the log still holds the first run")
	}
}

func TestStartJavaRunsASourceFile(t *testing.T) {
	source := filepath.Join(t.TempDir(), "Version.java")
	check(t, os.WriteFile(source, []byte(`public class Version {
  public static void main(String[] args) throws Exception {
    System.out.println(args[0] + org.apache.kafka.common.utils.AppInfoParser.getVersion());
    Thread.currentThread().join();
  }
}`), 0o600))
	p := testenv.StartJava(t, source, "running ")
	p.WaitForLog(t, "running "+testenv.DefaultVersion)
	p.Kill()
	if !p.Exited() {
		t.Error("the process outlived Kill")
	}
}
