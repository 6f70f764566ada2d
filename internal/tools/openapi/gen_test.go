package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const sample = "testdata/sample"

func needsSwag(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("downloads and builds swag")
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// at follows keys that are separated by spaces. What is absent is nil.
func at(value any, keys string) any {
	for key := range strings.FieldsSeq(keys) {
		object, _ := value.(map[string]any)
		value = object[key]
	}
	return value
}

func TestTheDocumentSuitsGeneratedClients(t *testing.T) {
	needsSwag(t)
	text, err := generate(t.Context(), sample)
	must(t, err)
	again, err := generate(t.Context(), sample)
	must(t, err)
	if !bytes.Equal(text, again) {
		t.Error("two runs differ")
	}
	var doc any
	must(t, json.Unmarshal(text, &doc))

	const (
		schemas = "components schemas "
		topic   = schemas + "Topic properties "
		list    = "paths /api/v1/clusters/{c}/topics get "
		create  = "paths /api/v1/topics post "
		problem = `{"application/problem+json": {"schema": {"$ref": "#/Problem"}}, "text/plain": {"schema": {"type": "string"}}}`
	)
	for keys, wantJSON := range map[string]string{
		"openapi":                    `"3.0.3"`,
		"servers":                    `[{"url": "."}]`,
		"paths " + anchorPath:        `null`,
		"components securitySchemes": `{"bearer": {"type": "http", "scheme": "bearer", "description": "` + authText + `"}}`,

		schemas + "TopicQuery":                    `null`,
		schemas + "ConfigValue":                   `{"type": "string", "description": "` + configValueText + `"}`,
		schemas + "Owner required":                `["name"]`,
		schemas + "OwnerListing required":         `["items", "next_cursor", "total"]`,
		schemas + "OwnerListing properties items": `{"type": "array", "items": {"$ref": "#/Owner"}}`,
		schemas + "Topic required":                `["before", "closed", "created", "data", "extra", "fix", "last", "maker", "offsets", "owner", "partitions", "size", "state", "wait"]`,

		topic + "partitions": `{"type": "integer", "format": "int32"}`,
		topic + "size":       `{"type": "integer", "format": "int64", "nullable": true}`,
		topic + "offsets additionalProperties items": `{"type": "integer", "format": "int64", "nullable": true}`,
		topic + "created":                      `{"type": "string", "format": "date-time"}`,
		topic + "owner":                        `{"allOf": [{"$ref": "#/Owner"}], "nullable": true}`,
		topic + "maker":                        `{"allOf": [{"$ref": "#/Owner"}], "nullable": true, "description": "Who made it."}`,
		topic + "configs additionalProperties": `{"$ref": "#/ConfigValue"}`,
		topic + "state type":                   `"string"`,
		topic + "state enum":                   `null`,
		topic + "closed enum":                  `["pending", "applied", null]`,
		topic + "wait":                         `{"type": "string"}`,
		topic + "data":                         `{"nullable": true}`,
		topic + "fix nullable":                 `true`,

		list + "security":                  `[{"bearer": []}]`,
		list + "responses 200 content":     `{"application/json": {"schema": {"$ref": "#/TopicPage"}}, "text/csv": {"schema": {"type": "string"}}, "text/plain": {"schema": {"type": "string"}}}`,
		list + "responses 404 content":     problem,
		list + "responses default content": problem,
		list + "parameters": `[
			{"in": "path", "name": "c", "description": "cluster", "required": true, "schema": {"type": "string"}},
			{"in": "query", "name": "label", "description": "Labels to match.", "style": "form", "explode": true, "schema": {"type": "array", "items": {"type": "string"}}},
			{"in": "query", "name": "limit", "schema": {"type": "integer", "format": "int64", "minimum": 1, "maximum": 1000}},
			{"in": "query", "name": "special", "schema": {"type": "boolean"}}]`,
		create + "requestBody content":   `{"application/json": {"schema": {"$ref": "#/Topic"}}}`,
		create + "responses 201 content": `{"application/json": {"schema": {"$ref": "#/Topic"}}}`,
		create + "responses 204 content": `null`,

		"paths /healthz get security":              `[]`,
		"paths /healthz get responses 200 content": `{"text/plain": {"schema": {"type": "string"}}}`,
	} {
		var want any
		must(t, json.Unmarshal([]byte(strings.ReplaceAll(wantJSON, "#/", schemaPrefix)), &want))
		if diff := cmp.Diff(want, at(doc, keys)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", keys, diff)
		}
	}
}

func TestAnExampleThatFitsNoOperationIsRefused(t *testing.T) {
	needsSwag(t)
	for name, want := range map[string]string{
		"createTopik.json": "is for no operation that takes a body",
		"listTopics.json":  "is for no operation that takes a body",
		"createTopic.json": "invalid example",
	} {
		root := t.TempDir()
		must(t, os.CopyFS(root, os.DirFS(sample)))
		must(t, os.MkdirAll(filepath.Join(root, examplesDir), 0o700))
		must(t, os.WriteFile(filepath.Join(root, examplesDir, name), []byte(`{"partitions": "six"}`), 0o600))
		if _, err := generate(t.Context(), root); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: want %q, got %v", name, want, err)
		}
	}
}

func TestFaultyAnnotationsAreRefused(t *testing.T) {
	needsSwag(t)
	for annotations, want := range map[string]string{
		"// @Success 204": "GET /more has no operation id",
		"// @ID more\n// @Success 200 {object} Owner": "would both be published as Owner",
		"// @ID more\n// @Success 200 {object} Typo":  "must import its package",
	} {
		root := t.TempDir()
		must(t, os.CopyFS(root, os.DirFS(sample)))
		handler := "package api\n\ntype Owner struct{ ID int }\n\n" + annotations + "\n// @Router /more [get]\nfunc more() {}\n"
		must(t, os.WriteFile(filepath.Join(root, "api", "more.go"), []byte(handler), 0o600))
		if _, err := generate(t.Context(), root); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
