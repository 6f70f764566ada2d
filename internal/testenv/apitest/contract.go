package apitest

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/go-chi/chi/v5"

	"github.com/topicgate/topicgate/docs"
)

// contract is the OpenAPI document, with a router that finds a request's path in it.
type contract struct {
	doc   *openapi3.T
	paths *chi.Mux
}

var loadContract = sync.OnceValues(func() (contract, error) {
	doc, err := openapi3.NewLoader().LoadFromData(docs.OpenAPI)
	if err != nil {
		return contract{}, err
	}
	doc.Servers = nil
	c := contract{doc: doc, paths: chi.NewRouter()}
	for path, item := range doc.Paths.Map() {
		for method := range item.Operations() {
			c.paths.Method(method, path, http.NotFoundHandler())
		}
	}
	return c, doc.Validate(context.Background())
})

// Document returns the OpenAPI document. It is shared, so leave it as it is.
func Document(t testing.TB) *openapi3.T {
	t.Helper()
	c, err := loadContract()
	must(t, err)
	return c.doc
}

// checkReply holds a reply to the document. On a route that is not in it, the API may only answer with a problem.
func checkReply(request *http.Request, reply Reply) error {
	c, err := loadContract()
	if err != nil {
		return err
	}
	path := c.paths.Find(chi.NewRouteContext(), request.Method, request.URL.EscapedPath())
	if path == "" {
		switch {
		case reply.Status < http.StatusBadRequest && strings.HasPrefix(request.URL.Path, Prefix):
			return fmt.Errorf("the route is not documented, yet answers %d", reply.Status)
		case reply.Status < http.StatusBadRequest || strings.HasPrefix(reply.Header.Get("Content-Type"), "text/plain"):
			return nil
		}
		var body any
		if err := json.Unmarshal([]byte(reply.Body), &body); err != nil {
			return err
		}
		return c.doc.Components.Schemas["Problem"].Value.VisitJSON(body)
	}
	item := c.doc.Paths.Value(path)
	route := &routers.Route{Spec: c.doc, Path: path, PathItem: item, Method: request.Method, Operation: item.GetOperation(request.Method)}
	input := &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{Request: request, Route: route},
		Status:                 reply.Status, Header: reply.Header, Options: &openapi3filter.Options{IncludeResponseStatus: true},
	}
	return openapi3filter.ValidateResponse(request.Context(), input.SetBodyBytes([]byte(reply.Body)))
}
