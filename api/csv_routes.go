package api

import (
	"encoding/json"
	"net/http"
	"path"
	"slices"
	"sync"

	"github.com/go-chi/chi/v5"

	"github.com/topicgate/topicgate/docs"
	"github.com/topicgate/topicgate/internal/core/problem"
)

// listRoute is a GET whose answer has items.
type listRoute struct {
	// inMemory is true of a list that knows its total, since it comes from a snapshot.
	inMemory bool
}

// listRoutes finds the lists in the OpenAPI document, by their paths. So a new list has CSV once "make generate"
// has run, and any other route can refuse it before its handler starts.
var listRoutes = sync.OnceValue(func() map[string]listRoute {
	type media struct {
		Schema struct {
			Ref string `json:"$ref"`
		}
	}
	type operation struct {
		Responses map[string]struct{ Content map[string]media }
	}
	var document struct {
		Paths      map[string]struct{ Get operation }
		Components struct {
			Schemas map[string]struct{ Properties map[string]struct{} }
		}
	}
	if err := json.Unmarshal(docs.OpenAPI, &document); err != nil {
		panic(err) // the document is part of the binary
	}
	lists := map[string]listRoute{}
	for pattern, item := range document.Paths {
		content := item.Get.Responses["200"].Content
		if _, isList := content[csvType]; isList {
			answer := document.Components.Schemas[path.Base(content["application/json"].Schema.Ref)]
			_, hasTotal := answer.Properties["total"]
			lists[pattern] = listRoute{inMemory: hasTotal}
		}
	}
	return lists
})

// listRouteOf reports whether a request reads a list.
func listRouteOf(r *http.Request) (listRoute, bool) {
	route, isList := listRoutes()[chi.RouteContext(r.Context()).RoutePattern()]
	return route, isList && (r.Method == http.MethodGet || r.Method == http.MethodHead)
}

// readFormat settles the form of the reply. The query outranks Accept.
func (c *call) readFormat() {
	format := c.query.oneOf("format", "json", "text", "csv")
	accept := c.r.Header.Get("Accept")
	if format == "csv" || format == "" && prefersCSV(accept) {
		_, c.asCSV = listRouteOf(c.r)
	}
	c.asText = format == "text" || format == "" && !c.asCSV && prefersText(accept)
}

// checkFormat refuses CSV where there is no list. It runs before the handler, so a write is not done and then refused.
func (c *call) checkFormat() error {
	if c.asCSV || !slices.Contains(c.query.values["format"], "csv") {
		return nil
	}
	return problem.Of([]problem.Fault{{
		Kind:      problem.BadRequest,
		Parameter: "format",
		Detail:    "format=csv is only for reading a list, such as GET " + prefix + "/history; give json or text alone here",
	}})
}
