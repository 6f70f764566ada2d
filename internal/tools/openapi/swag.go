package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/getkin/kin-openapi/openapi2"
)

const swagCommand = "github.com/swaggo/swag/cmd/swag@v1.16.6"

// anchorPath is a route of our own that makes swag describe wire.Problem even when no handler names it.
const anchorPath = "/-anchor"

func scratchFiles(module string) map[string]string {
	return map[string]string{
		"go.mod":    "module anchor\n",
		"overrides": "replace encoding/json.RawMessage any\nreplace json.RawMessage any\n",
		"anchor.go": `package anchor

import "` + module + `/internal/wire"

// @Success 200 {object} wire.Problem
// @Router ` + anchorPath + ` [get]
func anchor() {}
`,
	}
}

func runSwag(ctx context.Context, root, module string) (*openapi2.T, error) {
	scratch, err := os.MkdirTemp("", "openapi")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	for name, text := range scratchFiles(module) {
		if err := os.WriteFile(filepath.Join(scratch, name), []byte(text), 0o600); err != nil {
			return nil, err
		}
	}
	dirs, err := goTool(ctx, root, "list", "-e", "-deps", "-f", "{{if and .Module .Module.Main}}{{.Dir}}{{end}}", "./internal/wire")
	if err != nil {
		return nil, err
	}
	_, err = goTool(ctx, root, "run", swagCommand, "init",
		"--dir", "api,"+strings.ReplaceAll(dirs, "\n", ",")+","+scratch, "--generalInfo", "doc.go",
		"--overridesFile", filepath.Join(scratch, "overrides"), "--propertyStrategy", "pascalcase",
		"--collectionFormat", "multi", "--outputTypes", "json", "--output", scratch)
	if err != nil && strings.Contains(err.Error(), "cannot find type definition") {
		return nil, fmt.Errorf("%w\nA type must be in api, in wire or in a package that wire imports. A file that names a generic one must import its package, if only as _", err)
	}
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(filepath.Join(scratch, "swagger.json"))
	if err != nil {
		return nil, err
	}
	var swagger openapi2.T
	if err := json.Unmarshal(text, &swagger); err != nil {
		return nil, fmt.Errorf("reading swag's output: %w", err)
	}
	return &swagger, nil
}

func goTool(ctx context.Context, dir string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s%s", args[0], err, out, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}
