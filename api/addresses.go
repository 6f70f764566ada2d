package api

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/cors"

	"github.com/topicgate/topicgate/api/internal/console"
)

var methods = []string{http.MethodGet, http.MethodPost, http.MethodPatch, http.MethodDelete}

// Addresses is where the service is seen from outside.
type Addresses struct {
	PublicURL  string // empty: links use the address that the caller used
	ChangeLink string // where people see a change, with {id} for its id; may be empty
	Console    bool   // the console is served, so a change has a page without ChangeLink too
}

// Change is a change's address in the API.
func (a Addresses) Change(id string) string { return a.PublicURL + prefix + "/changes/" + id }

// ChangePage is where people see a change, or empty.
func (a Addresses) ChangePage(id string) string {
	if a.ChangeLink == "" && a.Console {
		return a.PublicURL + console.ChangePath(id)
	}
	return strings.ReplaceAll(a.ChangeLink, "{id}", id)
}

// SignInLink is where a browser signs in with a code from auth.SignIns.NewLink.
func (a Addresses) SignInLink(code string) string { return a.PublicURL + console.LinkPath(code) }

func (a Addresses) seenBy(r *http.Request) Addresses {
	switch {
	case a.PublicURL != "":
	case r.TLS != nil:
		a.PublicURL = "https://" + r.Host
	default:
		a.PublicURL = "http://" + r.Host
	}
	return a
}

// basePath is the path of the public URL, with no '/' at its end.
func (a Addresses) basePath() string {
	address, err := url.Parse(a.PublicURL)
	if err != nil {
		return ""
	}
	return address.Path
}

// stripBasePath serves each route under the public URL's path too, so a proxy may strip that path or leave it.
func stripBasePath(base string, router chi.Routes) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler {
		stripped := http.StripPrefix(base, next)
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			rest, under := strings.CutPrefix(r.URL.EscapedPath(), base)
			if base != "" && under && (rest == "" || len(methodsOf(router, rest)) > 0) {
				stripped.ServeHTTP(w, r)
			} else {
				next.ServeHTTP(w, r)
			}
		})
	}
}

func methodsOf(router chi.Routes, path string) []string {
	return slices.DeleteFunc(slices.Clone(methods), func(method string) bool { return !router.Match(chi.NewRouteContext(), method, path) })
}

// allowOrigins lets pages of these origins call the API. The library takes an empty list to mean all, hence the function.
func allowOrigins(origins []string) func(http.Handler) http.Handler {
	return cors.Handler(cors.Options{
		AllowOriginFunc: func(_ *http.Request, origin string) bool { return slices.Contains(origins, origin) },
		AllowedMethods:  methods,
		AllowedHeaders:  []string{"Authorization", "Content-Type", "Idempotency-Key", requestIDHeader},
		ExposedHeaders:  []string{"Location", "Retry-After", requestIDHeader, "Content-Disposition", asOfHeader, staleHeader, unknownHeader},
		MaxAge:          600,
	})
}
