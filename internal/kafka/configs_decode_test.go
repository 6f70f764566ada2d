package kafka

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// configsReply has the topics a, b and c, of which the first and the last have the same list, and one that was refused.
func configsReply(version int16) *kmsg.DescribeConfigsResponse {
	list := func(retention string) []configEntry {
		return []configEntry{
			{Name: "secret", IsSensitive: true, ReadOnly: true, Source: kmsg.ConfigSourceStaticBrokerConfig, Documentation: new("text")},
			{
				Name: "retention.ms", Value: &retention, Source: kmsg.ConfigSourceDynamicTopicConfig, ConfigType: kmsg.ConfigTypeLong,
				ConfigSynonyms: []kmsg.DescribeConfigsResponseResourceConfigConfigSynonym{
					{Name: "log.retention.ms", Value: new("7"), Source: kmsg.ConfigSourceDefaultConfig},
				},
			},
		}
	}
	return &kmsg.DescribeConfigsResponse{Version: version, ThrottleMillis: 9, Resources: []kmsg.DescribeConfigsResponseResource{
		{ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: "a", Configs: list("1")},
		{ResourceName: "refused", ErrorCode: 29, ErrorMessage: new("no")},
		{ResourceName: "b", Configs: list("2")},
		{ResourceName: "c", Configs: list("1")},
	}}
}

func sameConfigs(t *testing.T, what string, got, want *kmsg.DescribeConfigsResponse) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func TestConfigsDecodeAsInKmsg(t *testing.T) {
	for version := int16(1); version <= 4; version++ {
		plain := configsReply(version).AppendTo(nil)
		want := &kmsg.DescribeConfigsResponse{Version: version}
		must(0, want.ReadFrom(plain))(t)

		tagged := configsReply(version)
		tagged.UnknownTags.Set(7, []byte("x"))
		tagged.Resources[1].UnknownTags.Set(7, []byte("x"))
		tagged.Resources[2].Configs[0].UnknownTags.Set(7, []byte("x"))
		for name, src := range map[string][]byte{"plain": plain, "with unknown tags": tagged.AppendTo(nil)} {
			what := fmt.Sprintf("version %d, %s", version, name)
			for cut := range len(src) {
				equal(t, what+": cut short, it fails", decodeConfigs(&kmsg.DescribeConfigsResponse{Version: version}, src[:cut]) != nil, true)
			}
			got := &kmsg.DescribeConfigsResponse{Version: version}
			must(0, decodeConfigs(got, src))(t)
			clear(src) // as when the buffer is used again
			sameConfigs(t, what, got, want)
			equal(t, what+": equal lists are one", &got.Resources[0].Configs[0] == &got.Resources[3].Configs[0], true)
		}
	}
}

func FuzzDecodeConfigs(f *testing.F) {
	for version := range byte(4) {
		f.Add(version, configsReply(int16(version+1)).AppendTo(nil))
	}
	f.Fuzz(func(t *testing.T, version byte, src []byte) {
		got := &kmsg.DescribeConfigsResponse{Version: int16(version%4 + 1)}
		if decodeConfigs(got, src) != nil {
			return
		}
		want := &kmsg.DescribeConfigsResponse{Version: got.Version}
		must(0, want.ReadFrom(got.AppendTo(nil)))(t)
		sameConfigs(t, "what kmsg reads of it", got, want)
	})
}

func TestReadsShareTheirMapsOfConfigs(t *testing.T) {
	f := startFake(t, kfake.SeedTopics(1, "a", "b"))
	c := f.connect(t)
	first, second := must(c.Describe(t.Context(), AnyBroker, nil))(t), must(c.Describe(t.Context(), AnyBroker, []string{"b"}))(t)
	inherited := reflect.ValueOf(first.Topics[0].Configs.Inherited)
	equal(t, "it has settings", inherited.Len() > 0, true)
	equal(t, "the same map", reflect.ValueOf(second.Topics[0].Configs.Inherited).UnsafePointer(), inherited.UnsafePointer())
}
