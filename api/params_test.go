package api

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/topicgate/topicgate/docs"
)

// A handler answers a name like no other by listing all that it reads.
func TestDocumentedQueryParametersAreThoseThatHandlersRead(t *testing.T) {
	var document struct {
		Paths map[string]map[string]struct{ Parameters []struct{ Name, In string } }
	}
	if err := json.Unmarshal(docs.OpenAPI, &document); err != nil {
		t.Fatal(err)
	}
	b := newBare()
	for _, route := range b.routes(t) {
		method, path, _ := strings.Cut(route, " ")
		var documented []string
		for _, parameter := range document.Paths[path][strings.ToLower(method)].Parameters {
			if parameter.In == "query" {
				documented = append(documented, parameter.Name)
			}
		}
		body := ""
		if method == http.MethodPost && strings.HasSuffix(path, "/changes") {
			body = `{"operations": []}`
		}
		p, _ := b.call(t, token, pathParameter.ReplaceAllString(route, "x")+"?zzzzzzzzzzzz=1", body)
		_, listed, _ := strings.Cut(p.Detail, "use one of: ")
		read := slices.Compact(slices.Sorted(strings.SplitSeq(listed, ", ")))
		if slices.Sort(documented); !slices.Equal(read, documented) {
			t.Errorf("%s reads %q (%s), but documents %q", route, read, p.Code, documented)
		}
	}
}

func TestOnlyAPlainRequestIDIsKept(t *testing.T) {
	for id, kept := range map[string]bool{"trace-1.a": true, "a b": false, strings.Repeat("a", 129): false} {
		request, recorder := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/healthz", nil), httptest.NewRecorder()
		request.Header.Set(requestIDHeader, id)
		newBare().ServeHTTP(recorder, request)
		if got := recorder.Header().Get(requestIDHeader); got == "" || (got == id) != kept {
			t.Errorf("%q: got %q", id, got)
		}
	}
}
