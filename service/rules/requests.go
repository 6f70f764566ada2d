package rules

import (
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
)

// AlreadyRequested is the code of a finding on the queue of changes, and not on the plan.
const AlreadyRequested = "already-requested"

const leavesPolicy = "leaves-policy"

// requestRules lists the codes that say how a request stands to the cluster's policies and to other requests.
var requestRules = []rule{
	listedGuard(leavesPolicy, change.Warning, "The plan takes a topic out of a policy's reach, which makes it high risk.",
		"The policy would not judge the topic's later edits, so anyone who may edit a label could otherwise be free of it."),
	listedGuard(AlreadyRequested, change.Info, "Another change with the same plan was open when this one was requested.",
		"Only one of the two is needed. Once one is applied, the other usually goes stale."),
}

// PoliciesLeft explains the risk of a plan that takes a topic out of the reach of these policies.
func PoliciesLeft(topic string, codes []string) change.Finding {
	policies := "the policy "
	if len(codes) > 1 {
		policies = "the policies "
	}
	return change.Finding{
		Code:     leavesPolicy,
		Severity: change.Warning,
		Topic:    topic,
		Message:  "The change is high risk, because it takes the topic out of the reach of " + policies + strings.Join(codes, ", ") + ", in whole or in part.",
		Remedy:   "Approve it only if the topic is meant to be exempt. Otherwise ask again without that edit.",
	}
}

// OpenAlready says that another change has the same plan. id is empty if the reader may not see that change.
func OpenAlready(id string) change.Finding {
	finding := change.Finding{
		Code:     AlreadyRequested,
		Severity: change.Info,
		Message:  "Another change with the same plan was already open.",
		Remedy:   "Only one of the two is needed. An approver of the whole cluster can find the other by its digest.",
	}
	if id != "" {
		finding.Message = "Another change with the same plan was already open: /api/v1/changes/" + id
		finding.Remedy = "Only one of the two is needed, so cancel this one if " + id + " is still open."
	}
	return finding
}
