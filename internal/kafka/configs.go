package kafka

import (
	"hash/maphash"
	"maps"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/cluster"
)

func settingOf(value *string, source kmsg.ConfigSource, sensitive bool) cluster.Setting {
	if sensitive || value == nil {
		return cluster.Setting{Source: sourceOf(source), Hidden: true}
	}
	return cluster.Setting{Value: *value, Source: sourceOf(source)}
}

func sourceOf(source kmsg.ConfigSource) cluster.Source {
	switch source {
	case kmsg.ConfigSourceDynamicTopicConfig:
		return cluster.SourceTopic
	case kmsg.ConfigSourceDynamicBrokerConfig:
		return cluster.SourceBroker
	case kmsg.ConfigSourceDynamicDefaultBrokerConfig:
		return cluster.SourceClusterDefault
	case kmsg.ConfigSourceStaticBrokerConfig:
		return cluster.SourceBrokerFile
	default:
		return cluster.SourceDefault
	}
}

// configPool lets topics share equal strings and equal maps of inherited settings.
// The zero value is ready; it is not safe for concurrent use.
type configPool struct {
	strings   map[string]string
	inherited map[uint64]map[string]cluster.Setting // by a hash that ignores order
	scratch   map[string]cluster.Setting
}

var poolSeed = maphash.MakeSeed()

func (p *configPool) configsOf(entries []kmsg.DescribeConfigsResponseResourceConfig) cluster.Configs {
	if p.scratch == nil {
		p.strings = map[string]string{}
		p.inherited = map[uint64]map[string]cluster.Setting{}
		p.scratch = map[string]cluster.Setting{}
	}
	clear(p.scratch)
	overrides := map[string]string{}
	var hash uint64
	for _, entry := range entries {
		setting := settingOf(entry.Value, entry.Source, entry.IsSensitive)
		if setting.Source == cluster.SourceTopic && !setting.Hidden {
			overrides[p.intern(entry.Name)] = p.intern(setting.Value)
			continue
		}
		p.scratch[entry.Name] = setting
		hash += maphash.Comparable(poolSeed, struct {
			key     string
			setting cluster.Setting
		}{entry.Name, setting})
	}
	inherited, ok := p.inherited[hash]
	if !ok || !maps.Equal(inherited, p.scratch) {
		inherited = make(map[string]cluster.Setting, len(p.scratch))
		for key, setting := range p.scratch {
			setting.Value = p.intern(setting.Value)
			inherited[p.intern(key)] = setting
		}
		p.inherited[hash] = inherited
	}
	return cluster.Configs{Overrides: overrides, Inherited: inherited}
}

func (p *configPool) intern(s string) string {
	if known, ok := p.strings[s]; ok {
		return known
	}
	p.strings[s] = s
	return s
}
