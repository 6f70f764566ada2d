package rules

import (
	"fmt"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/text/units"
)

var recordLimitRules = []rule{
	{check: recordLimitLow, Rule: Rule{
		Code: "record-limit-low", Severity: change.Error, Kinds: vitalKinds,
		Summary: "A vital topic refuses records that Kafka takes by default.",
		Why:     "A batch must fit both max.message.bytes and segment.bytes. A large group's assignment, a connector's config or a schema can come close to a megabyte, and its owner cannot work around a refusal.",
	}},
}

// usualRecordLimit is just under the default of every supported broker.
const usualRecordLimit = 1_000_000

// recordLimitRepairs holds the configs that bound a batch, each with the value that a fix sets:
// Kafka's default for a batch, and the segment size of the brokers' own topics.
var recordLimitRepairs = map[string]string{keyMessageBytes: "1048588", keySegmentBytes: "104857600"}

func recordLimitLow(s Subject, _ Env) verdict {
	least, allKnown, repairs := int64(unlimited), true, map[string]string{}
	for key, repair := range recordLimitRepairs {
		n, known := number(s.Configs, key)
		allKnown = allKnown && known
		if known && n < usualRecordLimit {
			least = min(least, n)
			repairs[key] = repair
		}
	}
	if len(repairs) == 0 {
		return verdict{unknown: !allKnown}
	}
	return verdict{
		severity: change.Error,
		harm:     [3]int64{-least},
		message:  fmt.Sprintf("the topic refuses every batch above %s. It holds %s.", units.FormatBytes(least), profiles[s.Class.Kind].holds),
		remedy:   "Set max.message.bytes and segment.bytes to 1 MiB or more on the topic.",
		instead:  "Ask for max.message.bytes and segment.bytes of 1 MiB or more, set on the topic.",
		fix:      setConfigs(s.Name, repairs),
	}
}
