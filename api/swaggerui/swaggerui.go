// Package swaggerui serves Swagger UI for the openapi.json that lies beside /docs.
package swaggerui

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"

	swaggerfiles "github.com/swaggo/files/v2"
)

// People paste their token into this page, so it may load from and talk to this service alone.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; " +
	"connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

var (
	//go:embed index.html
	page []byte
	//go:embed start.js
	startScript []byte
)

// Handler serves the page and its files. Mount it at both /docs and /docs/*, with the path left whole.
func Handler() http.Handler {
	assets := map[string]http.Handler{
		"start.js":             file("text/javascript; charset=utf-8", startScript),
		"swagger-ui-bundle.js": bundled("text/javascript; charset=utf-8", "swagger-ui-bundle.js"),
		"swagger-ui.css":       bundled("text/css; charset=utf-8", "swagger-ui.css"),
		"favicon-32x32.png":    bundled("image/png", "favicon-32x32.png"),
	}
	// Links are relative, for the sake of path prefixes, and so differ with a trailing slash.
	beside := file("text/html; charset=utf-8", page)
	below := file("text/html; charset=utf-8", bytes.ReplaceAll(page, []byte(`="docs/`), []byte(`="`)))

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", contentPolicy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "no-referrer")
		dir, name := path.Split(r.URL.Path)
		inDocs := strings.HasSuffix(dir, "/docs/")
		switch {
		case !inDocs && name == "docs":
			beside.ServeHTTP(w, r)
		case inDocs && (name == "" || name == "index.html"):
			below.ServeHTTP(w, r)
		case inDocs && assets[name] != nil:
			assets[name].ServeHTTP(w, r)
		default:
			http.NotFound(w, r)
		}
	})
}

func file(contentType string, content []byte) http.Handler {
	etag := fmt.Sprintf(`"%x"`, sha256.Sum256(content))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", contentType)
		w.Header().Set("Cache-Control", "no-cache")
		w.Header().Set("ETag", etag)
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
	})
}

// bundled reads a file of the Swagger UI distribution when it is first asked for.
func bundled(contentType, name string) http.Handler {
	load := sync.OnceValue(func() http.Handler {
		content, err := fs.ReadFile(swaggerfiles.FS, name)
		if err != nil {
			return http.NotFoundHandler()
		}
		return file(contentType, content)
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { load().ServeHTTP(w, r) })
}
