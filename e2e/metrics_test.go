package e2e

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus/testutil/promlint"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
)

func awaitMetric(t *testing.T, s *apitest.Service, line string) (scrape string) {
	t.Helper()
	testenv.Eventually(t, line, func() bool {
		scrape = apitest.NewClient(t, s.URL, "").AtRoot().Get("/metrics").Want(200).Body
		return strings.Contains(scrape, "\n"+line+"\n")
	})
	return scrape
}

func TestMetricsShowTheServiceAndNameNoTopic(t *testing.T) {
	database, link := testenv.ProxiedDatabase(t)
	s, kafka, _ := onSimulated(t, apitest.Options{Database: database, Config: "webhooks:" + newReceiver(t, 500).entry("name: portal, types: [change.requested]")})
	kafka.Create("connect-offsets", 1, 3, configs{"cleanup.policy": "delete"})
	s.Apply(create("private-name"))
	s.Requester.Request(create("private-too")).Want(202)
	s.Viewer.Topic("private-name")
	s.Viewer.Topics("fresh")
	s.Viewer.Get("/private-route").Want(404)

	scrape := awaitMetric(t, s, `topicgate_findings{cluster="main",severity="critical"} 1`)
	apitest.Contains(t, awaitMetric(t, s, `topicgate_changes{cluster="main",state="pending"} 1`),
		`topicgate_changes{cluster="main",state="applied"} 1`, `topicgate_changes{cluster="main",state="failed"} 0`,
		`topicgate_http_requests_total{route="GET /api/v1/clusters/{cluster}/topics/{topic}",status="200"} 1`,
		`topicgate_http_requests_total{route="other",status="404"} 1`,
		`topicgate_kafka_requests_total{api="CreateTopics",cluster="main",outcome="ok"}`,
		`topicgate_cluster_up{cluster="main"} 1`, `topicgate_webhook_backlog{webhook="portal"} 2`,
		`topicgate_oldest_waiting_change_seconds{cluster="main",state="approved"} 0`)
	apitest.Lacks(t, scrape, "private", "connect-offsets", apitest.Viewer, `topicgate_oldest_waiting_change_seconds{cluster="main",state="approved"} -`)
	if faults, err := promlint.New(strings.NewReader(scrape)).Lint(); err != nil || len(faults) > 0 {
		t.Errorf("promlint: %v %v", faults, err)
	}
	for _, file := range []string{"deploy/prometheus/alerts.yaml", "docs/operations.md"} {
		text, err := os.ReadFile(apitest.RepositoryFile(t, file))
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range regexp.MustCompile(`\btopicgate_[a-z_]+`).FindAllString(string(text), -1) {
			// These two exist only while a change is applying, and are tested on a move.
			if name != "topicgate_applying_change_progress" && name != "topicgate_applying_change_remaining_bytes" {
				apitest.Contains(t, scrape, "# TYPE "+name+" ")
			}
		}
	}

	link.Cut()
	scrape = awaitMetric(t, s, "topicgate_database_up 0")
	apitest.Contains(t, scrape, "topicgate_snapshot_age_seconds{")
	apitest.Lacks(t, scrape, "topicgate_changes{")
}
