// Package secured tests TLS, SASL, ACLs and check-config. What needs Apache Kafka shares one broker.
package secured

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/app"
	"github.com/topicgate/topicgate/internal/app/checkup"
	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/kafka"
	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
)

func TestMain(m *testing.M) {
	// These tests mostly wait, so the number of cores is no guide.
	if err := flag.Set("test.parallel", "4"); err != nil {
		panic(err)
	}
	testenv.Main(m)
}

func TestSecuredBroker(t *testing.T) {
	b := startBroker(t)
	t.Run("check-config leaves a new cluster empty", func(t *testing.T) { testCheckWritesNothing(t, b) })
	b.seed(t)
	for name, test := range map[string]func(*testing.T, *broker){
		"every way in":         testEveryWayIn,
		"each fault's message": testMessages,
		"advertised address":   testAdvertisedAddress,
		"renewed certificate":  testRenewedCertificate,
		"renewed sessions":     testRenewedSessions,
		"refused renewal":      testRefusedRenewal,
		"read-only ACLs":       testReadOnlyACLs,
		"full ACLs":            testFullACLs,
		"each ACL is needed":   testEachACLIsNeeded,
		"too few ACLs":         testTooFewACLs,
		"aborts":               testAbortsTakeTheirACLs,
		"rebuilds":             testRebuildsTakeTheirACLs,
		"Connect's topics":     testWriteOnConnectsTopics,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, b)
		})
	}
}

type object = apitest.Object

// must fails the test on an error: must(f())(t).
func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// configFile writes a config for one cluster; keys is YAML with a key to a line.
func configFile(t *testing.T, address, keys string) string {
	t.Helper()
	text := fmt.Sprintf("clusters:\n  - name: main\n    brokers: [%s]\n    %s\n", address, strings.ReplaceAll(keys, "\n", "\n    "))
	return apitest.WriteFile(t, "topicgate.yaml", text)
}

func load(t *testing.T, address, keys string) config.Config {
	t.Helper()
	return must(config.Load(configFile(t, address, keys), os.LookupEnv))(t)
}

// connect makes a client as the service does.
func connect(t *testing.T, address, keys string) *kafka.Client {
	t.Helper()
	client := kafka.New(must(app.KafkaOptions(load(t, address, keys).Clusters[0]))(t))
	t.Cleanup(client.Close)
	return client
}

func check(t *testing.T, address, keys string) checkup.Report {
	t.Helper()
	return checkup.Run(t.Context(), load(t, address, keys))
}

func wantSummary(t *testing.T, report checkup.Report, want string) {
	t.Helper()
	if got := report.Summary(); got != want {
		t.Errorf("got %s, want %s:\n%s", got, want, report)
	}
}
