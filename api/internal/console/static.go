package console

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"net/http"
	"slices"

	"github.com/topicgate/topicgate/internal/core/problem"
)

var (
	//go:embed static/console.css
	stylesheet []byte
	//go:embed static/console.js
	script []byte
	//go:embed static/icon.svg
	icon []byte
)

var staticFiles = map[string]struct {
	contentType string
	content     []byte
}{
	"console.css": {"text/css; charset=utf-8", stylesheet},
	"console.js":  {"text/javascript; charset=utf-8", script},
	"icon.svg":    {"image/svg+xml", icon},
}

// staticVersion is in the files' addresses, so a browser can keep them until a release changes one.
var staticVersion = fmt.Sprintf("%.6x", sha256.Sum256(slices.Concat(stylesheet, script, icon)))

func serveStatic(v *visit) error {
	file, found := staticFiles[v.call.Param("file")]
	if !found {
		return problem.NotFound.New("there is no such file; load the page again")
	}
	// During an upgrade, another release's page can ask this replica. Its answer must not be kept under that version.
	if v.query.Get("v") == staticVersion {
		v.w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	return v.call.Send(http.StatusOK, file.contentType, file.content)
}
