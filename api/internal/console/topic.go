package console

import (
	"cmp"
	"html/template"
	"maps"
	"net/url"
	"slices"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/wire"
)

const (
	partitionsPerPage = 50
	readersPerPage    = 25
	principalsPerPage = 25
)

// mainSettings decide what a topic keeps, so they show even where they are Kafka's defaults.
var mainSettings = []string{cleanupPolicy, retentionMs, retentionBytes, minInSync, "max.message.bytes", uncleanElection}

var evidenceWords = map[string]string{
	"broker":     "the brokers say so",
	"configured": "it was named so in the config, or when it was created",
	"content":    "its records show it",
	"name":       "its name suggests it",
}

var sourceWords = map[string]string{
	"topic":           "this topic",
	"broker":          "a broker",
	"cluster-default": "the cluster",
	"broker-file":     "the brokers' file",
	"default":         "Kafka's default",
}

type topicPage struct {
	wire.Topic
	Cluster    string
	MayRequest bool
	KindInfo   *wire.Kind
	KnownSince string
	LastWrite  string

	FindingRows   template.HTML
	Settings      []setting
	OtherSettings []setting

	PartitionRows  []wire.Partition
	PartitionPager pager
	LargestSize    int64

	Usage       part[wire.Usage]
	Readers     []wire.GroupUse
	ReaderPager pager
	LargestLag  int64

	Access      part[wire.List[wire.Access]]
	AccessPager pager
	OpenChanges part[wire.Page[wire.ChangeSummary]]
	History     part[wire.Page[wire.Event]]
	Events      []eventRow
	AllHistory  string
}

type setting struct {
	Key    string
	Value  value
	Source string
}

func showTopic(v *visit) error {
	cluster, name := v.cluster(), v.call.Param("topic")
	topic, err := getTopic.get(v, nil, cluster, name)
	if err != nil {
		return err
	}
	here := []string{cluster, name}
	about := func(more url.Values) url.Values {
		more.Set("cluster", cluster)
		more.Set("topic", name)
		return more
	}
	content := &topicPage{
		Topic:       topic,
		Cluster:     cluster,
		MayRequest:  v.caller.Scope(access.Requester, cluster).Has(name),
		KnownSince:  evidenceWords[topic.Evidence],
		Usage:       optional(v, getUsage, Request{Params: here}),
		Access:      optional(v, getAccess, Request{Params: here}),
		OpenChanges: optional(v, listChanges, Request{Query: about(url.Values{"state": {"pending,approved,applying"}, "limit": {"10"}})}),
		History:     optional(v, listHistory, Request{Query: about(url.Values{"limit": {"10"}})}),
		AllHistory:  withQuery(v.path("history"), about(url.Values{})),
	}
	if content.FindingRows, err = v.liveFindings(topic.Findings); err != nil {
		return err
	}
	if topic.Special {
		kinds, err := listKinds.get(v, nil)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(kinds.Items, func(k wire.Kind) bool { return k.Kind == topic.Kind }); i >= 0 {
			content.KindInfo = &kinds.Items[i]
		}
	}
	content.addSettings()
	content.LastWrite = lastWrite(content.Usage.Value)
	for _, p := range topic.PartitionDetails {
		content.LargestSize = max(content.LargestSize, orZero(p.SizeBytes))
	}
	for _, group := range content.Usage.Value.ConsumerGroups {
		content.LargestLag = max(content.LargestLag, orZero(group.Lag))
	}
	content.PartitionRows, content.PartitionPager = cut(v, "partitions", topic.PartitionDetails, partitionsPerPage)
	content.Readers, content.ReaderPager = cut(v, "readers", content.Usage.Value.ConsumerGroups, readersPerPage)
	content.Access.Value.Items, content.AccessPager = cut(v, "access", content.Access.Value.Items, principalsPerPage)
	content.Events = wire.Each(content.History.Value.Items, v.eventRow)
	return v.show("topic", frame{Title: name, Cluster: cluster, Tab: "topics"}, content)
}

func (content *topicPage) addSettings() {
	for _, key := range slices.Sorted(maps.Keys(content.EffectiveConfigs)) {
		config := content.EffectiveConfigs[key]
		s := setting{Key: key, Value: value{Text: "hidden by Kafka", Absent: true}, Source: sourceWords[config.Source]}
		if config.Value != nil {
			s.Value = valueOf(change.ConfigPrefix+key, config.Value)
		}
		if config.Source == "topic" || slices.Contains(mainSettings, key) {
			content.Settings = append(content.Settings, s)
		} else {
			content.OtherSettings = append(content.OtherSettings, s)
		}
	}
}

func lastWrite(usage wire.Usage) string {
	if at := cmp.Or(usage.EndMovedAt, usage.LastWrite); at != nil {
		return ago(*at)
	}
	if usage.Records != nil && *usage.Records == 0 {
		return "no records"
	}
	return unknown
}
