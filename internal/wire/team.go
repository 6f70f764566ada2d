package wire

import "time"

// Team is a team, with its figures summed over its clusters.
type Team struct {
	Name string `json:"name"`
	TeamFigures
	// They hold for each cluster, not for the total.
	Limits TeamLimits `json:"limits"`
	// The highest risk for which its own approvers are enough: none, low, medium or high.
	SelfApprove string `json:"self_approve"`
	// A topic with no write for this long counts as idle.
	IdleSeconds int64 `json:"idle_seconds"`
	// Null for a caller who may see only some of its topics.
	Patterns *TeamPatterns `json:"patterns"`
	// Null except for the team itself and admins.
	People   *TeamPeople   `json:"people"`
	Clusters []TeamCluster `json:"clusters"`
}

// TeamCluster is what a team has on one cluster.
type TeamCluster struct {
	Name string `json:"name"`
	TeamFigures
}

// TeamFigures is what a team has. A figure that is null has its reason in unknown.
type TeamFigures struct {
	Topics     *int64 `json:"topics"`
	Partitions *int64 `json:"partitions"`
	// Over all replicas.
	DiskBytes  *int64 `json:"disk_bytes"`
	IdleTopics *int64 `json:"idle_topics"`
	// On its topics, its connectors and itself.
	Findings *FindingCounts `json:"findings"`
	// It has more than a limit allows, on this cluster or, in the total, on any. Null if the figures are partial or unknown.
	OverLimit *bool `json:"over_limit"`
	// The figures cover only what you may see, and the team may have more.
	Partial bool `json:"partial"`
	// A cluster is away, and this is what was last seen.
	Stale   bool       `json:"stale"`
	AsOf    *time.Time `json:"as_of"`
	Unknown []Unknown  `json:"unknown"`
}

// FindingCounts counts findings by severity.
type FindingCounts struct {
	Critical int `json:"critical"`
	Error    int `json:"error"`
	Warning  int `json:"warning"`
	Info     int `json:"info"`
}

// TeamLimits is the most that a team may have on a cluster. Null is no limit.
type TeamLimits struct {
	Topics     *int `json:"topics"`
	Partitions *int `json:"partitions"`
}

// TeamPatterns is the names that a team owns.
type TeamPatterns struct {
	Topics         []string `json:"topics"`
	ConsumerGroups []string `json:"consumer_groups"`
	Connectors     []string `json:"connectors"`
	Principals     []string `json:"principals"`
}

// TeamPeople holds subjects, and groups as group:NAME.
type TeamPeople struct {
	Members   []string `json:"members"`
	Approvers []string `json:"approvers"`
}

// HeldGrant is one role of one subject or group.
type HeldGrant struct {
	// A subject, or a group as group:NAME.
	To   string `json:"to"`
	Role string `json:"role"`
	// Where it comes from: grant (auth.grants), team or token.
	From     string   `json:"from"`
	Clusters []string `json:"clusters"`
	Topics   []string `json:"topics"`
	// Set if it comes from a team.
	Team *GrantTeam `json:"team"`
	// Set if a minted token carries it. It then holds only as far as the minter has it too.
	Token *GrantToken `json:"token"`
}

// GrantTeam is what a team's grant reaches besides topics.
type GrantTeam struct {
	Name           string   `json:"name"`
	ConsumerGroups []string `json:"consumer_groups"`
	Connectors     []string `json:"connectors"`
	Principals     []string `json:"principals"`
	// The highest risk for which the team's approvers are enough: none, low, medium or high.
	SelfApprove string `json:"self_approve"`
}

// GrantToken is the minted token that carries a grant.
type GrantToken struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	MintedBy  string    `json:"minted_by"`
	ExpiresAt time.Time `json:"expires_at"`
}
