package console

import (
	"html/template"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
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
	content.Connect, err = v.pictures.render(v, "connect-picture", wire.Each(connect.Items, v.connectPicture)...)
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

// connectPicture is a Connect cluster above the three topics that it lives on.
type connectPicture struct {
	Name       string
	Group      string
	Connectors string
	Topics     [3]storageBox
}

type storageBox struct {
	Role  string // configs, offsets or status
	Topic link
	Shape string
	Tone  string // the worst finding's severity, or else sound or unknown
	State string // the same in words, since a colour alone does not reach everyone
}

func (v *visit) connectPicture(c wire.ConnectClusterSummary) connectPicture {
	picture := connectPicture{Name: c.Name, Group: orZero(c.GroupID), Connectors: v.path("clusters", v.cluster(), "connectors")}
	for place, kind := range []cluster.Kind{cluster.ConnectConfigs, cluster.ConnectOffsets, cluster.ConnectStatus} {
		box := storageBox{Role: strings.TrimPrefix(string(kind), "connect-"), Tone: unknown, State: "not known"}
		if i := slices.IndexFunc(c.StorageTopics, func(t wire.ConnectTopic) bool { return t.Kind == string(kind) }); i >= 0 {
			v.fillBox(&box, c.StorageTopics[i], c.Findings)
		}
		picture.Topics[place] = box
	}
	return picture
}

func (v *visit) fillBox(box *storageBox, topic wire.ConnectTopic, findings []wire.Finding) {
	box.Topic.Text = topic.Name
	if !topic.Exists {
		box.Tone = string(change.Error)
		box.State = "does not exist"
		return
	}
	box.Topic.To = v.path("clusters", v.cluster(), "topics", topic.Name)
	box.Shape = plural(topic.Partitions, "partition") + ", " + plural(topic.ReplicationFactor, "replica")
	box.Tone = "sound"
	box.State = "no findings"
	// They come worst first.
	if i := slices.IndexFunc(findings, func(f wire.Finding) bool { return orZero(f.Topic) == topic.Name }); i >= 0 {
		box.Tone = findings[i].Severity
		box.State = findings[i].Severity + ": " + findings[i].Code
	}
}
