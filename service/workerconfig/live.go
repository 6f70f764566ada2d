package workerconfig

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/topicconfig"
	"github.com/topicgate/topicgate/service/rules"
)

// Live is what was read of the Kafka cluster that the workers use.
type Live struct {
	View     cluster.View // those of the workers' topics that the caller may see
	Env      rules.Env
	Defaults cluster.Defaults // read if a topic is missing
	Known    []cluster.ConnectCluster
	Visible  func(topic string) bool
}

// comparison holds the workers against the cluster.
type comparison struct {
	report
	Live
	// repairing leaves out what provisioning is about to mend.
	repairing bool
}

func compare(workers []Worker, live Live, repairing bool) []change.Finding {
	c := comparison{Live: live, repairing: repairing}
	for _, w := range workers {
		for _, other := range c.known(w) {
			c.clash(w, other, change.Error, "on this Kafka cluster")
		}
		for _, t := range w.Topics {
			topic, exists := live.View.Topic(t.Name)
			unchecked := c.note(change.Warning, codeUnchecked, t.line).on(t.Name)
			switch {
			case t.Name == "":
			case !live.Visible(t.Name):
				unchecked.says("%s lies outside your grants, so it was not looked at.", t.Name).remedy("Ask an admin for the viewer role on it.")
			case live.View.Unreadable[t.Name] != nil || topic.Configs.Unknown != "":
				unchecked.says("Kafka did not describe %s, so it was not checked.", t.Name).
					remedy("Give the service's Kafka user Describe and DescribeConfigs on it, or try again shortly.")
			case exists:
				c.existing(w, t, topic)
			default:
				c.missing(w, t)
			}
		}
	}
	return c.findings
}

// known returns the other Connect clusters, less every topic that the caller may not see.
func (c *comparison) known(w Worker) []cluster.ConnectCluster {
	known := slices.Clone(c.Known)
	for _, t := range w.Topics { // these are live, so they include what was provisioned a moment ago
		if topic, _ := c.View.Topic(t.Name); topic.Metadata.ConnectGroup != w.GroupID {
			known = append(known, cluster.ConnectCluster{GroupID: topic.Metadata.ConnectGroup, ConfigTopic: t.Name})
		}
	}
	for i := range known {
		for _, name := range []*string{&known[i].ConfigTopic, &known[i].OffsetTopic, &known[i].StatusTopic} {
			if !c.Visible(*name) {
				*name = ""
			}
		}
	}
	return known
}

func (c *comparison) missing(w Worker, t Topic) {
	if brokers := max(c.Env.Brokers, len(c.View.Brokers)); int(t.ReplicationFactor) > brokers {
		origin := ""
		if t.replicasDefault {
			origin = " by default"
		}
		c.note(change.Error, codeReplicasHigh, t.replicasLine).on(t.Name).
			says("%s is %d%s, but the cluster's broker count is %d. %s cannot be created, so the worker does not start.", t.replicasName, t.ReplicationFactor, origin, brokers, t.Name).
			remedy("Add brokers, or set %s=%d and accept that fewer copies are kept.", t.replicasName, brokers)
		return
	}
	if usual := c.Defaults.ReplicationFactor; t.ReplicationFactor == brokerDefault && usual > 0 && usual < defaultReplicas {
		c.replicasLow(t, fmt.Sprintf(", and the brokers' default is %d", usual))
	}
	fatal := c.note(change.Error, codeTopicMissing, t.line).on(t.Name)
	switch {
	case c.repairing:
	case w.neverCreates:
		fatal.says("%s does not exist, and with %s=false the worker does not start without it.", t.Name, keyAutoCreate).remedy("Provision it.")
	case t.Kind == cluster.ConnectOffsets && w.fileLine > 0:
		fatal.says("%s does not exist, and the worker fails to create it because of the offsets file's key at line %d.", t.Name, w.fileLine).
			remedy("Remove that key, or provision the topic.")
	default:
		c.note(change.Info, codeTopicMissing, t.line).on(t.Name).says("%s does not exist. The first worker creates it, if its Kafka user may.", t.Name).
			remedy("Provision it, so that it is guarded from the start.")
	}
}

func (c *comparison) existing(w Worker, t Topic, topic cluster.Topic) {
	class := topic.Class
	if class.Kind.Special() && class.Kind != t.Kind && !class.Tentative && (class.Evidence != cluster.ByName || !class.Kind.IsConnect()) {
		c.note(change.Error, codeTopicTaken, t.line).on(t.Name).
			says("The worker would use %s as its %s topic, but it is a %s topic (evidence: %s).", t.Name, t.Kind, class.Kind, class.Evidence).
			remedy("Check that the three names are not swapped, or choose another.")
		return
	}
	if !class.Kind.Special() {
		c.note(change.Warning, codeTopicTaken, t.line).on(t.Name).
			says("%s exists, and nothing shows that it is Connect's. If an application uses it, compaction discards its older records and refuses those without a key.", t.Name).
			remedy("Make sure that it was made for this Connect cluster.")
	}
	topic.Class = cluster.Class{Kind: t.Kind, Evidence: cluster.ByConfig, Application: w.GroupID}
	if c.repairing {
		topic.Configs = topic.Configs.With(t.Configs, nil, nil)
	}
	audit, _ := rules.Audit(rules.Subject{Topic: topic}, c.Env)
	for _, f := range audit {
		// A flaw that it already has must not stand in the way of the repair, unless no worker could start on the result.
		if f.Line = t.line; c.repairing && f.Severity == change.Error {
			f.Severity = change.Warning
		}
		c.findings = append(c.findings, f)
	}
	c.differences(t, topic)
}

func (c *comparison) differences(t Topic, topic cluster.Topic) {
	if have := topic.ReplicationFactor(); t.ReplicationFactor > 0 && have != t.ReplicationFactor {
		severity, remedy := change.Info, "Set "+t.replicasName+" to match."
		if have < t.ReplicationFactor {
			severity, remedy = change.Warning, "Raise the topic's replication factor in a change of its own."
		}
		c.note(severity, codeTopicDiffers, t.replicasLine).on(t.Name).
			says("The replication factor of %s is %d, and the worker's is %d. Neither Connect nor provisioning changes that of an existing topic.", t.Name, have, t.ReplicationFactor).
			remedy("%s", remedy)
	}
	if have := len(topic.Partitions); t.Kind != cluster.ConnectConfigs && t.Partitions > 0 && have != int(t.Partitions) {
		c.note(change.Info, codeTopicDiffers, t.line).on(t.Name).
			says("The partition count of %s is %d, and the worker's is %d. Connect works with any count, so it stays.", t.Name, have, t.Partitions).
			remedy("Leave it: with more partitions keys lie in two, and a stale record may win.")
	}
	for key, want := range t.Configs {
		if have, known := topic.Configs.Value(key); known && key != cleanupPolicy && !topicconfig.Equal(key, have, want) {
			c.note(change.Warning, codeTopicDiffers, t.line).on(t.Name).
				says("%s has %s=%s, and the file asks for %s. Connect applies it only when it creates the topic.", t.Name, key, cmp.Or(have, `""`), want).
				remedy("Provision the file, which sets it.")
		}
	}
}
