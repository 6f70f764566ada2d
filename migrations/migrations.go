// Package migrations embeds the schema. Migrations only go forward, and a released one is never edited.
package migrations

import "embed"

// FS holds the numbered SQL files.
//
//go:embed *.sql
var FS embed.FS
