package workerconfig

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
)

// sound has seven lines and no findings.
const sound = "group.id=g\nconfig.storage.topic=c\noffset.storage.topic=o\nstatus.storage.topic=s\nbootstrap.servers=k:9092\nkey.converter=K\nvalue.converter=V\n"

func with(old, replacement string) string { return strings.Replace(sound, old, replacement, 1) }

func TestFindingsOnAFile(t *testing.T) {
	for _, c := range []struct{ text, want, phrase string }{
		{sound + "plugin.path=a\nplugin.path=b\nconfluent.license=x\nproducer.acks=all", "", ""},
		{"\ufeff# comment\n" + sound, "", ""},
		{sound + "offset.storage.partitions=+0100  \noffset.storage.confluent.placement.constraints={}\nstatus.storage.min.cleanable.dirty.ratio=1.0", "", ""},
		{with("offset.storage.topic", "offsets.storage.topic"), "error setting-missing 1; warning setting-typo 3", "Did you mean offset.storage.topic?"},
		{with("topic=s", "topic=o"), "error topics-equal 4", ""},
		{with("topic=s", `topic="s"`), "error setting-invalid 4", "quotes are part"},
		{with("topic=s", "topic=s # "+secret), "error setting-invalid 4", "comment"},
		{with("=g\n", "=g\\\nssl.key.password="+secret+"\n"), "error setting-invalid 1", "run into it"},
		{with("=g", `="g"`), "warning file-misread 1", "quotes"},
		{with("=g", "=gé"), "warning file-misread 1", "ISO-8859-1"},
		{with("k:9092", "k:9092,\\ "), "warning file-misread 5", "backslash"},
		{sound + "sasl.jaas.config=Module required \\\n  username=\"u\" \\ \n  password=\"" + secret + "\";", "warning file-misread 9", "backslash"},
		{sound + "sasl.jaas.config=Module required \\\n  password=\"é" + secret + "\";", "warning file-misread 9", "ISO-8859-1"},
		{"# ours\n" + sound + "env: prod", "", ""},
		{"\ufeff" + sound, "error file-misread 1", "byte-order mark"},
		{strings.Join(strings.Split(sound, ""), "\x00") + "\x00", "error file-misread 1", "UTF-16"},
		{"export " + sound, "error file-misread 1", "export"},
		{sound + "group.id=h", "warning setting-repeated 8", "line 1"},
		{sound + "config.storage.replication.factor=2", "warning replication-low 8", ""},
		{sound + "config.storage.replication.factor=0", "error setting-invalid 8", ""},
		{sound + "config.storage.replication.factor=40000", "error setting-invalid 8", "32767"},
		{sound + "offset.flush.interval.ms=10s", "error setting-invalid 8", "no unit"},
		{sound + "exactly.once.source.support=true", "error setting-invalid 8", "preparing"},
		{sound + "config.storage.partitions=x", "warning setting-ignored 8", ""},
		{sound + "offset.storage.cleanup.policy=compact,delete", "warning setting-ignored 8", ""},
		{sound + "offset.storage=kafka", "warning setting-ignored 8", "no setting"},
		{sound + "offset.storage.file.filename=/data/o", "warning offset-file-unused 8", "does not start"},
		{sound + "offset.storage.replication-factor=3", "error topic-config-refused 8", "Did you mean offset.storage.replication.factor?"},
		{sound + "offset.storage.min.insync.replica=2", "error topic-config-refused 8", "Did you mean offset.storage.min.insync.replicas?"},
		{sound + "offset.storage.segment.ms=1h", "error topic-config-refused 8", "3600000"},
		{sound + "offset.storage.segment.ms=1 password=" + secret, "error topic-config-refused 8", ""},
		{sound + "offset.storage.ssl.key.password=" + secret, "error topic-config-refused 8", ""},
		{sound + "offset.storage.remote.storage.enable=true", "error topic-config-refused 3", "compacted"},
	} {
		findings := parse(t, c.text).Findings
		if got := brief(t, findings); got != c.want || !strings.Contains(fmt.Sprint(findings), c.phrase) {
			t.Errorf("%q: got %q, want %q with %q: %v", c.text, got, c.want, c.phrase, findings)
		}
	}
}

func TestTheModeCanBeGiven(t *testing.T) {
	file, err := Parse([]byte(sound), Standalone)
	if err != nil {
		t.Fatal(err)
	}
	equal(t, brief(t, file.Findings), "error setting-missing 1; warning setting-ignored 2; warning setting-ignored 3; warning setting-ignored 4")
}

func TestConnectClustersOfOneFile(t *testing.T) {
	resource := func(group, offsets, servers string) string {
		return fmt.Sprintf("apiVersion: kafka.strimzi.io/v1\nkind: KafkaConnect\nspec: {groupId: %s, configStorageTopic: %[1]s-c, statusStorageTopic: %[1]s-s, "+
			"offsetStorageTopic: %s, bootstrapServers: %s}\n---\n", group, offsets, servers)
	}
	for second, want := range map[string]string{
		resource("second", "other", "k"): "",
		resource("second", "o", "k"):     "error connect-topic-shared 7",
		resource("second", "o", "far"):   "warning connect-topic-shared 7",
		resource("first", "other", "k"):  "error connect-group-split 7",
	} {
		findings := parse(t, resource("first", "o", "k")+second).Findings
		if equal(t, brief(t, findings), want); want != "" && !strings.Contains(findings[0].Message, `"first"`) {
			t.Errorf("the other group is not named: %s", findings[0].Message)
		}
	}
	// Two flows from one source have the same names, on different clusters.
	three := parse(t, "clusters=a,b,c\na.bootstrap.servers=a:1\nb.bootstrap.servers=b:1\nc.bootstrap.servers=PLAINTEXT://C:1")
	equal(t, brief(t, three.Findings), "")
	onC := []string{"mm2-configs.a.internal", "mm2-configs.b.internal"}
	byAddress, _ := three.On("", []string{"c:1"})
	byAlias, _ := three.On("c", nil)
	equal(t, TopicNames(byAddress)[:2], onC)
	equal(t, TopicNames(byAlias), TopicNames(byAddress))
	if _, err := three.On("", []string{"d:1"}); err == nil || !strings.Contains(err.Error(), "target= with one of: a, b, c") {
		t.Errorf("got %v", err)
	}
}

func liveTopic(name string, kind cluster.Kind, partitions, replicas int, policy string) cluster.Topic {
	topic := cluster.Topic{Name: name, Class: cluster.Class{Kind: kind, Evidence: cluster.ByContent}}
	topic.Configs.Overrides = map[string]string{cleanupPolicy: policy, "retention.ms": "604800000", "retention.bytes": "-1"}
	for range partitions {
		topic.Partitions = append(topic.Partitions, cluster.Partition{Replicas: make([]int32, replicas), ISR: make([]int32, replicas)})
	}
	return topic
}

func onBrokers(n int, topics ...cluster.Topic) Live {
	live := Live{View: cluster.View{Brokers: make([]cluster.Broker, n), Topics: topics}, Visible: func(string) bool { return true }}
	live.Env.Brokers = n
	return live
}

func TestAgainstLiveTopics(t *testing.T) {
	file := parse(t, sound)
	configs, status := liveTopic("c", cluster.ConnectConfigs, 1, 3, compact), liveTopic("s", cluster.ConnectStatus, 5, 3, compact)
	offsets := func(kind cluster.Kind, partitions, replicas int) Live {
		return onBrokers(3, configs, liveTopic("o", kind, partitions, replicas, compact), status)
	}
	shared, hidden, denied := offsets(cluster.ConnectOffsets, 25, 3), offsets(cluster.ConnectOffsets, 25, 3), onBrokers(3, configs, status)
	shared.Known = []cluster.ConnectCluster{{GroupID: "other", OffsetTopic: "o"}, {GroupID: "g", StatusTopic: "elsewhere"}}
	hidden.Known, hidden.Visible = shared.Known, func(name string) bool { return name == "c" || name == "s" }
	denied.View.Unreadable = map[string]error{"o": errors.New("denied")}
	for _, c := range []struct {
		live             Live
		check, provision string
	}{
		{offsets(cluster.ConnectOffsets, 25, 3), "", ""},
		{onBrokers(3, configs, status), "info topic-missing 3", ""},
		{offsets(cluster.ConnectOffsets, 5, 3), "info topic-differs 3", "info topic-differs 3"},
		{offsets(cluster.ConnectOffsets, 25, 1), "error replication-low 3; warning topic-differs 3", "warning replication-low 3; warning topic-differs 3"},
		{offsets(cluster.Schemas, 1, 3), "error topic-taken 3", "error topic-taken 3"},
		{offsets(cluster.Application, 25, 3), "warning topic-taken 3", "warning topic-taken 3"},
		{shared, "error connect-topic-shared 3; error connect-group-split 4", "error connect-topic-shared 3; error connect-group-split 4"},
		{hidden, "warning topic-unchecked 3", "warning topic-unchecked 3"},
		{denied, "warning topic-unchecked 3", "warning topic-unchecked 3"},
	} {
		findings, _ := file.Check(file.Workers, &c.live)
		equal(t, brief(t, findings), c.check)
		findings, operations, err := file.Provision(file.Workers, c.live)
		if equal(t, brief(t, findings), c.provision); err != nil || len(operations) != 3 {
			t.Fatalf("%v, %v", operations, err)
		}
		for _, op := range operations {
			if _, exists := c.live.View.Topic(op.Topic); exists != (op.Partitions == nil) || exists != (op.ReplicationFactor == nil) {
				t.Errorf("counts belong only to a new topic: %+v", op)
			}
		}
	}
}

func TestProvisioningNeverGuessesOrLowers(t *testing.T) {
	for text, want := range map[string]string{
		sound:                            "set config.storage.replication.factor=1",
		with("topic=o", "topic=${e:O}"):  "config provider",
		with("topic=o", "topic=c"):       "same topic",
		with("offset.storage.topic", ""): "offset.storage.topic is not set",
	} {
		file, brokers := parse(t, text), 3
		if text == sound {
			brokers = 1
		}
		if _, _, err := file.Provision(file.Workers, onBrokers(brokers)); !problem.Blocked.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	marked := parse(t, "\ufeff"+sound)
	if findings, _, err := marked.Provision(marked.Workers, onBrokers(3)); err != nil || findings[0].Severity != change.Warning {
		t.Errorf("a byte-order mark has no bearing on the topics: %v, %v", findings, err)
	}
}

func TestTheBrokersDefaultIsHeldToThreeReplicasToo(t *testing.T) {
	file, live := parse(t, sound+"\nstatus.storage.replication.factor=-1"), onBrokers(3)
	live.Defaults.ReplicationFactor = 1
	if findings, _ := file.Check(file.Workers, &live); findings[0].Code != codeReplicasLow || findings[0].Topic != "s" {
		t.Errorf("got %+v", findings)
	}
}

func TestWorkersOfTwoKafkaClustersKeepTheirOwnCounts(t *testing.T) {
	resource := func(name, replicas string) string {
		return "---\nkind: KafkaConnect\napiVersion: kafka.strimzi.io/v1beta2\nmetadata: {name: " + name + "}\nspec:\n  bootstrapServers: " + name +
			":9092\n  config: {offset.storage.replication.factor: " + replicas + "}\n"
	}
	chosen, err := parse(t, resource("staging", "1")+resource("prod", "3")).On("", []string{"prod:9092"})
	if err != nil || len(chosen) != 1 || chosen[0].Topics[1].ReplicationFactor != 3 {
		t.Errorf("got %+v, %v", chosen, err)
	}
}
