package main

import (
	"cmp"
	"fmt"
	"go/types"
	"path"
	"slices"

	"github.com/getkin/kin-openapi/openapi3"
)

const (
	schemaPrefix    = "#/components/schemas/"
	configValueName = "ConfigValue"
	configValueText = "A config value. It is always published as a string; numbers, booleans and lists are accepted too."
)

var numberFormats = map[types.BasicKind]string{
	types.Int8: "int32", types.Int16: "int32", types.Int32: "int32", types.Uint8: "int32", types.Uint16: "int32",
	types.Int: "int64", types.Int64: "int64", types.Uint: "int64", types.Uint32: "int64", types.Uint64: "int64",
	types.Float32: "float", types.Float64: "double",
}

// schemas adds to swag's definitions what only the Go types know, and publishes those that are used.
type schemas struct {
	source      *source
	definitions openapi3.Schemas
	published   openapi3.Schemas
	origins     map[string]string
	faults      []error
}

func newSchemas(source *source, definitions openapi3.Schemas) *schemas {
	return &schemas{source: source, definitions: definitions, published: openapi3.Schemas{}, origins: map[string]string{}}
}

// fix corrects a schema in place. t is the Go type that it stands for, or nil when that is not known.
func (s *schemas) fix(ref *openapi3.SchemaRef, t types.Type) {
	if ref == nil {
		return
	}
	switch t := types.Unalias(t).(type) {
	case *types.Pointer:
		s.fix(ref, t.Elem())
		allowNull(ref)
		return
	case *types.Named:
		if s.fixSpecial(ref, t.Obj()) {
			return
		}
	}
	switch {
	case ref.Ref != "":
		s.fixReference(ref)
	case len(ref.Value.AllOf) == 1:
		s.fix(ref.Value.AllOf[0], t)
		unwrap(ref)
	default:
		s.fixInline(ref.Value, t)
	}
}

// fixSpecial handles the types whose JSON is not what their declaration suggests.
func (s *schemas) fixSpecial(ref *openapi3.SchemaRef, object *types.TypeName) bool {
	if object.Pkg() == nil {
		return false
	}
	var description string
	if ref.Ref == "" {
		description = ref.Value.Description
	}
	switch object.Pkg().Name() + "." + object.Name() {
	case "time.Time":
		annotatable(ref).Format = "date-time"
	case "json.RawMessage":
		*ref = *openapi3.NewSchemaRef("", &openapi3.Schema{Description: description, Nullable: true})
	case "wire." + configValueName:
		value := openapi3.NewStringSchema()
		value.Description = configValueText
		s.published[configValueName] = value.NewRef()
		*ref = openapi3.SchemaRef{Ref: schemaPrefix + configValueName}
		if description != "" {
			annotatable(ref).Description = description
		}
	default:
		return false
	}
	return true
}

func (s *schemas) fixReference(ref *openapi3.SchemaRef) {
	definition := path.Base(ref.Ref)
	t, name, err := s.source.lookup(definition)
	if err != nil {
		s.faults = append(s.faults, err)
		return
	}
	if named, ok := t.(*types.Named); ok && s.fixSpecial(ref, named.Obj()) {
		return
	}
	if _, scalar := t.Underlying().(*types.Basic); scalar {
		*ref = *openVocabulary(s.definitions[definition].Value).NewRef()
		s.fixInline(ref.Value, t)
		return
	}
	*ref = openapi3.SchemaRef{Ref: schemaPrefix + name}
	switch origin, seen := s.origins[name]; {
	case !seen:
		s.origins[name], s.published[name] = definition, s.definitions[definition]
		s.fix(s.published[name], t.Underlying())
	case origin != definition:
		s.faults = append(s.faults, fmt.Errorf("%s and %s would both be published as %s; rename one", origin, definition, name))
	}
}

func (s *schemas) fixInline(schema *openapi3.Schema, t types.Type) {
	var element types.Type
	fields := map[string]field{}
	if _, generic := t.(*types.TypeParam); t != nil && !generic {
		switch t := t.Underlying().(type) {
		case *types.Basic:
			schema.Format = cmp.Or(schema.Format, numberFormats[t.Kind()])
		case *types.Interface:
			schema.Nullable = true
		case *types.Struct:
			fields = jsonFields(t)
			schema.Required = nil
		case interface{ Elem() types.Type }:
			element = t.Elem()
		}
	}
	for _, part := range schema.AllOf {
		s.fix(part, nil)
	}
	s.fix(schema.Items, element)
	s.fix(schema.AdditionalProperties.Schema, element)
	for name, property := range schema.Properties {
		f, known := fields[name]
		s.fixProperty(property, f)
		if known && !f.optional {
			schema.Required = append(schema.Required, name)
		}
	}
	slices.Sort(schema.Required)
}

func (s *schemas) fixProperty(property *openapi3.SchemaRef, f field) {
	if !f.overridden {
		s.fix(property, f.goType)
		return
	}
	s.fix(property, nil)
	if _, pointer := f.goType.(*types.Pointer); pointer {
		allowNull(property)
	}
}
