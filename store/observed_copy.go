package store

import (
	"cmp"
	"context"
	"encoding/hex"
	"hash/maphash"
	"iter"
	"maps"
	"slices"
	"strings"
	"unique"

	"github.com/jackc/pgx/v5"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

// resourceKeyPrefix and the hex of a row's key stand for a finding on a resource in recent_writes. No topic has a '/' in its name.
const resourceKeyPrefix = "/"

var fingerprintSeed = maphash.MakeSeed()

// ObservedCopy is what the history has last recorded of one cluster: its open findings, and a hash of each baseline.
// The zero value is empty. It is for one goroutine.
type ObservedCopy struct {
	bookmark    bookmark
	baselines   map[string]uint64         // by topic
	onTopics    map[string][]topicFinding // by topic
	onResources map[string]change.Finding // by key
}

// topicFinding is a row of open_findings. Thousands of topics can have the same finding, which is then held once.
type topicFinding = unique.Handle[findingText]

type findingText struct {
	code, message, remedy string
	severity              change.Severity
}

// Update reads the rows that have been written since the last call, by whichever replica. The cluster's name must stay the same.
func (c *ObservedCopy) Update(ctx context.Context, q Queries, clusterName string) error {
	return c.bookmark.catchUp(ctx, q, []string{"observed:" + clusterName}, func(keys []string) error {
		if keys == nil {
			c.baselines = map[string]uint64{}
			c.onTopics = map[string][]topicFinding{}
			c.onResources = map[string]change.Finding{}
		}
		var resourceKeys [][]byte
		for _, key := range keys {
			delete(c.baselines, key)
			delete(c.onTopics, key)
			delete(c.onResources, key)
			if digits, isResource := strings.CutPrefix(key, resourceKeyPrefix); isResource {
				hash, _ := hex.DecodeString(digits) // PostgreSQL has written them
				resourceKeys = append(resourceKeys, hash)
			}
		}
		return q.read(ctx, eachRow(c.take, `
			SELECT name, fingerprint, '', '', '', '', NULL::json FROM topic_baselines WHERE cluster = $1 AND ($2 OR name = ANY($3))
			UNION ALL SELECT topic, NULL, code, severity, message, remedy, NULL FROM open_findings WHERE cluster = $1 AND ($2 OR topic = ANY($3))
			UNION ALL SELECT $5 || encode(key, 'hex'), NULL, '', '', '', '', finding FROM open_resource_findings
				WHERE cluster = $1 AND ($2 OR key = ANY($4))`, clusterName, keys == nil, keys, resourceKeys, resourceKeyPrefix))
	})
}

// take adds a row of any of the three tables.
func (c *ObservedCopy) take(row pgx.CollectableRow) error {
	var key string
	var fingerprint *string
	var text findingText
	var onResource *change.Finding
	if err := row.Scan(&key, &fingerprint, &text.code, &text.severity, &text.message, &text.remedy, &onResource); err != nil {
		return err
	}
	switch {
	case fingerprint != nil:
		c.baselines[key] = maphash.String(fingerprintSeed, *fingerprint)
	case onResource != nil:
		c.onResources[key] = *onResource
	default:
		c.onTopics[key] = append(c.onTopics[key], unique.Make(text))
	}
	return nil
}

// HasBaseline reports whether the topic's baseline equals this one.
func (c *ObservedCopy) HasBaseline(topic string, baseline *cluster.Baseline) bool {
	hash, exists := c.baselines[topic]
	return exists && hash == maphash.String(fingerprintSeed, baseline.Fingerprint())
}

// Topics names those that have a baseline.
func (c *ObservedCopy) Topics() iter.Seq[string] { return maps.Keys(c.baselines) }

// TopicCount counts those that have a baseline.
func (c *ObservedCopy) TopicCount() int { return len(c.baselines) }

// OpenFindings lists those on topics, by topic and code, and then those on other resources.
func (c *ObservedCopy) OpenFindings() []change.Finding {
	open := make([]change.Finding, 0, len(c.onTopics)+len(c.onResources))
	for topic, findings := range c.onTopics {
		for _, finding := range findings {
			text := finding.Value()
			open = append(open, change.Finding{Topic: topic, Code: text.code, Severity: text.severity, Message: text.message, Remedy: text.remedy})
		}
	}
	slices.SortFunc(open, func(a, b change.Finding) int {
		return cmp.Or(cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.Code, b.Code))
	})
	return append(open, slices.SortedFunc(maps.Values(c.onResources), change.CompareFindings)...)
}
