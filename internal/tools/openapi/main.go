// Command openapi writes the OpenAPI 3 document from the handlers' swag annotations and the Go types they name.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"

	"github.com/getkin/kin-openapi/openapi2"
	"github.com/getkin/kin-openapi/openapi2conv"
	"github.com/getkin/kin-openapi/openapi3"
)

func main() {
	root := flag.String("root", ".", "the module's folder")
	out := flag.String("out", "docs/openapi.json", "the file to write")
	flag.Parse()
	if err := run(context.Background(), *root, *out); err != nil {
		fmt.Fprintln(os.Stderr, "openapi:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, root, out string) error {
	document, err := generate(ctx, root)
	if err != nil {
		return err
	}
	return os.WriteFile(out, document, 0o644)
}

func generate(ctx context.Context, root string) ([]byte, error) {
	source, err := loadSource(ctx, root)
	if err != nil {
		return nil, err
	}
	swagger, err := runSwag(ctx, root, source.module)
	if err != nil {
		return nil, err
	}
	doc, err := convert(swagger, source)
	if err != nil {
		return nil, err
	}
	if err := addExamples(doc, root); err != nil {
		return nil, err
	}
	return encode(ctx, doc)
}

func convert(swagger *openapi2.T, source *source) (*openapi3.T, error) {
	for _, item := range swagger.Paths {
		for _, op := range item.Operations() {
			if len(op.Consumes) == 0 && len(swagger.Consumes) == 0 {
				op.Consumes = []string{jsonType}
			}
		}
	}
	doc, err := openapi2conv.ToV3(swagger)
	if err != nil {
		return nil, fmt.Errorf("converting to OpenAPI 3: %w", err)
	}
	// Relative to the document, which is served at the service's root, whatever prefix a proxy adds.
	doc.Servers = openapi3.Servers{{URL: "."}}
	if doc.Info.Contact != nil && doc.Info.Contact.Name+doc.Info.Contact.URL+doc.Info.Contact.Email == "" {
		doc.Info.Contact = nil
	}
	schemas := newSchemas(source, doc.Components.Schemas)
	if err := fixOperations(doc, swagger, schemas); err != nil {
		return nil, err
	}
	doc.Components.Schemas = schemas.published
	offerCSV(doc)
	return doc, nil
}

// encode validates the very bytes that it returns. Keys come out sorted, so equal sources give equal bytes.
func encode(ctx context.Context, doc *openapi3.T) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(doc); err != nil {
		return nil, err
	}
	loaded, err := openapi3.NewLoader().LoadFromData(out.Bytes())
	if err == nil {
		err = loaded.Validate(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("the document is not valid: %w", err)
	}
	return out.Bytes(), nil
}
