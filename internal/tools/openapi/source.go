package main

import (
	"context"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"strings"
)

// source finds the Go types behind swag's definitions.
type source struct {
	module   string
	importer types.Importer
	// packages maps both of swag's spellings of a package, its name and its flattened path, to import paths.
	packages map[string][]string
}

func loadSource(ctx context.Context, root string) (*source, error) {
	module, err := goTool(ctx, root, "list", "-m")
	if err != nil {
		return nil, err
	}
	list, err := goTool(ctx, root, "list", "-e", "-find", "-f", "{{.Name}} {{.ImportPath}}", "./api/...", "./internal/...")
	if err != nil {
		return nil, err
	}
	s := &source{module: module, packages: map[string][]string{}}
	for line := range strings.SplitSeq(list, "\n") {
		name, path, _ := strings.Cut(line, " ")
		s.packages[name] = append(s.packages[name], path)
		s.packages[strings.NewReplacer("/", "_", ".", "_").Replace(path)] = []string{path}
	}
	s.importer = importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		export, err := goTool(ctx, root, "list", "-export", "-f", "{{.Export}}", path)
		if err != nil {
			return nil, err
		}
		return os.Open(export)
	})
	return s, nil
}

// lookup takes a name such as wire.Page-wire_Topic, and returns the type as
// declared (Page[T]) with the name to publish it under (TopicPage).
func (s *source) lookup(definition string) (types.Type, string, error) {
	qualifier, rest, _ := strings.Cut(definition, ".")
	parts := strings.Split(rest, "-")
	published := parts[0]
	for _, argument := range parts[1:] {
		name := argument[strings.LastIndex(argument, "_")+1:]
		if strings.HasPrefix(argument, "array_") {
			name += "List"
		}
		published = strings.ToUpper(name[:1]) + name[1:] + published
	}
	for _, path := range s.packages[qualifier] {
		pkg, err := s.importer.Import(path)
		if err != nil {
			return nil, "", err
		}
		if object := pkg.Scope().Lookup(parts[0]); object != nil {
			return object.Type(), published, nil
		}
	}
	return nil, "", fmt.Errorf("%s is not an exported type under api/ or internal/", definition)
}
