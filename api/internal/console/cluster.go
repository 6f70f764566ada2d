package console

import (
	"html/template"
	"net/url"
	"strconv"

	"github.com/topicgate/topicgate/internal/wire"
)

const findingsInOverview = 5

func showClusters(v *visit) error {
	clusters, err := listClusters.whole(v)
	if err != nil {
		return err
	}
	if len(clusters.Items) == 1 {
		return v.redirect(v.path("clusters", clusters.Items[0].Name))
	}
	return v.show("clusters", frame{Title: "Clusters", Section: "clusters"}, clusters.Items)
}

type clusterPage struct {
	wire.Cluster
	MayRequest bool

	FindingRows   template.HTML
	FindingsFound wire.Freshness
	MoreFindings  bool
	BrokerRows    template.HTML
	Connect       template.HTML
}

type brokerRow struct {
	Cluster            string
	ID                 int32
	State, Where, Disk string
	Leaders            int
	Replicas           int
	OutOfSync          int
	DiskBar, LeaderBar int64
}

// showCluster also answers while Kafka is away, with what was last seen or with the reason.
func showCluster(v *visit) error {
	name := v.cluster()
	state, err := getCluster.get(v, nil, name)
	if err != nil {
		return err
	}
	content := clusterPage{Cluster: state, MayRequest: v.mayRequest(name) && !state.ReadOnly}
	if state.AsOf != nil {
		if err := v.addParts(&content); err != nil {
			return err
		}
	}
	return v.show("cluster", frame{Title: name, Cluster: name, Tab: "overview"}, &content)
}

func (v *visit) addParts(content *clusterPage) error {
	name := content.Name
	findings, err := listFindings.get(v, url.Values{"limit": {strconv.Itoa(findingsInOverview)}}, name)
	if err != nil {
		return err
	}
	content.FindingsFound = findings.Freshness
	content.MoreFindings = findings.NextCursor != nil
	if content.FindingRows, err = v.liveFindings(findings.Items); err != nil {
		return err
	}
	brokers, err := listBrokers.whole(v, name)
	if err != nil {
		return err
	}
	if content.BrokerRows, err = v.brokerRows.render(v, "broker-row", newBrokerRows(name, brokers.Items)...); err != nil {
		return err
	}
	connect, err := listConnectClusters.whole(v, name)
	if err != nil {
		return err
	}
	checked := !findings.Stale && len(findings.Unknown) == 0
	pictures := wire.Each(connect.Items, func(c wire.ConnectClusterSummary) connectPicture { return v.connectPicture(c, checked) })
	content.Connect, err = v.pictures.render(v, "connect-picture", pictures...)
	return err
}

func newBrokerRows(cluster string, brokers []wire.BrokerState) []brokerRow {
	var mostLeaders int
	for _, b := range brokers {
		mostLeaders = max(mostLeaders, b.Leaders)
	}
	return wire.Each(brokers, func(b wire.BrokerState) brokerRow {
		row := brokerRow{
			Cluster:   cluster,
			ID:        b.ID,
			State:     b.State,
			Where:     orZero(b.Host),
			Disk:      unknown,
			Leaders:   b.Leaders,
			Replicas:  b.Replicas,
			OutOfSync: b.OutOfSync,
			LeaderBar: percent(b.Leaders, mostLeaders),
		}
		if b.Rack != nil {
			row.Where += ", rack " + *b.Rack
		}
		if total, usable := b.Disk.TotalBytes, b.Disk.UsableBytes; total != nil && usable != nil {
			row.DiskBar = percent(*total-*usable, total)
			row.Disk = count(row.DiskBar) + "% of " + size(total)
		}
		return row
	})
}
