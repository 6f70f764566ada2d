package console

import (
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/wire"
)

const sound = "sound"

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

// connectPicture shows a topic without findings as sound only if every rule has had its facts.
func (v *visit) connectPicture(c wire.ConnectClusterSummary, checked bool) connectPicture {
	picture := connectPicture{Name: c.Name, Group: orZero(c.GroupID), Connectors: v.path("clusters", v.cluster(), "connectors")}
	for place, kind := range []cluster.Kind{cluster.ConnectConfigs, cluster.ConnectOffsets, cluster.ConnectStatus} {
		box := storageBox{Role: strings.TrimPrefix(string(kind), "connect-"), Tone: unknown, State: "not known"}
		if i := slices.IndexFunc(c.StorageTopics, func(t wire.ConnectTopic) bool { return t.Kind == string(kind) }); i >= 0 {
			v.fillBox(&box, c.StorageTopics[i], c.Findings)
		}
		if box.Tone == sound && !checked {
			box.Tone = unknown
			box.State = "not fully checked"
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
	box.Tone = sound
	box.State = "no findings"
	// They come worst first.
	if i := slices.IndexFunc(findings, func(f wire.Finding) bool { return orZero(f.Topic) == topic.Name }); i >= 0 {
		box.Tone = findings[i].Severity
		box.State = findings[i].Severity + ": " + findings[i].Code
	}
}
