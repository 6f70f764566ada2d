package access

import "slices"

// WithFormerName returns the caller as if each grant that reaches the cluster named current also named it as former.
func (c Caller) WithFormerName(former, current string) Caller {
	widen := func(grants []Grant) []Grant {
		grants = slices.Clone(grants)
		for i, grant := range grants {
			if !grant.Clusters.Match(current) {
				continue
			}
			// A cluster's name has no character that a pattern refuses or reads as a wildcard.
			if both, err := ParsePatterns(append(slices.Clone(grant.Clusters.Globs()), former)...); err == nil {
				grants[i].Clusters = both
			}
		}
		return grants
	}
	c.Grants, c.Within = widen(c.Grants), slices.Clone(c.Within)
	for i, grants := range c.Within {
		c.Within[i] = widen(grants)
	}
	if c.delegation != nil {
		c.delegation = new(c.delegation.WithFormerName(former, current))
	}
	return c
}
