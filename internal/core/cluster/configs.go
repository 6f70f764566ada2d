package cluster

import (
	"maps"
	"strings"
)

// Source says where a topic's config value comes from.
type Source string

// The sources, strongest first.
const (
	SourceTopic          Source = "topic"           // the topic's own override
	SourceBroker         Source = "broker"          // set at run time on one broker
	SourceClusterDefault Source = "cluster-default" // set at run time for all brokers
	SourceBrokerFile     Source = "broker-file"     // the broker's properties file
	SourceDefault        Source = "default"         // built into Kafka
)

// Setting is a config value in force.
type Setting struct {
	Value  string
	Source Source
	Hidden bool // Kafka withheld the value; it is never written back or compared
}

// Configs is a topic's configuration.
type Configs struct {
	// Overrides holds the topic's own values, less any that Kafka withheld. Topics may share one map.
	Overrides map[string]string
	// Inherited holds every other key. Topics with equal values share one map.
	Inherited map[string]Setting
	// Unknown is the reason why the configs could not be read, or empty.
	Unknown string
}

// Get returns the setting in force.
func (c Configs) Get(key string) (Setting, bool) {
	if value, ok := c.Overrides[key]; ok {
		return Setting{Value: value, Source: SourceTopic}, true
	}
	setting, ok := c.Inherited[key]
	return setting, ok
}

// Value returns the value in force, and whether it is known.
func (c Configs) Value(key string) (string, bool) {
	setting, ok := c.Get(key)
	return setting.Value, ok && !setting.Hidden
}

// Effective returns every setting in force.
func (c Configs) Effective() map[string]Setting {
	all := make(map[string]Setting, len(c.Inherited)+len(c.Overrides))
	maps.Copy(all, c.Inherited)
	for key, value := range c.Overrides {
		all[key] = Setting{Value: value, Source: SourceTopic}
	}
	return all
}

// With returns the configs after setting and removing overrides. A removed key falls back
// to defaults, and is unknown if it is not there.
func (c Configs) With(set map[string]string, remove []string, defaults map[string]Setting) Configs {
	next := Configs{Overrides: map[string]string{}, Inherited: c.Inherited, Unknown: c.Unknown}
	maps.Copy(next.Overrides, c.Overrides)
	maps.Copy(next.Overrides, set)
	if len(remove) == 0 {
		return next
	}
	next.Inherited = map[string]Setting{}
	maps.Copy(next.Inherited, c.Inherited)
	for _, key := range remove {
		delete(next.Overrides, key)
		if setting, ok := defaults[key]; ok {
			next.Inherited[key] = setting
		}
	}
	return next
}

// Tiered reports whether older segments go to remote storage. Sizes then show only a part of the topic.
func (c Configs) Tiered() bool {
	value, _ := c.Value("remote.storage.enable")
	return strings.EqualFold(strings.TrimSpace(value), "true")
}
