package wire

import "github.com/topicgate/topicgate/internal/core/change"

// A CSV writes a list's entries field by field, unless they word themselves as these do.

// String names the platform, which a null team would not.
func (a Awaited) String() string { return change.JoinNeeds(Needs([]Awaited{a})) }

// String gives the field and the reason.
func (u Unknown) String() string { return u.Field + ": " + u.Reason }
