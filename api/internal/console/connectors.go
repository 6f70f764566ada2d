package console

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/wire"
)

const connectorsPerPage = 50

type connectorsPage struct {
	HasConnect bool
	Notices    []string
	Connectors []*connectorRow
	Pager      pager
}

type connectorRow struct {
	wire.Connector
	ConnectCluster string
	Overall        string // FAILED if any task has
	Running        int
	Failures       []string
	Actions        []link

	controllable bool
}

// showConnectors lists those of all the cluster's Connect clusters together, so that a failure in any comes first.
func showConnectors(v *visit) error {
	name := v.cluster()
	connect, err := listConnectClusters.whole(v, name)
	if err != nil {
		return err
	}
	content := connectorsPage{HasConnect: len(connect.Items) > 0}
	for _, c := range connect.Items {
		found := optional(v, listConnectors, Request{Params: []string{name, c.Name}, Whole: true})
		if found.Trouble != "" {
			content.Notices = append(content.Notices, "The connectors of "+c.Name+" cannot be read: "+found.Trouble)
		} else if reason := found.Value.SourceReason; reason != nil {
			content.Notices = append(content.Notices, "The states in "+c.Name+" are those that its workers last recorded: "+*reason)
		}
		for _, gap := range found.Value.Unknown {
			content.Notices = append(content.Notices, "Unknown in "+c.Name+": "+gap.String())
		}
		for _, connector := range found.Value.Items {
			content.Connectors = append(content.Connectors, newConnectorRow(c, connector))
		}
	}
	slices.SortStableFunc(content.Connectors, func(a, b *connectorRow) int { return cmp.Compare(a.rank(), b.rank()) })
	content.Connectors, content.Pager = cut(v, "connectors", content.Connectors, connectorsPerPage)
	for _, row := range content.Connectors {
		if row.controllable && v.mayRequest(name) {
			row.Actions = v.connectorActions(row)
		}
	}
	return v.show("connectors", frame{Title: "Connectors", Cluster: name, Tab: "connectors"}, content)
}

func newConnectorRow(in wire.ConnectClusterSummary, c wire.Connector) *connectorRow {
	row := &connectorRow{Connector: c, ConnectCluster: in.Name, Overall: cmp.Or(orZero(c.State), unknown), controllable: in.HasURL}
	failed := func(what string, errorClass *string) {
		row.Overall = cluster.ConnectorFailed
		row.Failures = append(row.Failures, what+" has failed with "+cmp.Or(orZero(errorClass), "an unknown error"))
	}
	if row.Overall == cluster.ConnectorFailed {
		failed("The connector", c.ErrorClass)
	}
	for _, task := range c.Tasks {
		switch task.State {
		case cluster.ConnectorFailed:
			failed("Task "+strconv.Itoa(task.ID)+" on "+task.Worker, task.ErrorClass)
		case cluster.ConnectorRunning:
			row.Running++
		}
	}
	return row
}

func (row *connectorRow) rank() int {
	switch row.Overall {
	case cluster.ConnectorFailed:
		return 0
	case cluster.ConnectorRunning:
		return 2
	}
	return 1
}

func (v *visit) connectorActions(row *connectorRow) []link {
	action := func(text string, op change.Op, onlyFailed *bool) link {
		operation := wire.Operation{Op: string(op), ConnectCluster: row.ConnectCluster, Connector: row.Name, OnlyFailed: onlyFailed}
		return link{Text: text, To: v.requestAddress(v.cluster(), "", operation) + "&from=connectors"}
	}
	switch row.Overall {
	case cluster.ConnectorFailed:
		return []link{action("Restart", change.OpRestartConnector, nil)}
	case cluster.ConnectorPaused, cluster.ConnectorStopped:
		return []link{action("Resume", change.OpResumeConnector, nil)}
	}
	return []link{action("Restart", change.OpRestartConnector, new(false)), action("Pause", change.OpPauseConnector, nil)}
}
