package notify

import (
	"fmt"
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/rules"
)

func TestSlackNamesTheTaskThatHasFailed(t *testing.T) {
	connector := cluster.Connector{Name: "<!channel>", Tasks: []cluster.Task{{ID: 2, State: cluster.ConnectorFailed, ErrorClass: "java.io.IOException"}}}
	finding := rules.AuditConnectors(cluster.ConnectCluster{Name: "etl"}, []cluster.Connector{connector})[0]
	text := fmt.Sprint(slackMessage(change.Event{Type: change.FindingOpened, Topics: []string{""}, Finding: &finding}, nil, Links{}))
	if !strings.Contains(text, "Connect cluster etl, task 2 (java.io.IOException) has failed") || strings.Contains(text, connector.Name) {
		t.Errorf("got %s", text)
	}
}
