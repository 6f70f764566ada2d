package classify

import (
	"iter"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

var foreignKeySuffix = regexp.MustCompile(`-(?:subscription-(?:registration|response)|SUBSCRIPTION-(?:REGISTRATION|RESPONSE)-[0-9]+)-topic$`)

// streamsName returns the kind that a name's ending suggests, or "", and what comes before that ending.
func streamsName(name string) (stem string, kind cluster.Kind) {
	if stem, ok := strings.CutSuffix(name, "-changelog"); ok {
		return stem, cluster.StreamsChangelog
	}
	if stem, ok := strings.CutSuffix(name, "-repartition"); ok {
		return stem, cluster.StreamsRepartition
	}
	if strings.HasSuffix(name, "-topic") {
		if at := foreignKeySuffix.FindStringIndex(name); at != nil {
			return name[:at[0]], cluster.StreamsRepartition
		}
	}
	return "", ""
}

// applicationIDs yields every id for which the stem reads "<id>-<store>", longest first.
func applicationIDs(stem string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := len(stem) - 2; i > 0; i-- {
			if stem[i] == '-' && !yield(stem[:i]) {
				return
			}
		}
	}
}

// MayOwn returns the groups whose id is a prefix of a Streams-like topic name, and the one that reads Debezium's signals, in the order given.
// No other group needs describing to classify those topics.
func MayOwn(groups []cluster.Group, topics []string) []cluster.Group {
	ids := map[string]bool{signalGroup: true}
	for _, name := range topics {
		stem, _ := streamsName(name)
		for id := range applicationIDs(stem) {
			ids[id] = true
		}
	}
	var owners []cluster.Group
	for _, g := range groups {
		if ids[g.Name] {
			owners = append(owners, g)
		}
	}
	return owners
}

// GroupsBearOn reports whether groups can decide the kind of a new topic: only if its name ends like one of Streams' or MirrorMaker's.
func GroupsBearOn(name string) bool {
	_, kind := streamsName(name)
	return kind != "" || MayBeMirrorMakers(name) || strings.HasSuffix(name, heartbeats)
}

// IsTied reports whether the class is that of a known Streams application's topic.
func IsTied(class cluster.Class) bool {
	return (class.Kind == cluster.StreamsChangelog || class.Kind == cluster.StreamsRepartition) && class.Application != ""
}

// streams classifies a topic whose name ends like one of Streams', and returns no kind for any other.
func (c *Classifier) streams(t cluster.Topic) cluster.Class {
	stem, kind := streamsName(t.Name)
	// Vendors tune the Streams applications inside their products their own way. ksqlDB's are plain.
	if kind == "" || isVendorName(t.Name) && !strings.HasPrefix(t.Name, ksqlPrefix) {
		return cluster.Class{}
	}
	// Streams sets this on every topic that it makes; people rarely do, since it is the default.
	fingerprint := t.Configs.Overrides["message.timestamp.type"] == "CreateTime"
	earlier, doubt := c.clues.Remembered[t.ID], c.clues.GroupsUnknown
	duplicates := kind == cluster.StreamsChangelog && (earlier.KeepsDuplicates || c.clues.Content[t.ID] == kind)
	for id := range applicationIDs(stem) {
		g, found := c.group(id)
		remembered := IsTied(earlier) && earlier.Application == id && (g.Protocol == "" || g.IsStreams())
		if remembered || found && (g.IsStreams() || fingerprint && hidesProtocol(g) && (duplicates || asStreamsMakesIt(t, kind))) {
			return cluster.Class{Kind: kind, Evidence: cluster.ByName, Application: id, KeepsDuplicates: duplicates}
		}
		if found && doubt == "" && hidesProtocol(g) {
			doubt = g.Unknown
		}
	}
	class := application
	if fingerprint && strings.Contains(stem, "-") {
		class = cluster.Class{Kind: kind, Evidence: cluster.ByName, KeepsDuplicates: duplicates, Tentative: true}
	}
	class.Doubt = doubt
	return class
}

var joinSuffix = regexp.MustCompile(`-(?:KSTREAM-(?:JOIN|OUTER)(?:THIS|OTHER)-[0-9]+|(?:this|other)-join)-store-changelog$`)

// KeepsDuplicates reports whether the topic is the changelog of a window store that keeps duplicates, as those
// of a stream-stream join do. Streams gives it delete without compact.
func KeepsDuplicates(name string, class cluster.Class) bool {
	return class.Kind == cluster.StreamsChangelog && (class.KeepsDuplicates || joinSuffix.MatchString(name))
}

// AwaitsRecords reports whether records could add to a topic's remembered class: it has none, or is a changelog
// without compact, which only they can show to be right.
func AwaitsRecords(t cluster.Topic) bool {
	return t.Class.Kind == "" || t.Class.Kind == cluster.StreamsChangelog && !setToCompact(t) && !KeepsDuplicates(t.Name, t.Class)
}

// The key of a window that keeps duplicates ends in the record's own time and a sequence number, which is 0 in other windows.
func fitDuplicateWindow(r cluster.Record) fit {
	const timeBytes, sequenceBytes = 8, 4
	end := fields(r.Key[max(0, len(r.Key)-timeBytes-sequenceBytes):])
	return tellingIf(r.Millis > 0 && end.number(timeBytes, uint64(r.Millis), uint64(r.Millis)) && end.number(sequenceBytes, 1, math.MaxInt32))
}

// asStreamsMakesIt reports whether the topic has the settings of its kind. With others, a group that may be
// any consumer's is too little to raise an alarm on.
func asStreamsMakesIt(t cluster.Topic, kind cluster.Kind) bool {
	if kind == cluster.StreamsRepartition {
		return t.Configs.Overrides["retention.ms"] == "-1"
	}
	return setToCompact(t) || joinSuffix.MatchString(t.Name)
}

func setToCompact(t cluster.Topic) bool {
	return strings.Contains(t.Configs.Overrides["cleanup.policy"], "compact")
}

// hidesProtocol reports whether the group could be a classic Streams application that is
// stopped or rebalancing: Kafka names a group's protocol only while it is stable.
func hidesProtocol(g cluster.Group) bool {
	return g.Protocol == "" && (g.Type == cluster.ClassicGroup || g.Type == "") && (g.ProtocolType == "consumer" || g.ProtocolType == "")
}

func (c *Classifier) group(name string) (cluster.Group, bool) {
	i, ok := slices.BinarySearchFunc(c.clues.Groups, name, func(g cluster.Group, name string) int { return strings.Compare(g.Name, name) })
	if !ok {
		return cluster.Group{}, false
	}
	return c.clues.Groups[i], true
}
