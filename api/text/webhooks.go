package text

import "github.com/topicgate/topicgate/internal/wire"

// Webhooks shows a list of endpoints.
func Webhooks(hooks wire.Page[wire.Webhook]) string {
	var p page
	p.row("NAME", "HOST", "FORMAT", "BACKLOG", "FAILURES", "LAST ERROR")
	for _, hook := range hooks.Items {
		lastError := none
		if hook.LastErrorAt != nil {
			lastError = stamp(*hook.LastErrorAt) + " " + or(hook.LastError, "")
		}
		p.row(hook.Name, hook.Host, hook.Format, hook.Backlog, hook.Failures, lastError)
	}
	p.more(hooks.NextCursor)
	return p.String()
}
