package kafka

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"testing"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/testenv"
)

// This is what the package needs of kafka-go and kafka-go does not promise. Check it first after an upgrade.
func TestTransportContract(t *testing.T) {
	f := startFake(t, kfake.SeedTopics(1, "a"))
	transport := &kafkago.Transport{MetadataTopics: []string{}}
	defer transport.CloseIdleConnections()
	roundTrip := func(broker int, request kmsg.Request) (*attempt, kmsg.Response) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		a := &attempt{call: read(request), ctx: ctx}
		return a, must(transport.RoundTrip(ctx, kafkago.TCP(f.ListenAddrs()[broker]), a))(t).(reply).response
	}

	_, response := roundTrip(0, metadataRequest(nil))
	metadata := response.(*kmsg.MetadataResponse)
	equal(t, "version, beyond kafka-go's own", metadata.Version, 12)
	equal(t, "topic id, from the broker and not a cache", metadata.Topics[0].TopicID, f.TopicInfo("a").TopicID)

	// Only the broker itself describes its config.
	for broker, id := range []string{"0", "1", "2"} {
		_, response = roundTrip(broker, describeConfigsRequest(kmsg.ConfigResourceTypeBroker, id))
		equal(t, "error of the broker addressed", response.(*kmsg.DescribeConfigsResponse).Resources[0].ErrorCode, 0)
	}
	testenv.Eventually(t, "a pooled connection that is recognised", func() bool {
		a, _ := roundTrip(0, metadataRequest(nil))
		return a.reused.Load()
	})
}

func TestOldestBrokers(t *testing.T) {
	c := startFake(t, kfake.MaxVersions(kversion.V3_0_0())).connect(t)
	succeeded(t, c.Writer().Create(t.Context(), newTopics("a")))
	succeeded(t, c.Writer().Grow(t.Context(), []cluster.Growth{{Topic: "a", Partitions: 2}}))
	succeeded(t, c.Writer().EditConfigs(t.Context(), []cluster.ConfigEdit{{Topic: "a", Set: map[string]string{"retention.ms": "5"}}}))
	view := must(c.Describe(t.Context(), AnyBroker, nil))(t)
	equal(t, "overrides", view.Topics[0].Configs.Overrides, map[string]string{"retention.ms": "5"})
	equal(t, "offsets", len(must(c.Offsets(t.Context(), view.Topics))(t)), 2)
	equal(t, "sizes", len(must(c.Sizes(t.Context(), view))(t).Partitions), 2)
	must(c.Reassigning(t.Context(), nil))(t)
	succeeded(t, c.Writer().Delete(t.Context(), []cluster.Removal{{Topic: "a", ID: view.Topics[0].ID}}))

	_, err := startFake(t, kfake.MaxVersions(kversion.V2_7_0())).connect(t).Metadata(t.Context(), AnyBroker, nil)
	equal(t, "is ErrUnsupported", errors.Is(err, cluster.ErrUnsupported), true)
	mentions(t, err, "3.0 or later")
}

func frameOf(correlation uint32, parts ...[]byte) []byte {
	body := bytes.Join(parts, nil)
	head := binary.BigEndian.AppendUint32(nil, uint32(len(body)+4))
	return append(binary.BigEndian.AppendUint32(head, correlation), body...)
}

func sampleBody() []byte {
	return (&kmsg.MetadataResponse{Version: 12, ClusterID: new("id"), Topics: []kmsg.MetadataResponseTopic{{Topic: new("a")}}}).AppendTo(nil)
}

func TestReadFrame(t *testing.T) {
	noTags, oneTag := []byte{0}, []byte{1, 5, 2, 'x', 'y'}
	for name, test := range map[string]struct {
		frame []byte
		want  error
	}{
		"plain":           {frameOf(7, noTags, sampleBody()), nil},
		"unknown tag":     {frameOf(7, oneTag, sampleBody()), nil},
		"another request": {frameOf(8, noTags, sampleBody()), errBadFrame},
		"short header":    {frameOf(7, oneTag[:3]), errBadFrame},
		"short body":      {frameOf(7, noTags, sampleBody()[:6]), errBadFrame},
		"cut off":         {frameOf(7, noTags, sampleBody())[:12], io.EOF},
		"absurd size":     {[]byte("HTTP/1.1 400"), errBadFrame},
		"no room for id":  {[]byte{0, 0, 0, 1, 0, 0, 0, 7}, errBadFrame},
	} {
		response := &kmsg.MetadataResponse{Version: 12}
		err := readFrame(bytes.NewReader(test.frame), 7, response)
		if !errors.Is(err, test.want) || err == nil && orEmpty(response.ClusterID) != "id" {
			t.Errorf("%s: got %v and cluster %q, want %v", name, err, orEmpty(response.ClusterID), test.want)
		}
	}
}

func FuzzReadFrame(f *testing.F) {
	f.Add(frameOf(7, []byte{0}, sampleBody()))
	f.Add(append(frameOf(7, []byte{1, 5, 2, 'x', 'y'}, sampleBody()), "next"...))
	f.Add(frameOf(7, []byte{0xff, 0xff, 0xff, 0xff, 0x0f}))
	// A body that claims four billion tagged fields.
	f.Add(frameOf(7, []byte{0}, sampleBody()[:len(sampleBody())-1], []byte{0xff, 0xff, 0xff, 0xff, 0x0f}))
	f.Fuzz(func(t *testing.T, data []byte) {
		reader := bytes.NewReader(data)
		response := &kmsg.MetadataResponse{Version: 12}
		if readFrame(reader, 7, response) != nil {
			return
		}
		equal(t, "bytes consumed", len(data)-reader.Len(), 4+int(binary.BigEndian.Uint32(data)))
		if view := viewOf(response); len(view.Topics) > len(response.Topics) {
			t.Errorf("%d topics from a reply with %d", len(view.Topics), len(response.Topics))
		}
	})
}
