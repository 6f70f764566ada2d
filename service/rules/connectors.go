package rules

import (
	"fmt"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/text/words"
)

// ConnectorFailed is the code of the finding on a connector that has failed, or has a task that has.
const ConnectorFailed = "connector-failed"

// ConnectorFailedSeverity is the severity of every such finding.
const ConnectorFailedSeverity = change.Error

const failuresShown = 5

var connectorRules = []rule{
	{Rule: Rule{
		Code:     ConnectorFailed,
		Severity: ConnectorFailedSeverity,
		Summary:  "A connector or one of its tasks has failed.",
		Why:      "Connect does not restart it, and still calls a connector RUNNING whose tasks have all failed. Meanwhile retention may remove what it has yet to copy.",
	}},
}

// AuditConnectors returns a finding for each of a Connect cluster's connectors that has a failure.
func AuditConnectors(c cluster.ConnectCluster, connectors []cluster.Connector) (findings []change.Finding) {
	for _, connector := range connectors {
		// No worker takes a name with a NUL, so only a stray record can hold one. PostgreSQL would refuse its event.
		if len(connector.Failures()) > 0 && !strings.ContainsRune(connector.Name, 0) {
			findings = append(findings, failedConnector(c, connector))
		}
	}
	return findings
}

func failedConnector(c cluster.ConnectCluster, connector cluster.Connector) change.Finding {
	finding := change.Finding{
		Code:     ConnectorFailed,
		Severity: ConnectorFailedSeverity,
		Resource: new(change.ConnectorRef{Cluster: c.Name, Name: connector.Name}.Ref()),
		Message:  fmt.Sprintf("In the connector %s of the Connect cluster %s, %s.", problem.Quote(connector.Name), c.Name, whatFailed(connector)),
		Remedy:   "Read the trace in the worker's log, and remove its cause. ",
	}
	switch {
	case !c.HasURL:
		finding.Remedy += "Then restart it through Connect, or give the Connect cluster a url in the config so that Topicgate can."
	case strings.ContainsAny(connector.Name, `/%\`):
		finding.Remedy += "Then restart it. Newer workers take no request about a connector with such a name, and must be restarted themselves."
	default:
		finding.Remedy += "Then restart what has failed."
		finding.Fix = []change.Operation{{Op: change.OpRestartConnector, ConnectCluster: c.Name, Connector: connector.Name}}
	}
	return finding
}

func whatFailed(connector cluster.Connector) string {
	failures := connector.Failures()
	if len(failures) == 1 {
		return failures[0].Label() + " has failed"
	}
	var labels []string
	for _, failure := range failures[:min(len(failures), failuresShown)] {
		labels = append(labels, failure.Label())
	}
	if more := len(failures) - len(labels); more > 0 {
		labels = append(labels, words.Count(int64(more), "more task"))
	}
	last := len(labels) - 1
	return strings.Join(labels[:last], ", ") + " and " + labels[last] + " have failed"
}
