package localdb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	embeddedpostgres "github.com/fergusstrange/embedded-postgres"
)

const (
	downloadMajor = 17
	sharedMode    = 0o755
	noDataPath    = "\x00"
)

var releases = map[int]embeddedpostgres.PostgresVersion{
	14: embeddedpostgres.V14,
	15: embeddedpostgres.V15,
	16: embeddedpostgres.V16,
	17: embeddedpostgres.V17,
	18: embeddedpostgres.V18,
}

// cachedInstallation downloads a release unless the cache has it. An entry of the cache appears
// whole, by a rename, so interrupted and concurrent downloads do no harm.
func cachedInstallation(ctx context.Context, owner account, major int, log *slog.Logger) (installation, error) {
	major = cmp.Or(major, downloadMajor)
	release, ok := releases[major]
	if !ok {
		return installation{}, fmt.Errorf("no download is known for version %d", major)
	}
	cache, err := cacheDir(owner)
	if err != nil {
		return installation{}, err
	}
	home := filepath.Join(cache, "postgresql-"+string(release))
	if _, err := os.Stat(home); err != nil {
		log.Info("downloading PostgreSQL, once", "version", string(release), "to", home)
		done := make(chan error, 1)
		go func() { done <- download(release, home) }()
		select {
		case err = <-done:
		case <-ctx.Done():
			err = ctx.Err()
		}
		if err != nil {
			return installation{}, err
		}
	}
	return probe(ctx, owner, filepath.Join(home, "bin"))
}

// cacheDir is the user's cache, unless that is root's and closed to the server's account.
func cacheDir(owner account) (string, error) {
	base, err := os.UserCacheDir()
	if owner.borrowed() && (err != nil || !owner.canEnter(base)) {
		base, err = "/var/cache", nil
	}
	if err != nil {
		return "", err
	}
	dir := filepath.Join(base, "topicgate")
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return "", err
	}
	if !owner.canEnter(dir) {
		return dir, os.Chmod(dir, sharedMode)
	}
	return dir, nil
}

func download(release embeddedpostgres.PostgresVersion, home string) error {
	work, err := os.MkdirTemp(filepath.Dir(home), "download-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(work) }()
	unpacked := filepath.Join(work, "unpacked")
	// The library cannot just download. A data path that no system accepts
	// makes Start fail right after unpacking, before it has run anything.
	failure := embeddedpostgres.NewDatabase(embeddedpostgres.DefaultConfig().
		Version(release).
		Port(0).
		CachePath(work).
		RuntimePath(filepath.Join(work, "runtime")).
		BinariesPath(unpacked).
		DataPath(noDataPath).
		Logger(io.Discard)).Start()
	if failure != nil && !strings.Contains(failure.Error(), noDataPath) {
		return failure
	}
	if err := shareTree(unpacked); err != nil {
		return err
	}
	if err := os.Rename(unpacked, home); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// shareTree lets everyone read and run what is under root, whatever the umask.
func shareTree(root string) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() == fs.ModeSymlink {
			return err
		}
		return os.Chmod(path, sharedMode)
	})
}
