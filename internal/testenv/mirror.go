package testenv

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"strconv"
	"testing"
)

// MirrorOptions describes one flow of MirrorMaker 2.
type MirrorOptions struct {
	SourceAlias string            // by default "east"
	TargetAlias string            // by default "west"
	Topics      string            // a regular expression; by default every topic
	Groups      string            // likewise, for checkpoints
	Properties  map[string]string // override its configuration
}

// MirrorMaker is a running MirrorMaker 2 in dedicated mode.
type MirrorMaker struct {
	*Process
	// The flow's topics on the target.
	Configs, Offsets, Status, Checkpoints, Heartbeats string
	// OffsetSyncs is on the source.
	OffsetSyncs string
}

// StartMirrorMaker mirrors source to target, and waits until the flow's six topics exist. It is killed
// when the test ends. Its topics stay and have fixed names, so give it clusters from StartKafka.
// One cluster can be both, if Topics leaves out the copies.
func StartMirrorMaker(t testing.TB, source, target *Cluster, o MirrorOptions) *MirrorMaker {
	t.Helper()
	skipIfShort(t)
	from, to := cmp.Or(o.SourceAlias, "east"), cmp.Or(o.TargetAlias, "west")
	flow := from + "->" + to
	properties := map[string]string{
		"clusters":                  from + "," + to,
		from + ".bootstrap.servers": source.Bootstrap(),
		to + ".bootstrap.servers":   target.Bootstrap(),
		flow + ".enabled":           "true",
		flow + ".topics":            cmp.Or(o.Topics, ".*"),
		flow + ".groups":            cmp.Or(o.Groups, ".*"),

		"plugin.discovery":                  "service_load",
		"offset.flush.interval.ms":          "300",
		"refresh.topics.interval.seconds":   "2",
		"refresh.groups.interval.seconds":   "2",
		"emit.checkpoints.interval.seconds": "1",
		"sync.topic.acls.enabled":           "false",
	}
	// It writes to both clusters, whichever way the flow goes.
	replicas := strconv.Itoa(min(source.replicas(), target.replicas()))
	for _, prefix := range []string{"", "checkpoints.topic.", "heartbeats.topic.", "offset-syncs.topic.", "config.storage.", "offset.storage.", "status.storage."} {
		properties[prefix+"replication.factor"] = replicas
	}
	maps.Copy(properties, o.Properties)
	path := filepath.Join(t.TempDir(), "mm2.properties")
	must(t, writeProperties(path, properties))

	m := &MirrorMaker{
		Process: StartJava(t, "org.apache.kafka.connect.mirror.MirrorMaker", path),
		Configs: "mm2-configs." + from + ".internal", Offsets: "mm2-offsets." + from + ".internal", Status: "mm2-status." + from + ".internal",
		Checkpoints: from + ".checkpoints.internal", Heartbeats: "heartbeats", OffsetSyncs: "mm2-offset-syncs." + to + ".internal",
	}
	atSource, atTarget := newClient(t, source), newClient(t, target)
	must(t, m.await(context.Background(), "MirrorMaker to create its topics", func() bool {
		return haveTopics(atTarget, m.Configs, m.Offsets, m.Status, m.Checkpoints, m.Heartbeats) && haveTopics(atSource, m.OffsetSyncs)
	}))
	return m
}
