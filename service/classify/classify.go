// Package classify tells what a topic is for, from the strongest evidence at hand.
// It has no context, clock or I/O.
package classify

import (
	"strings"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// Clues is what is known of a cluster besides the topic in question.
type Clues struct {
	Configured map[string]cluster.Class // by name: the config file and known Connect clusters; may say application
	Remembered map[string]cluster.Class // by topic id: earlier answers that were worth remembering
	Content    map[string]cluster.Kind  // by topic id: what Content said; absent if empty or not sampled
	Unsampled  map[string]string        // by topic id: why it could not be sampled

	Groups        []cluster.Group // sorted by name
	GroupsUnknown string          // why some groups may be missing, or empty

	// Topics optionally names the cluster's topics. MirrorMaker's own reveal the prefixes of its remote copies.
	Topics []string
}

// Classifier classifies the topics of one cluster. It is safe for concurrent use.
type Classifier struct {
	clues   Clues
	aliases map[string]bool // of the clusters that MirrorMaker copies from
}

// New returns a classifier. The clues must not change while it is in use.
func New(clues Clues) *Classifier {
	return &Classifier{clues: clues, aliases: mirrorAliases(clues)}
}

// Class returns a topic's kind and evidence. A topic about to be created needs only its name.
func (c *Classifier) Class(t cluster.Topic) cluster.Class {
	if kind, ok := Reserved(t.Name); ok {
		return cluster.Class{Kind: kind, Evidence: cluster.ByBroker}
	}
	if class, ok := c.clues.Configured[t.Name]; ok {
		return c.configured(t, class)
	}
	class := c.infer(t)
	if class.Doubt == "" && !WorthRemembering(class) {
		class.Doubt = c.clues.Unsampled[t.ID]
	}
	return class
}

// configured returns the class that a config gives the topic, unless that yields to what the topic shows itself to be.
func (c *Classifier) configured(t cluster.Topic, class cluster.Class) cluster.Class {
	if class.Yields {
		shown := c.infer(t)
		isSure := WorthRemembering(shown) || shown.Kind == distinctiveName(t.Name)
		// No kind has fewer guards than heartbeats.
		if isSure && shown.Kind != class.Kind && shown.Kind != cluster.DebeziumHeartbeat {
			return shown
		}
	}
	class.Evidence = cluster.ByConfig
	return class
}

// WorthRemembering reports whether a class rests on evidence that can vanish while the topic
// lives on: records that expire, or the group of a Streams application that is stopped.
func WorthRemembering(class cluster.Class) bool {
	if !class.Kind.Special() || class.Tentative {
		return false
	}
	return class.Evidence == cluster.ByContent || class.Evidence == cluster.ByName && IsTied(class)
}

var application = cluster.Class{Kind: cluster.Application, Evidence: cluster.ByNothing}

func byName(kind cluster.Kind) cluster.Class {
	return cluster.Class{Kind: kind, Evidence: cluster.ByName}
}

func (c *Classifier) infer(t cluster.Topic) cluster.Class {
	proven := c.proven(t.ID)
	if kind := distinctiveName(t.Name); kind != "" {
		switch {
		case proven.Kind == kind:
			return proven
		case strings.HasSuffix(t.Name, checkpointsSuffix) && c.clues.Content[t.ID] == cluster.Application:
			return application // nothing in this name says MirrorMaker, so other records outweigh it
		}
		return byName(kind)
	}
	streams := c.streams(t)
	switch {
	case IsTied(streams):
		return streams
	case c.isRemoteCopy(t.Name) && !c.clues.Remembered[t.ID].Kind.Special(): // an alias that turns up later lifts no guard
		return c.remoteCopy(t, proven)
	case proven.Kind.Special():
		return proven
	case isVendorName(t.Name):
		return byName(cluster.Vendor)
	case streams.Kind != "":
		return streams
	case c.clues.Content[t.ID] == cluster.Application:
		return application
	case c.isReadForSignals(t.Name):
		return byName(cluster.DebeziumSignal)
	default:
		return looseName(t.Name)
	}
}

// proven is what the topic's records show or once showed. Later records that fit nothing do not undo it,
// except for heartbeats, which have fewer guards than an application's records.
func (c *Classifier) proven(id string) cluster.Class {
	kind, earlier := c.clues.Content[id], c.clues.Remembered[id]
	// Streams finds a changelog by its name, so a copy of its records elsewhere is not one.
	if kind.Special() && kind != cluster.StreamsChangelog && (kind != earlier.Kind || earlier.Evidence != cluster.ByContent) {
		return cluster.Class{Kind: kind, Evidence: cluster.ByContent}
	}
	if IsTied(earlier) { // the application's group has the last word on that
		return cluster.Class{}
	}
	if earlier.Kind == cluster.DebeziumHeartbeat && kind == cluster.Application {
		return cluster.Class{}
	}
	return earlier
}
