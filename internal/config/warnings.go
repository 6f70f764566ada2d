package config

import (
	"fmt"
	"slices"

	"github.com/topicgate/topicgate/internal/core/access"
)

// shortestKey is the least that Standard Webhooks asks of a signing key, in bytes.
const shortestKey = 24

// Warnings says what in the config works, but is probably unsafe. It repeats no secret.
func (c Config) Warnings() []string {
	var warnings []string
	if c.Auth != nil {
		warnings = append(issuerWarnings(c.Auth.OIDC), c.teamWarnings()...)
	}
	for _, hook := range c.Webhooks {
		if size := len(hook.Key()); hook.Secret != "" && size < shortestKey {
			warnings = append(warnings, fmt.Sprintf("the secret of the webhook %s gives a key of %d bytes, and one under %d may be guessed; "+
				"make another with: echo whsec_$(openssl rand -base64 32)", hook.Name, size, shortestKey))
		}
	}
	return warnings
}

// issuerWarnings names the issuers through whose entries one person may have two subjects.
func issuerWarnings(providers []OIDC) []string {
	var issuers, warnings []string
	claims := map[string][]string{}
	for _, provider := range providers {
		if provider.ServicePrefix != "" {
			continue // its subjects approve nothing
		}
		if claims[provider.Issuer] == nil {
			issuers = append(issuers, provider.Issuer)
		}
		claims[provider.Issuer] = append(claims[provider.Issuer], provider.SubjectClaim)
	}
	for _, issuer := range issuers {
		switch used := claims[issuer]; {
		case len(used) == 1:
		case slices.Contains(used, "sub"):
			warnings = append(warnings, fmt.Sprintf(`auth.oidc lists %s more than once and goes by "sub", which some providers make different for each application, `+
				"so a person may be able to approve their own change; give each entry a subject_claim that is the same everywhere, such as oid for Entra ID", issuer))
		case len(slices.Compact(used)) > 1:
			warnings = append(warnings, fmt.Sprintf("auth.oidc lists %s with different subject claims, so a person who is not in auth.people "+
				"has two names and can approve their own change; give each entry the same subject_claim", issuer))
		}
	}
	return warnings
}

// teamWarnings finds the grants that were a team's before it had an entry in teams. One on every topic is the platform's on purpose.
func (c Config) teamWarnings() (warnings []string) {
	for _, grant := range c.Auth.Grants {
		if !grant.Role.Includes(access.Approver) || grant.Topics.Match(access.WholeCluster) {
			continue
		}
		for _, team := range c.Teams {
			i := slices.IndexFunc(grant.To, func(name string) bool {
				return slices.Contains(team.Approvers, name) || slices.Contains(team.Members, name)
			})
			shareCluster := func(cluster Cluster) bool {
				return grant.Clusters.Match(cluster.Name) && team.Clusters.Match(cluster.Name)
			}
			if i >= 0 && slices.ContainsFunc(c.Clusters, shareCluster) && grant.Topics.Overlaps(team.Topics) {
				warnings = append(warnings, fmt.Sprintf("%s is in the team %s, and auth.grants also gives it the %s role on that team's topics, "+
					"so it can approve them at any risk; remove that grant to hold it to self_approve", grant.To[i], team.Name, grant.Role))
			}
		}
	}
	return warnings
}
