package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
)

// examplesDir holds the request bodies that Swagger UI fills in, each in a file named for its operation's id.
// Without one it makes a body up from the schema, with every flag set.
const examplesDir = "internal/tools/openapi/examples"

func addExamples(doc *openapi3.T, root string) error {
	operations := map[string]*openapi3.Operation{}
	for _, item := range doc.Paths.Map() {
		for _, op := range item.Operations() {
			operations[op.OperationID] = op
			// Whoever tries a route out on a production cluster gets a plan, and files nothing.
			if dryRun := op.Parameters.GetByInAndName(openapi3.ParameterInQuery, "dry_run"); dryRun != nil {
				dryRun.Example = true
			}
		}
	}
	dir := filepath.Join(root, examplesDir)
	files, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, file := range files {
		id := strings.TrimSuffix(file.Name(), filepath.Ext(file.Name()))
		op := operations[id]
		if op == nil || op.RequestBody == nil {
			return fmt.Errorf("the example %s is for no operation that takes a body; name it for its handler's @ID", file.Name())
		}
		text, err := os.ReadFile(filepath.Join(dir, file.Name()))
		if err != nil {
			return err
		}
		setExample(op.RequestBody.Value.Content, text)
	}
	return nil
}

func setExample(content openapi3.Content, text []byte) {
	for mediaType, media := range content {
		media.Example = string(text)
		if mediaType == jsonType {
			media.Example = json.RawMessage(text) // keeps the order of the keys
		}
	}
}
