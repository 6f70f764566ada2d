package rules

import "slices"

// IsOnAccess reports whether a plan gets findings of this code from its ACLs, and not from what it does to a topic.
func IsOnAccess(code string) bool {
	hasCode := func(r rule) bool { return r.Code == code }
	return slices.ContainsFunc(aclRules, hasCode) || slices.ContainsFunc(aclGuardRules, hasCode) || slices.ContainsFunc(aclWarningRules, hasCode)
}
