// Package docs holds the manual and the generated OpenAPI document.
package docs

import _ "embed"

//go:generate go run ./gen -root .. -out openapi.json

// OpenAPI is the service's OpenAPI 3 document, as JSON. Refresh it with `go generate ./docs/...`.
//
//go:embed openapi.json
var OpenAPI []byte
