package classify

import (
	"encoding/hex"
	"slices"
	"testing"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

type records = []cluster.Record

func text(key, value string) cluster.Record {
	return cluster.Record{Key: []byte(key), Value: []byte(value)}
}

func binaryRecord(key, value string) cluster.Record {
	k, _ := hex.DecodeString(key)
	v, _ := hex.DecodeString(value)
	return cluster.Record{Key: k, Value: v}
}

// window has the key "k", a time and a sequence number, and was written at 1700000000000.
func window(timeAndSequence string) records {
	r := binaryRecord("6b"+timeAndSequence, "76")
	r.Millis = 1_700_000_000_000
	return records{r}
}

var (
	connector = text("connector-a", `{"properties":{"connector.class":"X","name":"a"}}`)
	commit    = text("commit-a", `{"tasks":1}`)
	stray     = text("hello", "world")
	history   = `{"source":{"server":"db"},"position":{"pos":4},"ddl":"CREATE TABLE t (i INT)"}`
)

var contents = map[string]struct {
	records records
	want    cluster.Kind
}{
	"configs":                 {records{connector, commit, {Key: []byte("connector-b")}}, cluster.ConnectConfigs},
	"idle configs":            {records{text("session-key", `{"key":"aw==","algorithm":"HmacSHA256","creation-timestamp":1}`)}, cluster.ConnectConfigs},
	"a stray among many":      {records{connector, commit, connector, stray}, cluster.ConnectConfigs},
	"foreign tombstones":      {records{connector, {Key: []byte("x")}, {Key: []byte("y")}}, cluster.ConnectConfigs},
	"one fit among many":      {records{connector, stray, stray}, cluster.Application},
	"a lucky key":             {records{text("connector-usb", `{"pins":4}`)}, cluster.Application},
	"only a plain record":     {records{commit}, ""},
	"only its tombstones":     {records{{Key: []byte("status-connector-a")}}, ""},
	"only tombstones":         {records{{Key: []byte("user-1")}}, cluster.Application},
	"nothing":                 {nil, cluster.Application},
	"offsets":                 {records{text(`["a",{"filename":"in"}]`, `{"position":42}`)}, cluster.ConnectOffsets},
	"nested offsets":          {records{text(`["a",{"id":1}]`, `{"items":[1]}`)}, cluster.Application},
	"status":                  {records{text("status-task-a-0", `{"state":"RUNNING","worker_id":"w","generation":2}`)}, cluster.ConnectStatus},
	"schemas":                 {records{text(`{"keytype":"SCHEMA","subject":"s","version":1,"magic":1}`, `{"id":1,"schema":"\"int\""}`)}, cluster.Schemas},
	"a new registry":          {records{{Key: []byte(`{"keytype":"NOOP","magic":0}`)}}, cluster.Schemas},
	"a schema's key":          {records{text(`{"keytype":"SCHEMA"}`, `{}`)}, cluster.Application},
	"history":                 {records{{Value: []byte(history)}}, cluster.DebeziumHistory},
	"keyed history":           {records{text("db", history)}, cluster.Application},
	"a change event":          {records{{Value: []byte(`{"source":{},"op":"c","after":{}}`)}}, cluster.Application},
	"ksqlDB":                  {records{text("\"stream/`S`/create\"", `{"statement":"CREATE STREAM S;","originalProperties":{}}`)}, cluster.KsqlCommand},
	"a join's window":         {window("0000018bcfe56800" + "00000001"), cluster.StreamsChangelog},
	"a plain window":          {window("0000018bcfe56800" + "00000000"), cluster.Application},
	"a key with another time": {window("0000018bcfe56801" + "00000001"), cluster.Application},
	// The next three are as MirrorMaker 4.3.1 serialises them.
	"heartbeat":      {records{binaryRecord("000465617374000477657374", "00000000018bcfe56800")}, cluster.MM2Heartbeats},
	"checkpoint":     {records{binaryRecord("00016700017400000002", "0000000000000000000500000000000000040000")}, cluster.MM2Checkpoints},
	"offset sync":    {records{binaryRecord("00017400000002", "00000000000000050000000000000004")}, cluster.MM2OffsetSyncs},
	"a UUID's bytes": {records{binaryRecord("00017400000002", "3f2504e04f8941d39a0c0305e82c3301")}, cluster.Application},
	"binary":         {records{binaryRecord("ffff", "00"), {Value: []byte{0xff}}, {}}, cluster.Application},
}

func TestContent(t *testing.T) {
	for name, c := range contents {
		if got := Content(c.records); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func FuzzContent(f *testing.F) {
	for _, c := range contents {
		for _, r := range c.records {
			f.Add(r.Key, r.Value, r.Key == nil)
		}
	}
	f.Fuzz(func(t *testing.T, key, value []byte, keyless bool) {
		r := cluster.Record{Key: key, Value: value}
		if keyless {
			r.Key = nil
		}
		if kind := Content(records{r}); kind != "" && !slices.Contains(cluster.Kinds, kind) {
			t.Errorf("unknown kind %q", kind)
		}
		if kind := Content(records{r, stray}); kind != cluster.Application {
			t.Errorf("one record of two made the topic %q", kind)
		}
	})
}
