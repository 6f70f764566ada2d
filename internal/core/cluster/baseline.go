package cluster

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"maps"
	"strings"
	"time"
)

// Baseline is what people can change of a topic in Kafka. Health, inherited values and throttles are not part of it.
type Baseline struct {
	ID       string            `json:"id"`
	Replicas [][]int32         `json:"replicas"` // by partition
	Configs  map[string]string `json:"configs"`  // nil: never read
	// Since is set while a difference waits to be confirmed: when the topic was last known to be as here.
	Since *time.Time `json:"since,omitempty"`
}

// Baseline returns the topic's baseline.
func (t Topic) Baseline() *Baseline {
	b := &Baseline{ID: t.ID, Replicas: make([][]int32, len(t.Partitions))}
	for i, p := range t.Partitions {
		b.Replicas[i] = p.Replicas
	}
	if t.Configs.Unknown == "" {
		b.Configs = map[string]string{}
		maps.Copy(b.Configs, t.Configs.Overrides)
		maps.DeleteFunc(b.Configs, func(key, _ string) bool { return strings.HasSuffix(key, ".replication.throttled.replicas") })
	}
	return b
}

// Fingerprint is equal for equal baselines.
func (b *Baseline) Fingerprint() string {
	data, _ := json.Marshal(b) // plain values
	sum := sha256.Sum256(data)
	return base64.RawStdEncoding.EncodeToString(sum[:16])
}
