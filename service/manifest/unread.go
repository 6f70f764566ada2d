package manifest

import "github.com/topicgate/topicgate/internal/core/change"

// A check for drift must not pass on the strength of what it never compared. This file notes what the author
// may have meant to be applied and was passed over. What the file itself marks as not to be applied does not count.

// passOver notes a field or a topic that is in the file and in no operation.
func (r *reader) passOver(at value) {
	if line := max(at.line, 1); r.unread == 0 || line < r.unread {
		r.unread = line
	}
}

// skipUnread warns of a topic that cannot be read where it is, or as it is written.
func (r *reader) skipUnread(at value, message, remedy string) {
	r.passOver(at)
	r.warn(resourceSkipped, "", at, message, remedy)
}

// Uncompared returns a line because of which a plan without steps does not show that the cluster matches the file, or 0.
// findings are the plan's.
func (f *File) Uncompared(findings []change.Finding) int {
	for _, finding := range findings {
		if finding.Code == notExact {
			return finding.Line
		}
	}
	return f.unread
}
