package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

const (
	checkWorker     = "/worker-configs/check"
	checkWorkerLive = checkWorker + "?cluster=main"
	provisionWorker = apitest.Main + "/worker-configs/provision"
	workerSecret    = "s3cr3t-of-the-worker"
	workerStarted   = "Finished starting connectors and tasks"
)

// workerFile is a file that a real worker can start on. Its group and topics start with name; more begins at line 12.
func workerFile(kafka *apitest.Kafka, name string, more ...string) string {
	return fmt.Sprintf(`group.id=%[1]sgroup
config.storage.topic=%[1]sa
offset.storage.topic=%[1]sb
status.storage.topic=%[1]sc
bootstrap.servers=%[2]s
key.converter=org.apache.kafka.connect.storage.StringConverter
value.converter=org.apache.kafka.connect.storage.StringConverter
listeners=http://127.0.0.1:0
plugin.discovery=service_load
scheduled.rebalance.max.delay.ms=0
ssl.key.password=%[3]s
%[4]s
`, kafka.Prefix+name, strings.Join(kafka.Brokers, ","), workerSecret, strings.Join(more, "\n"))
}

func startWorkerOn(t *testing.T, file string) *testenv.Process {
	return testenv.StartJava(t, "org.apache.kafka.connect.cli.ConnectDistributed", apitest.WriteFile(t, "worker.properties", file))
}

func checkedWorker(c apitest.Client, path, file string) wire.WorkerCheck {
	return apitest.Decode[wire.WorkerCheck](c.Post(path, file), 200)
}

func workerFinding(t *testing.T, findings []wire.Finding, severity, code string) wire.Finding {
	t.Helper()
	i := slices.IndexFunc(findings, func(f wire.Finding) bool { return f.Code == code && f.Severity == severity })
	if i < 0 {
		t.Fatalf("no %s %s in %+v", severity, code, findings)
	}
	return findings[i]
}

func provisionFrom(s *apitest.Service, query, file string) wire.Change {
	return s.Approver.Approve(s.Requester.Post(provisionWorker+query, file).Change(202)).Change(200)
}

// requireAsChecked holds the live topics to what the check said that the worker would make.
func requireAsChecked(t *testing.T, kafka *apitest.Kafka, w wire.Worker) {
	t.Helper()
	for _, want := range []*wire.WorkerTopic{w.ConfigTopic, w.OffsetTopic, w.StatusTopic} {
		kafka.Await(*want.Name, func(topic apitest.Topic) bool { return topic.Partitions > 0 })
		got := kafka.Topic(*want.Name)
		apitest.Equal(t, *want.Name, got, apitest.Topic{ID: got.ID, Partitions: int(*want.Partitions), Replicas: int(*want.ReplicationFactor), Overrides: want.Configs})
	}
}

func TestAWorkerStartsOnTheTopicsProvisionedFromItsFile(t *testing.T) {
	s, kafka, _ := onReal(t, apitest.Options{})
	file := workerFile(kafka, "", "offset.storage.file.filename=/data/offsets", "status.storage.min.insync.replicas=2")
	check := checkedWorker(s.Viewer, checkWorkerLive, file)
	apitest.Equal(t, "line", workerFinding(t, check.Findings, "warning", "worker-offset-file-unused").Line, 12)
	workerFinding(t, check.Findings, "error", "worker-topic-missing")
	refused := startWorkerOn(t, file)
	refused.WaitForLog(t, "Unknown topic config name: file.filename")
	refused.Kill()

	s.Viewer.Post(provisionWorker, file).Problem(403, "forbidden")
	keyed := s.Requester.With("Idempotency-Key", "k")
	filed := keyed.Post(provisionWorker, file).Change(202)
	s.Approver.Approve(filed).Change(200)
	apitest.Equal(t, "repeat", keyed.Post(provisionWorker, file).Change(200).ID, filed.ID)
	keyed.Post(provisionWorker, file+"a=b").Problem(422, "idempotency-key-reused")
	apitest.Equal(t, "second call", s.Requester.Post(provisionWorker, file).Change(200).State, "unchanged")
	requireAsChecked(t, kafka, check.Workers[0])
	apitest.Equal(t, "partitions", kafka.Topic(kafka.Prefix+"b").Partitions, 25)

	apitest.Equal(t, "kind while empty", s.Viewer.Topic(kafka.Prefix+"b").Kind, "connect-offsets")
	s.Requester.Request(set(kafka.Prefix+"b", "cleanup.policy", "delete")).Problem(422, "blocked")
	startWorkerOn(t, file).WaitForLog(t, workerStarted)
	s.Viewer.Post(checkWorkerLive+"&fail_on=error", file).Want(200)
	s.Viewer.Post(checkWorkerLive+"&fail_on=warning", file).Problem(409, "findings-present")
}

func TestARepeatedProvisioningNeedsNoKafka(t *testing.T) {
	s, kafka, proxy := onSimulated(t, apitest.Options{})
	keyed, file := s.Requester.With("Idempotency-Key", "k"), workerFile(kafka, "")
	filed := keyed.Post(provisionWorker, file).Change(202)
	proxy.Cut()
	apitest.Equal(t, "the repeat", keyed.Post(provisionWorker, file).Change(202).ID, filed.ID)
}

func TestAWorkerIgnoresWhatTheCheckSaysItIgnores(t *testing.T) {
	s, kafka, _ := onReal(t, apitest.Options{})
	ignored := []string{
		"config.storage.partitions=3", "config.storage.cleanup.policy=delete", "offset.storage.cleanup.policy=compact,delete", "status.storage.cleanup.policy=delete",
		"offset.storage=file", "internal.key.converter=NoSuchClass", "offsets.storage.partitions=9",
	}
	file := workerFile(kafka, "", append(ignored, "offset.storage.segment.ms = 3600000 ", "status.storage.partitions:+02\t")...)
	check := checkedWorker(s.Viewer, checkWorker+"?fail_on=error", file)
	apitest.Equal(t, "lines with a warning", wire.Each(check.Findings, func(f wire.Finding) int { return f.Line }), []int{12, 13, 14, 15, 16, 17, 18})
	startWorkerOn(t, file).WaitForLog(t, workerStarted)
	requireAsChecked(t, kafka, check.Workers[0])
}

func TestProvisioningRepairsWhatItSafelyCan(t *testing.T) {
	s, kafka, _ := onReal(t, apitest.Options{})
	file, offsets := workerFile(kafka, "", "offset.storage.segment.ms=3600000"), kafka.Prefix+"b"
	kafka.Create(offsets, 2, 1, configs{"cleanup.policy": "compact,delete", "max.message.bytes": "2000000"})
	findings := checkedWorker(s.Viewer, checkWorkerLive, file).Findings
	apitest.Equal(t, "the worst finding", []any{findings[0].Severity, *findings[0].Topic, findings[0].Line}, []any{"critical", offsets, 3})

	repair := provisionFrom(s, "", file)
	apitest.Contains(t, workerFinding(t, repair.Findings, "warning", "worker-topic-differs").Message, "replication factor")
	got := kafka.Topic(offsets)
	apitest.Equal(t, "offsets", got, apitest.Topic{ID: got.ID, Partitions: 2, Replicas: 1,
		Overrides: configs{"cleanup.policy": "compact", "max.message.bytes": "2000000", "segment.ms": "3600000"}})
	apitest.Equal(t, "second call", s.Requester.Post(provisionWorker, file).Change(200).State, "unchanged")

	kafka.Create(kafka.Prefix+"wide-a", 2, 3, configs{"cleanup.policy": "compact"})
	s.Requester.Post(provisionWorker, workerFile(kafka, "wide-")).Problem(422, "blocked", "partition-count-refused")
	s.Requester.Post(provisionWorker, workerFile(kafka, "big-", "status.storage.replication.factor=4")).Problem(422, "blocked", "status.storage.replication.factor=3")
	s.Requester.Post(provisionWorker, workerFile(kafka, "typo-", "status.storage.segmnt.ms=1")).Problem(422, "blocked", "status.storage.segment.ms")
}

func TestAWorkerIsHeldAgainstKnownConnectClustersWithinTheCallersScope(t *testing.T) {
	s, kafka, _ := onSimulated(t, apitest.Options{})
	provisionFrom(s, "", workerFile(kafka, "first-"))
	sharing := workerFile(kafka, "payments.", "offset.storage.topic=first-b")
	splitting := workerFile(kafka, "payments.", "group.id=first-group")
	apitest.Contains(t, workerFinding(t, checkedWorker(s.Viewer, checkWorkerLive, sharing).Findings, "error", "connect-topic-shared").Message, `"first-group"`)
	workerFinding(t, checkedWorker(s.Viewer, checkWorkerLive, splitting).Findings, "error", "connect-group-split")
	s.Requester.Post(provisionWorker, sharing).Problem(422, "blocked", "first-group")
	apitest.Lacks(t, s.Viewer.Post(checkWorker, sharing).Want(200).Body, "first-group")

	// What exists outside the scope must answer just as what does not.
	for _, file := range []string{sharing, splitting} {
		for _, path := range []string{checkWorkerLive + "&format=text", provisionWorker + "?dry_run=true&format=text"} {
			answer := func(name string) string {
				body := s.Scoped.With("X-Request-Id", "same").Post(path, strings.ReplaceAll(file, "first-", name)).Body
				return strings.ReplaceAll(body, name, "")
			}
			// A plan shows the second of its request, so the two must be asked for within the same one.
			var existing, missing string
			for range 20 {
				second := time.Now().Unix()
				existing, missing = answer("first-"), answer("fifth-")
				if time.Now().Unix() == second {
					break
				}
			}
			apitest.Equal(t, path, existing, missing)
		}
	}
}

func TestMirrorMakerIsProvisionedForOneCluster(t *testing.T) {
	s, kafka, _ := onSimulated(t, apitest.Options{})
	const file = "clusters=one,two\none.bootstrap.servers=one:9092\ntwo.bootstrap.servers=two:9092\none->two.enabled=true\n"
	s.Requester.Post(provisionWorker, file).Problem(422, "invalid-request", "target=", "one, two")
	workerFinding(t, checkedWorker(s.Viewer, checkWorkerLive, file).Findings, "warning", "worker-topic-unchecked")
	provisionFrom(s, "?target=two", file)
	apitest.Equal(t, "made", []bool{kafka.Exists("mm2-offsets.one.internal"), kafka.Exists("mm2-offsets.two.internal")}, []bool{true, false})
	apitest.Equal(t, "by address", s.Requester.Post(provisionWorker, strings.Replace(file, "two:9092", s.Options.Brokers[0], 1)).Change(200).State, "unchanged")
}

func TestWorkerFilesThatCannotBeUsedAndTheirSecrets(t *testing.T) {
	s, kafka, _ := onSimulated(t, apitest.Options{})
	file := workerFile(kafka, "")
	for _, path := range []string{checkWorker, provisionWorker} {
		apitest.NewClient(t, s.URL, "").Post(path, file).Problem(401, "unauthenticated")
		s.Admin.Post(path, strings.ReplaceAll(file, "\n", "")).Problem(400, "unreadable-file", "--data-binary")
		apitest.Equal(t, "line", s.Admin.Post(path, file+`a=\u`).Problem(400, "unreadable-file").Errors[0].Line, 13)
		s.Admin.Post(path+"?mode=clustered", file).Want(400)
	}
	s.Admin.Post(checkWorker+"?cluster=", file).Want(400)
	s.Admin.Post(checkWorker+"?cluster=mian", file).Problem(404, "cluster-not-found")
	s.Admin.Post(provisionWorker, "offset.storage.file.filename=/data/offsets").Problem(422, "invalid-request", "standalone")

	var said strings.Builder
	for _, line := range []string{"offset.storage.password=%s", "offset.storage.segment.ms=1 #%s", "group.id=g\\\npassword=%s", "status.storage.topic=${file:%s:k}", `%s=\u`} {
		for _, path := range []string{checkWorkerLive, checkWorkerLive + "&format=text", provisionWorker} {
			said.WriteString(s.Admin.Post(path, file+fmt.Sprintf(line, workerSecret)).Body)
		}
	}
	provisionFrom(s, "", file)
	db, err := pgx.Connect(t.Context(), s.Options.Database)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close(t.Context())
	var tables string
	if err := db.QueryRow(t.Context(), "select schema_to_xml(current_schema(), true, false, '')::text").Scan(&tables); err != nil {
		t.Fatal(err)
	}
	apitest.Contains(t, tables, "connect-offsets")
	apitest.Lacks(t, said.String()+s.Log()+tables, workerSecret)
}
