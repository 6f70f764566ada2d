package wire

import "time"

// TokenRequest asks for an API token.
type TokenRequest struct {
	// What it is for.
	Name string `json:"name,omitempty"`
	// Yourself, unless an admin names a service, such as service:ci.
	Subject string `json:"subject,omitempty"`
	// Such as 90d. It is 30d unless given, and at most 366d.
	ExpiresIn string `json:"expires_in,omitempty"`
	// What it may do, within the minter's own rights. Without any it has its subject's grants.
	Grants []GrantRequest `json:"grants,omitempty"`
}

// GrantRequest is a role on some clusters and topics: all, where they are left out.
type GrantRequest struct {
	Role     string   `json:"role"`
	Clusters []string `json:"clusters,omitempty"`
	Topics   []string `json:"topics,omitempty"`
}

// Token is an API token.
type Token struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	Subject   string    `json:"subject"`
	MintedBy  string    `json:"minted_by"`
	Grants    []Grant   `json:"grants"`
	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at"`
	// The secret. It is shown once, when the token is minted.
	Token string `json:"token,omitempty"`
}
