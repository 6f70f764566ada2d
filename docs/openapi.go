// Package docs holds the manual and the generated OpenAPI document.
package docs

import _ "embed"

//go:generate go run ../internal/tools/openapi -root .. -out openapi.json
//go:generate go run ../internal/tools/rulespage -out rules.md

// OpenAPI is the service's OpenAPI 3 document, as JSON. Refresh it with `go generate ./docs/...`.
//
//go:embed openapi.json
var OpenAPI []byte
