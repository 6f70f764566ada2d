package rules

import "testing"

func TestOnlyRulesThatBlockAreListedAsLasting(t *testing.T) {
	blocks := map[string]bool{}
	for _, r := range all {
		blocks[r.Code] = r.Severity.Blocks() && !r.measured
	}
	for _, code := range lasting {
		if !blocks[code] {
			t.Errorf("%s is no rule that can block a plan", code)
		}
	}
}
