package classify

import (
	"strings"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

const heartbeats = "heartbeats"

// MayBeMirrorMakers reports whether the name is worth passing in Clues.Topics.
func MayBeMirrorMakers(name string) bool { return strings.HasSuffix(name, "internal") }

// mirrorAliases finds the clusters that MirrorMaker copies from, in the names of its groups and topics.
func mirrorAliases(clues Clues) map[string]bool {
	aliases := map[string]bool{}
	for _, g := range clues.Groups {
		if alias, ok := strings.CutSuffix(g.Name, "-mm2"); ok && g.ProtocolType == "connect" {
			aliases[alias] = true
		}
	}
	for _, name := range clues.Topics {
		for _, p := range mirrorPatterns {
			if alias, ok := p.middle(name); ok {
				aliases[alias] = true
			}
		}
	}
	return aliases
}

func (c *Classifier) isRemoteCopy(name string) bool {
	for i := range len(name) {
		if name[i] == '.' && c.aliases[name[:i]] {
			return true
		}
	}
	return false
}

// remoteCopy classifies a mirrored topic. It has the records of its source, but no system here
// depends on them, except on the heartbeats, which show MirrorMaker's clients what lies upstream.
func (c *Classifier) remoteCopy(t cluster.Topic, proven cluster.Class) cluster.Class {
	switch {
	case proven.Kind == cluster.MM2Heartbeats:
		return proven
	case strings.HasSuffix(t.Name, "."+heartbeats) && c.clues.Content[t.ID] == "" && c.aliases[strings.TrimSuffix(t.Name, "."+heartbeats)]:
		return byName(cluster.MM2Heartbeats)
	default:
		return application
	}
}
