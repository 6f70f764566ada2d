package testenv

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

//go:embed pom.xml
var pom []byte

// classpath returns the class path of a Kafka version, fetching its jars into the user's cache on first use.
func classpath(ctx context.Context, version string) (string, error) {
	digest := sha256.Sum256(pom)
	dir, err := cached(fmt.Sprintf("kafka-%s-%x", version, digest[:4]), func(work, into string) error {
		return fetchJars(ctx, version, work, into)
	})
	if err != nil {
		return "", fmt.Errorf("fetching Kafka %s: %w", version, err)
	}
	return dir + string(filepath.ListSeparator) + filepath.Join(dir, "*"), nil
}

func fetchJars(ctx context.Context, version, work, into string) error {
	if err := os.WriteFile(filepath.Join(work, "pom.xml"), pom, 0o644); err != nil {
		return err
	}
	err := maven(ctx, work, "dependency:copy-dependencies", "-Dkafka.version="+version, "-DincludeScope=runtime", "-DoutputDirectory="+into)
	if err != nil {
		return err
	}
	// This outranks the log settings in the jar of tiered storage, which write a file into the working folder.
	return os.WriteFile(filepath.Join(into, "log4j2-test.properties"), []byte("rootLogger.level=off\n"), 0o644)
}

// cached returns a folder in the user's cache, which appears whole or not at all. On first use, fetch fills
// the folder into, and may leave anything in work. One lock serves all fetches,
// because Maven's local repository is not safe for two writers.
func cached(name string, fetch func(work, into string) error) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	root := filepath.Join(cache, "topicgate-testenv")
	dir := filepath.Join(root, name)
	if exists(dir) {
		return dir, nil
	}
	if err := os.MkdirAll(root, 0o755); err != nil {
		return "", err
	}
	lock, err := os.Create(filepath.Join(root, "lock"))
	if err != nil {
		return "", err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return "", err
	}
	if exists(dir) {
		return dir, nil
	}

	work, err := os.MkdirTemp(root, "fetch-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(work)
	into := filepath.Join(work, "fetched")
	if err := os.Mkdir(into, 0o755); err != nil {
		return "", err
	}
	if err := fetch(work, into); err != nil {
		return "", err
	}
	return dir, os.Rename(into, dir)
}

func maven(ctx context.Context, dir string, args ...string) error {
	if _, err := exec.LookPath("mvn"); err != nil {
		return fmt.Errorf("install Maven, or leave out the tests that need Kafka with -short: %w", err)
	}
	cmd := exec.CommandContext(ctx, "mvn", append([]string{"--quiet", "--batch-mode"}, args...)...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("mvn: %w\n%s", err, out)
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
