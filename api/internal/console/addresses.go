package console

import (
	"encoding/json"
	"maps"
	"net/url"
	"path"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/wire"
)

// ChangePath is a change's page, from the service's root.
func ChangePath(id string) string { return "/ui/changes/" + url.PathEscape(id) }

// LinkPath is where a link's code signs someone in, from the service's root.
func LinkPath(code string) string { return "/ui/login/link?code=" + url.QueryEscape(code) }

// path is the address of a page. Each part may be any name.
func (c *Console) path(parts ...string) string {
	if len(parts) == 0 {
		return c.root + "/"
	}
	address := c.root
	for _, part := range parts {
		address += "/" + url.PathEscape(part)
	}
	return address
}

// here is the address of the page being served, with another query.
func (v *visit) here(query url.Values) string {
	// The router has taken off any path that public_url has.
	return withQuery(v.root+strings.TrimPrefix(v.r.URL.EscapedPath(), "/ui"), query)
}

// hereWith is here with some parameters replaced, given as names and values in turn. An empty value removes one.
func (v *visit) hereWith(pairs ...string) string {
	query := maps.Clone(v.query)
	for i := 0; i < len(pairs); i += 2 {
		query.Del(pairs[i])
		if pairs[i+1] != "" {
			query.Set(pairs[i], pairs[i+1])
		}
	}
	return v.here(query)
}

func withQuery(address string, query url.Values) string {
	if len(query) == 0 {
		return address
	}
	return address + "?" + query.Encode()
}

// ownAddress returns the address if it is a page of this console, and otherwise that of the inbox.
// It is put together again from its parts, so nothing that a browser reads in another way than Go can pass.
func (c *Console) ownAddress(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "" || parsed.Host != "" {
		return c.path()
	}
	own := parsed.EscapedPath()
	dotted := strings.ReplaceAll(strings.ToLower(own), "%2e", ".") // a browser takes that for a dot too
	if path.Clean(dotted) != strings.TrimSuffix(dotted, "/") || !strings.HasPrefix(own, c.path()) || strings.HasPrefix(own, c.path("login")) {
		return c.path()
	}
	return withQuery(own, parsed.Query())
}

// link is a text that leads to a page, unless To is empty.
type link struct{ Text, To string }

// resourceLink names a resource, and leads to its page if it has one.
func (c *Console) resourceLink(cluster string, r *wire.Resource) link {
	if r == nil {
		return link{}
	}
	ref := change.Ref{Type: change.ResourceType(r.Type), Name: r.Name}
	named := link{Text: ref.String()}
	switch ref.Type {
	case change.TopicResource, change.StorageResource:
		named.To = c.path("clusters", cluster, "topics", r.Name)
	case change.GroupResource:
		named.To = c.path("clusters", cluster, "groups", r.Name)
	case change.ConnectorResource, change.ConnectClusterResource:
		named.To = c.path("clusters", cluster, "connectors")
	case change.BrokerResource:
		named.To = c.path("clusters", cluster) + "#brokers"
	case change.TeamResource:
		named.To = c.path("teams")
	}
	return named
}

// requestAddress leads to the plan of some operations, ready to be filed.
func (c *Console) requestAddress(cluster, reason string, operations ...wire.Operation) string {
	encoded, _ := json.Marshal(operations) // the API's own values
	query := url.Values{"operations": {string(encoded)}, "reason": {reason}, previewParameter: {"true"}}
	return withQuery(c.path("clusters", cluster, "request"), query)
}

// publicURL is the service's address as the browser sees it. Whoever forges X-Forwarded-Proto only sends their own browser to https.
func (v *visit) publicURL() string {
	if rest, plain := strings.CutPrefix(v.call.PublicURL(), "http:"); plain && v.r.Header.Get("X-Forwarded-Proto") == "https" {
		return "https:" + rest
	}
	return v.call.PublicURL()
}
