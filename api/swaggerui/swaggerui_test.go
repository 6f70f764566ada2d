package swaggerui_test

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/go-chi/chi/v5"

	"github.com/topicgate/topicgate/api/swaggerui"
)

// get reaches the handler as a browser does through a proxy that strips prefix.
func get(t *testing.T, prefix, path, etag string) *httptest.ResponseRecorder {
	t.Helper()
	router, ui := chi.NewRouter(), swaggerui.Handler()
	router.Handle("/docs", ui)
	router.Handle("/docs/*", ui)
	request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil)
	request.Header.Set("If-None-Match", etag)
	reply := httptest.NewRecorder()
	http.StripPrefix(prefix, router).ServeHTTP(reply, request)
	return reply
}

func TestEveryLinkOfThePageResolves(t *testing.T) {
	link := regexp.MustCompile(`(?:src|href)="([^"]*)"`)
	for _, prefix := range []string{"", "/tools/kafka"} {
		for _, path := range []string{"/docs", "/docs/", "/docs/index.html"} {
			page := get(t, prefix, prefix+path, "")
			links := link.FindAllStringSubmatch(page.Body.String(), -1)
			if page.Code != http.StatusOK || !strings.HasPrefix(page.Header().Get("Content-Type"), "text/html") || len(links) == 0 {
				t.Fatalf("%s%s: %d %s", prefix, path, page.Code, page.Body)
			}
			for _, match := range links {
				target, err := (&url.URL{Path: prefix + path}).Parse(match[1])
				if err != nil || target.Host != "" {
					t.Fatalf("%q is no local link: %v", match[1], err)
				}
				if asset := get(t, prefix, target.Path, ""); asset.Code != http.StatusOK || asset.Body.Len() == 0 {
					t.Errorf("%s%s links to %s: %d", prefix, path, target, asset.Code)
				}
			}
		}
	}
}

func TestThePageKeepsToThisService(t *testing.T) {
	page := get(t, "", "/docs", "")
	policy := page.Header().Get("Content-Security-Policy")
	if !strings.Contains(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
		t.Errorf("loose policy %q", policy)
	}
	if html := page.Body.String(); strings.Count(html, "<script") != strings.Count(html, "<script src=") {
		t.Error("the policy would block an inline script")
	}
	script := get(t, "", "/docs/start.js", "").Body.String()
	if !strings.Contains(script, `"../openapi.json"`) || !strings.Contains(script, "validatorUrl: null") {
		t.Errorf("start.js:\n%s", script)
	}
}

func TestTheRestOfTheDistributionIsNotServed(t *testing.T) {
	for _, path := range []string{"/docs/swagger-initializer.js", "/docs/oauth2-redirect.html", "/docs/x/start.js", "/docs/docs"} {
		if code := get(t, "", path, "").Code; code != http.StatusNotFound {
			t.Errorf("%s: %d", path, code)
		}
	}
}

func TestAnUnchangedFileIsNotSentAgain(t *testing.T) {
	const path = "/docs/swagger-ui-bundle.js"
	etag := get(t, "", path, "").Header().Get("ETag")
	if code := get(t, "", path, etag).Code; code != http.StatusNotModified {
		t.Errorf("got %d", code)
	}
}
