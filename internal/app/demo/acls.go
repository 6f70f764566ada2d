package demo

import "github.com/topicgate/topicgate/internal/core/acl"

// Whoever connects without a login is this principal.
const anonymous = "User:ANONYMOUS"

// ACLSettings is what an operator would declare of the cluster. The demo has no config in which its user could.
func ACLSettings() acl.Settings {
	return acl.Settings{
		SuperUsers:    []string{anonymous},
		AllowEveryone: new(false),
		Principal:     anonymous,
		Brokers:       []string{anonymous},
	}
}
