// Package docs holds the manual and the generated OpenAPI document.
package docs

import _ "embed"

// OpenAPI is the service's OpenAPI 3 document, as JSON. Refresh it with `go generate ./docs/...`.
//
//go:embed openapi.json
var OpenAPI []byte
