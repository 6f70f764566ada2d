// Package migrations embeds the schema. Migrations only go forward, and a released one is never edited.
package migrations

import (
	"embed"
	"io/fs"
	"slices"

	"github.com/pressly/goose/v3"
)

// FS holds the numbered SQL files.
//
//go:embed *.sql
var FS embed.FS

// Latest returns the number of the last migration, which is this release's schema version.
func Latest() (int64, error) {
	files, err := fs.Glob(FS, "*.sql")
	if err != nil {
		return 0, err
	}
	return goose.NumericComponent(slices.Max(files))
}
