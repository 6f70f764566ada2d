package kafka

import (
	"maps"
	"slices"
	"sync"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/cluster"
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

// mostInheritances bounds each search. A topic past it gets a map of its own.
const mostInheritances = 64

type configEntry = kmsg.DescribeConfigsResponseResourceConfig

// configPool lets topics share equal strings and equal maps of inherited settings. It is not safe for concurrent use.
type configPool struct {
	strings map[string]string
	// Brokers list keys in a fixed order, so the entries' sources tell which topics may inherit the same.
	bySources map[string][]inheritance
	sources   []byte
	distinct  *inheritedMaps
}

// inheritedMaps holds the latest distinct maps of inherited settings, so that a client's reads all share them.
type inheritedMaps struct {
	mu   sync.Mutex
	maps []map[string]cluster.Setting
}

// share returns an equal map if it has one, and otherwise keeps this one.
func (m *inheritedMaps) share(settings map[string]cluster.Setting) map[string]cluster.Setting {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, other := range m.maps {
		if maps.Equal(other, settings) {
			return other
		}
	}
	if len(m.maps) == mostInheritances {
		m.maps = slices.Delete(m.maps, 0, 1)
	}
	m.maps = append(m.maps, settings)
	return settings
}

// inheritance is a map of inherited settings, with the entries that it was made from.
type inheritance struct {
	entries  []configEntry
	settings map[string]cluster.Setting
}

func isOverride(e *configEntry) bool {
	return e.Source == kmsg.ConfigSourceDynamicTopicConfig && !e.IsSensitive && e.Value != nil
}

func (i inheritance) fits(entries []configEntry) bool {
	for n := range entries {
		a, b := &entries[n], &i.entries[n]
		if a.Name != b.Name || isOverride(a) != isOverride(b) ||
			!isOverride(a) && settingOf(a.Value, a.Source, a.IsSensitive) != settingOf(b.Value, b.Source, b.IsSensitive) {
			return false
		}
	}
	return true
}

func newConfigPool(distinct *inheritedMaps) *configPool {
	return &configPool{strings: map[string]string{}, bySources: map[string][]inheritance{}, distinct: distinct}
}

func (p *configPool) configsOf(entries []configEntry) cluster.Configs {
	overrides := map[string]string{}
	p.sources = p.sources[:0]
	for n := range entries {
		if p.sources = append(p.sources, byte(entries[n].Source)); isOverride(&entries[n]) {
			overrides[p.intern(entries[n].Name)] = p.intern(*entries[n].Value)
		}
	}
	known := p.bySources[string(p.sources)]
	if i := slices.IndexFunc(known, func(i inheritance) bool { return i.fits(entries) }); i >= 0 {
		return cluster.Configs{Overrides: overrides, Inherited: known[i].settings}
	}
	inherited := make(map[string]cluster.Setting, len(entries))
	for _, entry := range entries {
		if setting := settingOf(entry.Value, entry.Source, entry.IsSensitive); !isOverride(&entry) {
			setting.Value = p.intern(setting.Value)
			inherited[p.intern(entry.Name)] = setting
		}
	}
	inherited = p.distinct.share(inherited)
	if len(known) < mostInheritances {
		p.bySources[string(p.sources)] = append(known, inheritance{entries, inherited})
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
