package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/text/shell"
	"github.com/topicgate/topicgate/internal/wire"
)

func TestWhatRetentionAndTheCleanerReallyDo(t *testing.T) {
	t.Parallel()
	cluster := startEagerKafka(t, 2, nil)
	for name, test := range map[string]func(*testing.T, *diskRig){
		"freed bytes":                    testFreedBytes,
		"segments that were once larger": testOnceLargerSegments,
		"segments that time has closed":  testSegmentsClosedByTime,
		"segments that are held up":      testHeldUpSegments,
		"the runbook for a full disk":    testFullDiskRunbook,
		"stuck retention":                testStuckRetention,
		"born expired":                   testBornExpired,
		"records without keys":           testKeylessRecords,
	} {
		t.Run(name, func(t *testing.T) { test(t, newDiskRig(t, cluster, apitest.Options{})) })
	}
}

func testFreedBytes(t *testing.T, r *diskRig) {
	small := configs{"segment.bytes": "1048576"}
	cut := func(key string, value any) func(string) object {
		return func(topic string) object { return set(topic, key, value) }
	}
	purgeOld := func(topic string) object { return withField(purgeAll(topic), "time", "1d") }
	// Each topic has one partition on two brokers: 4 MiB that are two days old, and then 1 MiB that is two hours old.
	cases := []struct {
		topic     string
		configs   configs
		first     func(string) object // is applied before
		operation func(string) object
		precision string
		// The mebibytes that one replica is promised to free, rounded down, and whether that is warned of.
		promised int64
		little   string
	}{
		{topic: "one.purge", operation: purgeAll, precision: "at_least", little: "warning"},
		{topic: "one.size", operation: cut("retention.bytes", "1MiB"), precision: "at_least", little: "warning"},
		{topic: "one.age", operation: cut("retention.ms", "1d"), precision: "at_least", little: "warning"},
		{topic: "one.nothing", operation: cut("retention.ms", "3d"), precision: "exact", little: "info"},
		{topic: "one.expired", operation: cut("retention.ms", "1h"), precision: "exact", promised: 5},
		{topic: "one.purged", first: purgeAll, operation: cut("retention.ms", "1m"), precision: "exact", promised: 5},
		{topic: "one.zero", operation: cut("retention.bytes", 0), precision: "exact", promised: 5},
		{topic: "one.delete", operation: remove, precision: "exact", promised: 5},
		{topic: "many.purge", configs: small, operation: purgeAll, precision: "at_least", promised: 4},
		{topic: "many.old", configs: small, operation: purgeOld, precision: "estimate", promised: 3},
		{topic: "many.size", configs: small, operation: cut("retention.bytes", "1MiB"), precision: "at_least", promised: 3},
		{topic: "many.age", configs: small, operation: cut("retention.ms", "1d"), precision: "estimate", promised: 3},
	}
	before, stakes := map[string]int64{}, map[string]*wire.Stake{}
	for _, c := range cases {
		r.kafka.Create(c.topic, 1, 2, c.configs)
		r.fill(c.topic, 0, 4*perMebibyte, time.Now().Add(-48*time.Hour))
		r.fill(c.topic, 0, perMebibyte, time.Now().Add(-2*time.Hour))
		if c.first != nil {
			r.Apply(c.first(c.topic))
		}
		before[c.topic] = r.onDisk(c.topic)
		applied := r.Apply(c.operation(c.topic))
		stake, little := applied.Steps[0].Stake, ""
		if i := slices.IndexFunc(applied.Findings, func(f wire.Finding) bool { return f.Code == "frees-little" }); i >= 0 {
			little = applied.Findings[i].Severity
		}
		apitest.Equal(t, c.topic+": MiB, precision, warning and size", []any{*stake.FreedBytes / 2 / mebibyte, stake.FreedPrecision, little, *stake.DiskBytes},
			[]any{c.promised, c.precision, c.little, before[c.topic]})
		stakes[c.topic] = stake
	}
	for topic, stake := range stakes {
		testenv.Eventually(t, topic+" to free what was promised", func() bool { return before[topic]-r.onDisk(topic) >= *stake.FreedBytes })
	}
	r.awaitRetention()
	for topic, stake := range stakes {
		promised, freed := *stake.FreedBytes, before[topic]-r.onDisk(topic)
		t.Logf("%s: %s %d of %d, freed %d", topic, stake.FreedPrecision, promised, before[topic], freed)
		if exact := stake.FreedPrecision == "exact" || promised == 0; exact && freed != promised || freed > promised+2*mebibyte {
			t.Errorf("%s: promised %d (%s), and freed %d", topic, promised, stake.FreedPrecision, freed)
		}
	}
}

func testOnceLargerSegments(t *testing.T, r *diskRig) {
	const topic = "lowered"
	r.kafka.Create(topic, 1, 2, nil)
	r.fill(topic, 0, 3*perMebibyte, time.Now())
	r.Apply(set(topic, "segment.bytes", "1MiB"))
	before, c := r.onDisk(topic), r.Apply(purgeAll(topic))
	apitest.Contains(t, r.Viewer.Get(apitest.Path(c)+"?format=text").Body, "Frees on disk: possibly nothing of 6.0 MiB", "frees-little")
	r.awaitRetention()
	apitest.Equal(t, "promised and freed", []int64{*c.Steps[0].Stake.FreedBytes, before - r.onDisk(topic)}, []int64{0, 0})
}

func testSegmentsClosedByTime(t *testing.T, r *diskRig) {
	for topic, operation := range map[string]object{
		"daily.cut":   set("daily.cut", "retention.ms", "3d"),
		"daily.old":   withField(purgeAll("daily.old"), "time", "3d"),
		"daily.whole": purgeAll("daily.whole"),
	} {
		r.kafka.Create(topic, 1, 2, configs{"segment.ms": "86400000"})
		for hours := 6*24 + 1; hours > 0; hours -= 6 {
			r.fill(topic, 0, 1, time.Now().Add(-time.Duration(hours)*time.Hour))
		}
		before, stake := r.onDisk(topic), r.Apply(operation).Steps[0].Stake
		r.awaitRetention()
		promised, freed := *stake.FreedBytes, before-r.onDisk(topic)
		if promised < before/3 || promised > freed || stake.FreedPrecision != "estimate" {
			t.Errorf("%s: promised %d (%s) of %d, and freed %d", topic, promised, stake.FreedPrecision, before, freed)
		}
	}
}

// testHeldUpSegments has topics whose old records share a segment with what must stay, so that nothing is freed.
func testHeldUpSegments(t *testing.T, r *diskRig) {
	daysAgo := func(n int) time.Time { return time.Now().AddDate(0, 0, -n) }
	afterPurged := func(topic string, millis int64, c configs) {
		r.kafka.Create(topic, 1, 2, c)
		writeStamped(t, r.kafka, topic, millis)
		r.Apply(purgeAll(topic))
		r.fill(topic, 0, 3*perMebibyte, daysAgo(4))
		r.fill(topic, 0, 1, time.Now())
	}
	afterPurged("held.micros", time.Now().UnixMicro(), nil)
	afterPurged("held.cut", time.Now().Add(-time.Hour).UnixMilli(), configs{"segment.bytes": "1048576"})
	afterPurged("held.purge", time.Now().Add(-time.Hour).UnixMilli(), configs{"segment.ms": "7200000"})
	for topic, operation := range map[string]object{
		"held.micros": purgeAll("held.micros"),
		"held.cut":    set("held.cut", "retention.ms", "3d"),
		"held.purge":  withField(purgeAll("held.purge"), "time", "3d"),
	} {
		before, c := r.onDisk(topic), r.Apply(operation)
		r.awaitRetention()
		apitest.Equal(t, topic+": promised and freed", []int64{*c.Steps[0].Stake.FreedBytes, before - r.onDisk(topic)}, []int64{0, 0})
		findingWith(t, c.Findings, "frees-little")
	}

	// The cleaner may have joined the segments of many days.
	const joined = "held.joined"
	r.kafka.Create(joined, 1, 2, configs{"cleanup.policy": "compact", "segment.ms": "86400000", "retention.ms": "-1", "min.compaction.lag.ms": "31536000000"})
	for days := 10; days > 0; days-- {
		writeStamped(t, r.kafka, joined, daysAgo(days).UnixMilli())
	}
	r.Apply(set(joined, "cleanup.policy", "delete"))
	apitest.Equal(t, "promised once it was compacted", *dryRunOf(r.Service, set(joined, "retention.ms", "3d")).Steps[0].Stake.FreedBytes, 0)
}

// testFullDiskRunbook runs the runbook's own function on a topic with one segment, where most choices free nothing.
func testFullDiskRunbook(t *testing.T, r *diskRig) {
	const topic = "full"
	r.kafka.Create(topic, 1, 2, nil)
	r.fill(topic, 0, perMebibyte, time.Now().Add(-96*time.Hour))
	r.fill(topic, 0, perMebibyte, time.Now().Add(-2*time.Hour))
	function := regexp.MustCompile(`(?ms)^mildest_cut\(\) \{$.*?^\}$`).FindString(manualPages(t)["docs/runbooks/disk-is-full.md"])
	script := fmt.Sprintf("set -eu\nme() { curl -sS --fail-with-body -H %s \"$@\"; }\ncluster=%s\n%s\nmildest_cut %s 1000000",
		shell.Quote("Authorization: Bearer "+apitest.Token(apitest.Requester)), shell.Quote(r.URL+"/api/v1"+apitest.Main), function, topic)
	printed, err := exec.CommandContext(t.Context(), "bash", "-c", script).Output()
	var chosen configs
	mustInMove(t, err, json.Unmarshal(printed, &chosen))
	apitest.Equal(t, "the choice", chosen, configs{"retention.ms": "1h"})
	r.Apply(object{"op": "update", "topic": topic, "configs": chosen})
	testenv.Eventually(t, "the disk to be freed", func() bool { return r.onDisk(topic) == 0 })
}

func testKeylessRecords(t *testing.T, r *diskRig) {
	const topic = "keyless"
	r.kafka.Create(topic, 1, 1, configs{"segment.ms": "1", "min.cleanable.dirty.ratio": "0.01"})
	r.fill(topic, 0, 3, time.Now().Add(-time.Hour))
	r.kafka.Produce(topic, 0, 300) // with keys, so that only the start of the log shows the others
	compact := set(topic, "cleanup.policy", "compact")
	r.Requester.Request(compact).Blocked("keyless-records", "303 records that were read, 3 had no key", "override=keyless-records:"+topic)

	c := r.Requester.Post(apitest.Main+"/changes?reason=meant&override=keyless-records:"+topic, object{"operations": []object{compact}}).Change(202)
	r.Admin.Approve(c).Want(200)
	testenv.Eventually(t, "the cleaner to remove the records without a key", func() bool { return r.onDisk(topic) < recordSize })
	_, err := r.kafka.Client.ProduceSync(t.Context(), &kgo.Record{Topic: topic, Value: []byte("value")}).First()
	apitest.Equal(t, "a producer without keys is refused", errors.Is(err, kerr.InvalidRecord), true)
}
