// Package topicconfig is the catalogue of Kafka's topic configs: their types, their ranges and
// the ways people write them. It does no I/O.
package topicconfig

import (
	"maps"
	"math"
	"slices"
)

type kind int

const (
	kindText kind = iota
	kindBoolean
	kindChoice
	kindCount
	kindMillis
	kindBytes
	kindRatio
	kindPolicies
	kindReplicas
)

// spec says what a key takes. A range is the widest of any broker from 3.0 to 4.4, so that
// the broker at hand has the last word.
type spec struct {
	kind     kind
	min, max int64
	except   []int64 // refused, though within the range
	choices  []string
	note     string // what special values mean
}

const (
	maxInt  = math.MaxInt32
	maxLong = math.MaxInt64
)

var catalogue = map[string]spec{
	"cleanup.policy":                          {kind: kindPolicies, choices: []string{"compact", "delete"}},
	"compression.gzip.level":                  {kind: kindCount, min: -1, max: 9, except: []int64{0}, note: "not 0; -1 is gzip's default"},
	"compression.lz4.level":                   {kind: kindCount, min: 1, max: 17},
	"compression.type":                        {kind: kindChoice, choices: []string{"producer", "uncompressed", "gzip", "snappy", "lz4", "zstd"}},
	"compression.zstd.level":                  {kind: kindCount, min: -131072, max: 22},
	"delete.retention.ms":                     {kind: kindMillis, max: maxLong},
	"errors.deadletterqueue.group.enable":     {kind: kindBoolean},
	"file.delete.delay.ms":                    {kind: kindMillis, max: maxLong},
	"flush.messages":                          {kind: kindCount, max: maxLong},
	"flush.ms":                                {kind: kindMillis, max: maxLong},
	"follower.replication.throttled.replicas": {kind: kindReplicas},
	"index.interval.bytes":                    {kind: kindBytes, max: maxInt},
	"leader.replication.throttled.replicas":   {kind: kindReplicas},
	"local.retention.bytes":                   {kind: kindBytes, min: -2, max: maxLong, note: "-1 is unlimited, -2 follows retention.bytes"},
	"local.retention.ms":                      {kind: kindMillis, min: -2, max: maxLong, note: "-1 is unlimited, -2 follows retention.ms"},
	"max.compaction.lag.ms":                   {kind: kindMillis, min: 1, max: maxLong},
	"max.message.bytes":                       {kind: kindBytes, max: maxInt},
	"message.timestamp.after.max.ms":          {kind: kindMillis, max: maxLong},
	"message.timestamp.before.max.ms":         {kind: kindMillis, max: maxLong},
	"message.timestamp.type":                  {kind: kindChoice, choices: []string{"CreateTime", "LogAppendTime"}},
	"min.cleanable.dirty.ratio":               {kind: kindRatio},
	"min.compaction.lag.ms":                   {kind: kindMillis, max: maxLong},
	"min.insync.replicas":                     {kind: kindCount, min: 1, max: maxInt},
	"preallocate":                             {kind: kindBoolean},
	"remote.copy.lag.bytes":                   {kind: kindBytes, min: -1, max: maxLong},
	"remote.copy.lag.ms":                      {kind: kindMillis, min: -1, max: maxLong},
	"remote.log.copy.disable":                 {kind: kindBoolean},
	"remote.log.delete.on.disable":            {kind: kindBoolean},
	"remote.storage.enable":                   {kind: kindBoolean},
	"retention.bytes":                         {kind: kindBytes, min: math.MinInt64, max: maxLong, note: "-1 is unlimited"},
	"retention.ms":                            {kind: kindMillis, min: -1, max: maxLong, note: "-1 is unlimited"},
	"segment.bytes":                           {kind: kindBytes, min: 14, max: maxInt, note: "Kafka 4 needs 1MiB or more"},
	"segment.index.bytes":                     {kind: kindBytes, max: maxInt},
	"segment.jitter.ms":                       {kind: kindMillis, max: maxLong},
	"segment.ms":                              {kind: kindMillis, min: 1, max: maxLong},
	"unclean.leader.election.enable":          {kind: kindBoolean},

	// Kafka 3 only.
	"message.downconversion.enable":       {kind: kindBoolean},
	"message.format.version":              {kind: kindText},
	"message.timestamp.difference.max.ms": {kind: kindMillis, max: maxLong},
}

var knownKeys = slices.Sorted(maps.Keys(catalogue))

// Known reports whether some Apache Kafka from 3.0 to 4.4 has the topic config.
func Known(key string) bool {
	_, ok := catalogue[key]
	return ok
}

// IsThrottle reports whether the key lists the replicas that a move throttles.
func IsThrottle(key string) bool { return catalogue[key].kind == kindReplicas }
