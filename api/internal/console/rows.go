package console

import (
	"html/template"
	"strings"
	"sync"
)

// mostKept bounds the HTML in one cache, in bytes.
const mostKept = 1 << 20

// rowCache keeps the HTML of a list's rows, as the snapshot keeps their JSON: a template takes far longer than a lookup.
// The key is all that a row shows, so a row is never out of date, and never shown to someone who was not given its values.
type rowCache[Key comparable] struct {
	mu    sync.RWMutex
	html  map[Key]string
	bytes int
}

// render joins the rows, each as the shared template of this name writes it.
func (c *rowCache[Key]) render(v *visit, name string, rows ...Key) (template.HTML, error) {
	parts := make([]string, len(rows))
	for i := range rows {
		html, err := c.renderAs(v, name, rows[i], &rows[i])
		if err != nil {
			return "", err
		}
		parts[i] = html
	}
	return template.HTML(strings.Join(parts, "")), nil
}

// renderAs writes one value, which must follow from the key.
func (c *rowCache[Key]) renderAs(v *visit, name string, key Key, value any) (string, error) {
	c.mu.RLock()
	kept, isKept := c.html[key]
	c.mu.RUnlock()
	if isKept {
		return kept, nil
	}
	var html strings.Builder
	if err := v.templates[""].ExecuteTemplate(&html, name, value); err != nil {
		return "", err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.html == nil || c.bytes > mostKept {
		c.html = map[Key]string{}
		c.bytes = 0
	}
	c.html[key] = html.String()
	c.bytes += html.Len()
	return html.String(), nil
}
