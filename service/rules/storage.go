package rules

import (
	"fmt"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/text/words"
)

// Storage is what was found out about one of Connect's storage topics.
type Storage struct {
	// AwayKeys counts the keys that lie only in a partition to which workers no longer write them.
	AwayKeys int64
	// ReplacedBy names the copy that has taken the place of a config topic.
	ReplacedBy string
	// Restorable names the topic's Connect cluster, if that has workers to ask.
	Restorable string
	// Lacking lists the connectors of which those workers hold something that the topic lacks.
	Lacking []string
	// LackingUnknown says that they may hold more.
	LackingUnknown bool
	// Unsaved says that the workers hold something which this or another of their topics lacks.
	Unsaved bool
	// Others lists the names of Connect's topics on the cluster, an unfinished copy among them.
	Others []string
}

func (s Subject) storage() Storage {
	if s.Storage == nil {
		return Storage{}
	}
	return *s.Storage
}

var storageRules = []rule{
	{check: offsetKeysSplit, Rule: Rule{
		Code: "offset-keys-split", Severity: change.Error, Kinds: kinds{cluster.ConnectOffsets},
		Summary: "A key of Connect's offsets topic lies in two partitions, or will after its next commit.",
		Why:     "Partitions were added, or a tool wrote with another partitioner. A starting worker may read the stale offset last, and the connector then delivers records again without any error. While no key is split yet, this is a warning.",
	}},
	{check: statusKeysSplit, measured: true, Rule: Rule{
		Code: "status-keys-split", Severity: change.Warning, Kinds: kinds{cluster.ConnectStatus},
		Summary: "A key of Connect's status topic lies in two partitions, or will after its next write.",
		Why:     "Partitions were added. A starting worker may read the stale record last, and then reports a state that is long past.",
	}},
	{check: storageReplaced, measured: true, Rule: Rule{
		Code: "storage-replaced", Severity: change.Info, Kinds: kinds{cluster.ConnectConfigs},
		Summary: "A config topic has been copied into a new one, and is no longer needed.",
		Why:     "It still holds the connectors' passwords.",
	}},
}

func offsetKeysSplit(s Subject, _ Env) verdict {
	v := verdict{
		severity: change.Error,
		remedy:   restoreFirst(s) + "Stop every worker, and rebuild the topic in place with rebuild_storage. Its plan shows which offset wins for each key.",
		fix:      rebuildFix(s),
	}
	switch away := s.storage().AwayKeys; {
	case s.SplitKeys.Value > 0:
		v.message = fmt.Sprintf("the topic has %s in more than one of its %d partitions. Whenever a worker starts, the stale offset may win, "+
			"and the source connector then delivers records again without any error.", words.Count(s.SplitKeys.Value, "key"), len(s.Partitions))
	case away > 0:
		v.severity = change.Warning
		v.message = fmt.Sprintf("the topic has %s in another of its %d partitions than workers now write to. After the next commit such a key lies in two, "+
			"and the stale offset may win whenever a worker starts.", words.Count(away, "key"), len(s.Partitions))
	default:
		return verdict{unknown: !s.SplitKeys.Known && len(s.Partitions) > 1}
	}
	return v
}

func statusKeysSplit(s Subject, _ Env) verdict {
	misplaced := s.SplitKeys.Value + s.storage().AwayKeys
	if misplaced == 0 {
		return verdict{unknown: !s.SplitKeys.Known && len(s.Partitions) > 1}
	}
	return verdict{
		severity: change.Warning,
		message: fmt.Sprintf("the topic has %s in another of its %d partitions than workers now write to. After a restart they may report a stale state.",
			words.Count(misplaced, "key"), len(s.Partitions)),
		remedy: "When the workers are next down, empty the topic with rebuild_storage. They write the states anew as they start.",
		fix:    rebuildFix(s),
	}
}

func storageReplaced(s Subject, _ Env) verdict {
	replacement := s.storage().ReplacedBy
	if replacement == "" {
		return verdict{}
	}
	return verdict{
		severity: change.Info,
		message:  fmt.Sprintf("its connectors were copied to %s. No worker starts on this topic, which still holds their passwords.", replacement),
		remedy:   fmt.Sprintf("Set config.storage.topic=%s in the config of every worker. Once they run, delete this topic with an override.", replacement),
	}
}

func rebuildFix(s Subject) *change.Operation {
	fix := &change.Operation{Op: change.OpRebuildStorage, Topic: s.Name}
	if s.Class.Kind == cluster.ConnectConfigs {
		fix.To = copyName(s)
	}
	return fix
}

func copyName(s Subject) string {
	suffix := "-rebuilt"
	for n := 2; ; n++ {
		name := s.Name[:min(len(s.Name), cluster.MaxNameLength-len(suffix))] + suffix
		if !slices.Contains(s.storage().Others, name) {
			return name
		}
		suffix = fmt.Sprintf("-rebuilt-%d", n)
	}
}

// restoreFirst goes before any advice to stop the workers.
func restoreFirst(s Subject) string {
	if !s.storage().Unsaved {
		return ""
	}
	return "First see to the finding records-gone, since the workers hold the last copy of something. Only then go on. "
}

// storageGone is records-gone for a topic of Connect's. gone is what the topic's offsets and policy alone come to.
func storageGone(s Subject, gone verdict) verdict {
	storage := s.storage()
	switch {
	case len(storage.Lacking) > 0:
		what := "offsets"
		if s.Class.Kind == cluster.ConnectConfigs {
			what = "config or state"
		}
		gone = verdict{
			severity: change.Error,
			message: fmt.Sprintf("the topic has lost the %s of the %s. The running workers hold the last copy, and their next restart loses it for good.",
				what, named("connector", quoteEach(storage.Lacking))),
		}
	case !gone.found():
		gone.unknown = gone.unknown || storage.LackingUnknown
		return gone
	case storage.Restorable == "":
		return gone
	case storage.LackingUnknown:
		gone.message += " The workers do not tell which connectors that affects."
	}
	gone.remedy = "Do not restart any worker. Run restore_storage, which sets cleanup.policy=compact and writes back what the workers hold."
	gone.fix = &change.Operation{Op: change.OpRestoreStorage, ConnectCluster: storage.Restorable}
	return gone
}
