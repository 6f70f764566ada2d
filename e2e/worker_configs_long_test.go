//go:build long

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
)

func TestAWorkerRefusesWhatTheCheckSaysItRefuses(t *testing.T) {
	s, kafka, _ := onReal(t, apitest.Options{})
	add := func(line string) func(string) string { return func(file string) string { return file + line } }
	drop := func(key string) func(string) string {
		return func(file string) string { return strings.Replace(file, key+"=", "#", 1) }
	}
	for name, c := range map[string]struct {
		edit                func(string) string
		severity, code, log string
	}{
		"mark":      {func(file string) string { return "\ufeff" + file }, "error", "worker-file-misread", `Missing required configuration "group.id"`},
		"export":    {func(file string) string { return "export " + file }, "error", "worker-file-misread", `Missing required configuration "group.id"`},
		"utf-16":    {func(file string) string { return strings.Join(strings.Split(file, ""), "\x00") + "\x00" }, "error", "worker-file-misread", "Missing required configuration"},
		"no-topic":  {drop("status.storage.topic"), "error", "worker-setting-missing", `Missing required configuration "status.storage.topic"`},
		"converter": {drop("key.converter"), "warning", "worker-setting-missing", `Missing required configuration "key.converter"`},
		"zero":      {add("offset.storage.partitions=0"), "error", "worker-setting-invalid", "Invalid value 0 for configuration offset.storage.partitions"},
		"unit":      {add("offset.flush.interval.ms=10s"), "error", "worker-setting-invalid", "Invalid value 10s"},
		"choice":    {add("exactly.once.source.support=true"), "error", "worker-setting-invalid", "Invalid value true"},
		"quotes":    {add(`offset.storage.topic="quoted"`), "error", "worker-setting-invalid", "InvalidTopicException"},
		"typo":      {add("offset.storage.segmnt.ms=1"), "error", "worker-topic-config-refused", "Unknown topic config name: segmnt.ms"},
		"value":     {add("offset.storage.segment.ms=1h"), "error", "worker-topic-config-refused", "Invalid value 1h"},
		"replicas":  {add("offset.storage.replication.factor=4\ndefault.api.timeout.ms=5000\nrequest.timeout.ms=5000"), "error", "worker-replication-too-high", "Uncaught exception in herder"},
	} {
		t.Run(name, func(t *testing.T) {
			file := c.edit(workerFile(kafka, name+"-"))
			workerFinding(t, checkedWorker(s.Viewer.In(t), checkWorkerLive, file).Findings, c.severity, c.code)
			worker := startWorkerOn(t, file)
			worker.WaitForLog(t, c.log)
			apitest.Lacks(t, worker.Log(), workerStarted)
		})
	}
}

func TestAStandaloneWorkerKeepsASinksOffsetsInItsGroup(t *testing.T) {
	s, kafka, _ := onReal(t, apitest.Options{})
	dir, topic, sink := t.TempDir(), kafka.Prefix+"in", kafka.Prefix+"sink"
	offsetsFile := filepath.Join(dir, "offsets")
	file := workerFile(kafka, "", "offset.storage.file.filename="+offsetsFile, "offset.flush.interval.ms=300", "offset.storage=kafka")
	findings := checkedWorker(s.Viewer, checkWorker+"?mode=standalone", file).Findings
	workerFinding(t, findings, "info", "worker-offset-file-sources-only")
	apitest.Contains(t, workerFinding(t, findings, "warning", "worker-setting-ignored").Message, "config.storage.topic")

	kafka.Create(topic, 1, 1, nil)
	kafka.Produce(topic, 0, 3)
	connector := "name=" + sink + "\nconnector.class=FileStreamSink\ntopics=" + topic + "\nfile=" + filepath.Join(dir, "out")
	testenv.StartJava(t, "org.apache.kafka.connect.cli.ConnectStandalone", apitest.WriteFile(t, "worker.properties", file), apitest.WriteFile(t, "sink.properties", connector))
	testenv.Eventually(t, "the sink's commit", func() bool {
		offsets, _ := kafka.Admin.FetchOffsets(t.Context(), "connect-"+sink)
		return slices.ContainsFunc(offsets.Sorted(), func(o kadm.OffsetResponse) bool { return o.At == 3 })
	})
	if _, err := os.Stat(offsetsFile); !os.IsNotExist(err) || kafka.Exists(kafka.Prefix+"b") {
		t.Errorf("the worker wrote its offsets file (%v) or made an offsets topic", err)
	}
}
