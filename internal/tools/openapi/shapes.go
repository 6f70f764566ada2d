package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
)

// allowNull lists null in an enum too, or the enum would still refuse it.
func allowNull(ref *openapi3.SchemaRef) {
	schema := annotatable(ref)
	schema.Nullable = true
	if len(schema.Enum) > 0 {
		schema.Enum = append(schema.Enum, nil)
	}
}

// annotatable wraps a reference in allOf, since OpenAPI 3.0 ignores whatever stands beside a $ref.
func annotatable(ref *openapi3.SchemaRef) *openapi3.Schema {
	if ref.Ref != "" {
		*ref = openapi3.SchemaRef{Value: &openapi3.Schema{AllOf: openapi3.SchemaRefs{{Ref: ref.Ref}}}}
	}
	return ref.Value
}

// unwrap undoes an allOf whose reference has been replaced by a scalar.
func unwrap(ref *openapi3.SchemaRef) {
	outer, inner := ref.Value, ref.Value.AllOf[0]
	if inner.Ref != "" {
		return
	}
	outer.AllOf, outer.Type = inner.Value.AllOf, inner.Value.Type
	outer.Format = cmp.Or(outer.Format, inner.Value.Format)
	if len(outer.Enum) == 0 {
		outer.Description = strings.TrimSpace(outer.Description + "\n\n" + inner.Value.Description)
	}
}

// openVocabulary lists a type's constants without closing it: a client with a
// closed enum would fail on the first value added later. An enums tag closes a field.
func openVocabulary(scalar *openapi3.Schema) *openapi3.Schema {
	open := &openapi3.Schema{Type: scalar.Type, Format: scalar.Format}
	var values []string
	for _, value := range scalar.Enum {
		values = append(values, fmt.Sprintf("`%v`", value))
	}
	if len(values) > 0 {
		open.Description = "Known values: " + strings.Join(values, ", ") + ". More may be added."
	}
	return open
}
