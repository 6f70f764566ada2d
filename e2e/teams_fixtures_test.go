package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

// teamsConfig gives each team the names that begin with the prefix and its own name. A team is given as its name and
// its self_approve. It has the member NAME-member and the approvers NAME-lead and NAME-lead2, who come by their groups.
// "both" is an approver of every team and by auth.grants, and "glass" may break glass.
func teamsConfig(prefix string, teams ...string) string {
	var tokens, entries strings.Builder
	token := func(subject, group string) {
		fmt.Fprintf(&tokens, "    - {subject: %s, token: %s, groups: [%s]}\n", subject, apitest.Token(subject), group)
	}
	token("both", "platform-leads")
	token("glass", "on-call")
	for _, team := range teams {
		name, selfApprove, _ := strings.Cut(team, " ")
		token(name+"-member", name)
		token(name+"-lead", name+"-leads")
		token(name+"-lead2", name+"-leads")
		fmt.Fprintf(&entries, `  - {name: %[1]s, members: ["group:%[1]s", "service:%[1]s-ci"], approvers: ["group:%[1]s-leads", both], self_approve: %[2]s,
     topics: ["%[3]s%[1]s.*"], consumer_groups: ["%[3]s%[1]s-*"], connectors: ["%[3]s%[1]s-*"]}
`, name, selfApprove, prefix)
	}
	return "teams:\n" + entries.String() + "auth:\n  tokens:\n" + tokens.String() + `  grants:
    - {to: [both], role: approver}
    - {to: [glass], role: requester}
    - {to: [glass], role: break-glass}
`
}

// awaited writes whose approvals are missing, such as "pay?:1 platform:1". A '?' says that the platform may stand in.
func awaited(awaiting []wire.Awaited) string {
	return strings.Join(wire.Each(awaiting, func(a wire.Awaited) string {
		switch {
		case a.Team == nil:
			return fmt.Sprint("platform:", a.Count)
		case a.OrPlatform:
			return fmt.Sprint(*a.Team, "?:", a.Count)
		}
		return fmt.Sprint(*a.Team, ":", a.Count)
	}), " ")
}

// commitInEach leaves an idle group with an offset of 1 in the first partition of each topic.
func commitInEach(t *testing.T, kafka *apitest.Kafka, group string, topics ...string) {
	var offsets kadm.Offsets
	for _, topic := range topics {
		offsets.AddOffset(topic, 0, 1, -1)
	}
	testenv.Eventually(t, "a commit for "+group, func() bool { return kafka.Admin.CommitAllOffsets(t.Context(), group, offsets) == nil })
}

func rewind(group, topic string) object {
	return object{"op": "reset_offsets", "group": group, "topic": topic, "to": "earliest"}
}

func describe(topic, text string) object {
	return object{"op": "update", "topic": topic, "description": text}
}

func isListed(changes []wire.ChangeSummary, c wire.Change) bool {
	for _, listed := range changes {
		if *listed.ID == *c.ID {
			return true
		}
	}
	return false
}
