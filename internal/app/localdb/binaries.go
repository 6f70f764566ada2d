package localdb

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
)

const (
	binVariable = "TOPICGATE_POSTGRES_BIN"
	oldestMajor = 14
)

// installPatterns are where package managers put the server, mostly off the PATH.
var installPatterns = []string{
	"/usr/lib/postgresql/*/bin",
	"/usr/pgsql-*/bin",
	"/usr/libexec/postgresql*",
	"/usr/local/pgsql/bin",
	"/opt/homebrew/opt/postgresql*/bin",
	"/usr/local/opt/postgresql*/bin",
	"/home/linuxbrew/.linuxbrew/opt/postgresql*/bin",
	"/Applications/Postgres.app/Contents/Versions/*/bin",
}

var versionLine = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// installation is a folder with a postgres and an initdb that run.
type installation struct {
	bin   string
	major int
}

// findInstallation returns binaries of the given major version, or the newest when that is 0.
func findInstallation(ctx context.Context, owner account, major int, log *slog.Logger) (installation, error) {
	if bin := os.Getenv(binVariable); bin != "" {
		return namedInstallation(ctx, owner, bin, major)
	}
	var best installation
	for _, bin := range candidates() {
		found, err := probe(ctx, owner, bin)
		if err != nil && !errors.Is(err, os.ErrNotExist) && ctx.Err() == nil {
			log.Info("passing over a PostgreSQL that cannot be used", "error", err)
		}
		if err == nil && found.major > best.major && (major == 0 || found.major == major) {
			best = found
		}
	}
	if err := ctx.Err(); best.bin != "" || err != nil {
		return best, err
	}
	found, err := cachedInstallation(ctx, owner, major, log)
	switch {
	case err == nil:
		return found, nil
	case major != 0:
		return found, fmt.Errorf("the database was made by PostgreSQL %d and was left as it is; that version is not installed and could not be downloaded (%w). Install it, or point %s at its bin folder", major, err, binVariable)
	}
	return found, fmt.Errorf("no PostgreSQL %d or later is installed and none could be downloaded (%w). Install it with %s, point %s at its bin folder, or set DATABASE_URL", oldestMajor, err, installCommand, binVariable)
}

func namedInstallation(ctx context.Context, owner account, bin string, major int) (installation, error) {
	found, err := probe(ctx, owner, bin)
	if err != nil {
		return found, fmt.Errorf("%s must name a folder with postgres and initdb: %w", binVariable, err)
	}
	if major != 0 && found.major != major {
		return found, fmt.Errorf("the database was made by PostgreSQL %d and was left as it is, but %s holds PostgreSQL %d; point it at version %d, or unset it", major, binVariable, found.major, major)
	}
	return found, nil
}

func candidates() []string {
	var dirs []string
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if filepath.IsAbs(dir) {
			dirs = append(dirs, dir)
		}
	}
	for _, pattern := range installPatterns {
		matches, _ := filepath.Glob(pattern) // fails only on a malformed pattern
		dirs = append(dirs, matches...)
	}
	return dirs
}

// probe runs the server as its future user, which shows up closed folders and missing libraries too.
func probe(ctx context.Context, owner account, bin string) (installation, error) {
	bin, err := filepath.Abs(bin)
	if err != nil {
		return installation{}, err
	}
	if _, err := os.Stat(filepath.Join(bin, "initdb")); err != nil {
		return installation{}, err
	}
	output, err := owner.command(ctx, filepath.Join(bin, "postgres"), "--version").CombinedOutput()
	if errors.Is(err, os.ErrPermission) && owner.borrowed() {
		return installation{}, fmt.Errorf("PostgreSQL refuses to run as root, and user %d cannot run it: %w", owner.credential.Uid, err)
	}
	if err != nil {
		return installation{}, fmt.Errorf("running postgres in %q: %w, with output %q", bin, err, output)
	}
	match := versionLine.FindSubmatch(output)
	if match == nil {
		return installation{}, fmt.Errorf("postgres in %q gives its version as %q", bin, output)
	}
	major, err := strconv.Atoi(string(match[1]))
	if err != nil || major < oldestMajor {
		return installation{}, fmt.Errorf("%q holds PostgreSQL %s, and %d or later is needed", bin, match[1], oldestMajor)
	}
	return installation{bin: bin, major: major}, nil
}
