package topic

import (
	"fmt"
	"strings"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

// mostPrincipals keeps a plan small that deletes many topics under a prefix which many principals share.
const mostPrincipals = 50

// addPrincipals names in a stake who can use its topic. A right is no use, so no guard or recheck goes by them.
func addPrincipals(stake *change.Stake, usage cluster.Usage) {
	for _, user := range usage.Principals[:min(len(usage.Principals), mostPrincipals)] {
		user.Principal = acl.Legible(user.Principal)
		user.Host = acl.Legible(user.Host)
		stake.Principals = append(stake.Principals, user)
	}
	var gaps []string
	if rest := len(usage.Principals) - mostPrincipals; rest > 0 {
		gaps = append(gaps, fmt.Sprintf("%d more are left out; the topic's /usage names them all", rest))
	}
	for _, gap := range usage.Unknown {
		if gap.Field == "principals" {
			gaps = append(gaps, gap.Reason)
		}
	}
	stake.PrincipalsUnknown = strings.Join(gaps, "; ")
}
