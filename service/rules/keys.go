package rules

import (
	"fmt"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/text/words"
)

// KeysUnknown is the code of a block that may pass by itself.
const KeysUnknown = "keys-unknown"

var keyRules = []rule{
	{guard: keylessRecords, Rule: Rule{
		Code: "keyless-records", Severity: change.Error, Guard: true, Kinds: cluster.Kinds,
		Summary: "The plan compacts a topic that holds records without a key.",
		Why:     "The log cleaner removes every such record, and the brokers refuse new ones, so the topic's producers fail.",
	}},
	{guard: keysUnknown, Rule: Rule{
		Code: KeysUnknown, Severity: change.Error, Guard: true, Kinds: cluster.Kinds,
		Summary: "The plan compacts a topic whose records could not all be checked for keys.",
		Why:     "Any without a key would be lost. It blocks if the records could not be read, and is a warning if the topic is too large to read whole, if its records have expired, or if sampling is off.",
	}},
}

// NeedsKeys reports whether a topic's records must be checked for keys before it is compacted. For one that is known to be
// special, its kind's own rules decide. But no rule guards heartbeats, and a transform can route a table's rows into their topic.
func NeedsKeys(class cluster.Class) bool {
	return !class.SurelySpecial() || class.Kind == cluster.DebeziumHeartbeat
}

func keysMatter(t Transition) bool {
	return t.Keys != nil && t.updates() && NeedsKeys(t.Before.Class)
}

func keylessRecords(t Transition, _ Env) verdict {
	if !keysMatter(t) || t.Keys.Keyless == 0 {
		return verdict{}
	}
	return verdict{
		severity: change.Error,
		message: fmt.Sprintf("of %s that were read, %d had no key. Compaction would remove every record without one, and the brokers would refuse new ones.",
			words.Count(t.Keys.Read, "record"), t.Keys.Keyless),
		remedy: "Have the producers set keys, and ask again once the records without one have expired. To save disk, lower the retention instead.",
	}
}

func keysUnknown(t Transition, env Env) verdict {
	if !keysMatter(t) || t.Keys.Keyless > 0 || t.Keys.Whole {
		return verdict{}
	}
	const harm = " Compaction would remove any record without a key, and the brokers would refuse new ones."
	v := verdict{severity: change.Warning, remedy: "Check that every producer of the topic sets a key, and always has."}
	switch {
	case t.Keys.Skipped != "":
		v.message = "the topic's records were not checked for keys: " + t.Keys.Skipped + "." + harm
	case t.Keys.Failure == "":
		v.message = fmt.Sprintf("the %s that were read have keys, but not all of the topic could be read now.%s", words.Count(t.Keys.Read, "record"), harm)
	default:
		v.message = "the records could not be checked for keys: " + strings.TrimSuffix(t.Keys.Failure, ".") + "." + harm
		v.remedy = "Ask again when they can be read, or check by other means that every record has a key."
		if !kindUncertain(t, env).found() { // one cause takes one override
			v.severity = change.Error
		}
	}
	return v
}
