package kafka

import (
	"maps"
	"slices"
	"strings"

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

// configPool lets topics share equal strings and equal maps of inherited settings. It copies
// every string that it hands out. The zero value is ready; it is not safe for concurrent use.
type configPool struct {
	strings map[string]string
	// Brokers list keys in a fixed order, so the entries' sources tell which topics may inherit the same.
	bySources map[string][]inheritance
	sources   []byte
	distinct  []map[string]cluster.Setting // for a broker that has no fixed order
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

func (p *configPool) configsOf(entries []configEntry) cluster.Configs {
	if p.strings == nil {
		p.strings, p.bySources = map[string]string{}, map[string][]inheritance{}
	}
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
	if i := slices.IndexFunc(p.distinct, func(other map[string]cluster.Setting) bool { return maps.Equal(other, inherited) }); i >= 0 {
		inherited = p.distinct[i]
	} else if len(p.distinct) < mostInheritances {
		p.distinct = append(p.distinct, inherited)
	}
	if len(known) < mostInheritances {
		p.bySources[string(p.sources)] = append(known, inheritance{entries, inherited})
	}
	return cluster.Configs{Overrides: overrides, Inherited: inherited}
}

func (p *configPool) intern(s string) string {
	known, ok := p.strings[s]
	if !ok {
		known = strings.Clone(s)
		p.strings[known] = known
	}
	return known
}
