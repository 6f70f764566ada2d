package rules

import (
	"fmt"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

var debeziumRules = []rule{
	{check: signalPartitionsUnread, Rule: Rule{
		Code:     "signal-partitions-unread",
		Severity: change.Warning,
		Kinds:    kinds{cluster.DebeziumSignal},
		Summary:  "Debezium's signal topic has more than one partition.",
		Why:      signalsUnread + " A topic that the brokers create on first use has their num.partitions.",
	}},
}

const signalsUnread = "The connector reads only partition 0, so a signal whose key leads to another is ignored without any error."

func signalPartitionsUnread(s Subject, _ Env) verdict {
	n := len(s.Partitions)
	if n <= 1 {
		return verdict{}
	}
	return verdict{
		severity: change.Warning,
		harm:     [3]int64{int64(n)},
		message:  fmt.Sprintf("the topic has %d partitions. %s", n, signalsUnread),
		remedy:   "Send every signal to partition 0, or point signal.kafka.topic at a new topic with one partition.",
		instead:  "Ask for 1 partition.",
	}
}
