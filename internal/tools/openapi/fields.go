package main

import (
	"cmp"
	"go/types"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// field is a struct field as encoding/json sees it.
type field struct {
	goType   types.Type
	optional bool
	// overridden means that a swaggertype tag has the last word on the type.
	overridden bool
}

// jsonFields maps JSON names to fields, those of embedded structs included.
func jsonFields(s *types.Struct) map[string]field {
	own, promoted := map[string]field{}, map[string]field{}
	for i := range s.NumFields() {
		f, tag := s.Field(i), reflect.StructTag(s.Tag(i))
		parts := strings.Split(tag.Get("json"), ",")
		name, options := parts[0], parts[1:]
		if f.Embedded() && name == "" {
			maps.Copy(promoted, promotedFields(f.Type()))
			continue
		}
		own[cmp.Or(name, f.Name())] = field{
			goType:     f.Type(),
			optional:   slices.Contains(options, "omitempty") || slices.Contains(options, "omitzero"),
			overridden: tag.Get("swaggertype") != "" || slices.Contains(options, "string"),
		}
	}
	maps.Copy(promoted, own)
	return promoted
}

func promotedFields(embedded types.Type) map[string]field {
	switch t := embedded.Underlying().(type) {
	case *types.Struct:
		return jsonFields(t)
	case *types.Pointer:
		// A nil pointer leaves all of its fields out.
		fields := promotedFields(t.Elem())
		for name, f := range fields {
			f.optional = true
			fields[name] = f
		}
		return fields
	}
	return nil
}
