package text

import "github.com/topicgate/topicgate/internal/wire"

// Verification shows whether the history is intact.
func Verification(v wire.Verification) string {
	var p page
	if v.Fault != nil {
		p.line("The history is NOT intact: %s.", v.Fault.Reason)
		return p.String()
	}
	p.line("The history is intact.")
	p.row("position:", v.Position)
	p.field("hash", v.Hash)
	return p.String()
}
