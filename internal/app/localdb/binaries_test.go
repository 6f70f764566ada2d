package localdb

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"testing"
)

// hideInstalled leaves the search only the given patterns and an empty cache, which it returns.
func hideInstalled(t *testing.T, patterns ...string) string {
	t.Helper()
	original, home := installPatterns, openTempDir(t)
	t.Cleanup(func() { installPatterns = original })
	installPatterns = patterns
	t.Setenv("PATH", "")
	t.Setenv(binVariable, "")
	t.Setenv("HOME", home)
	t.Setenv("XDG_CACHE_HOME", home)
	cache, err := os.UserCacheDir()
	must(t, err)
	return filepath.Join(cache, "topicgate")
}

// pretendInstall makes a folder whose postgres can only tell its version.
func pretendInstall(t *testing.T, parent string, major int) string {
	t.Helper()
	bin := filepath.Join(parent, fmt.Sprint("v", major))
	must(t, os.Mkdir(bin, 0o700))
	write(t, filepath.Join(bin, "initdb"), "")
	write(t, filepath.Join(bin, "postgres"), fmt.Sprintf("#!/bin/sh\necho 'postgres (PostgreSQL) %d.1'\n", major))
	must(t, shareTree(bin))
	return bin
}

func TestWhichInstallationIsChosen(t *testing.T) {
	parent := openTempDir(t)
	hideInstalled(t, filepath.Join(parent, "*"))
	t.Setenv("PATH", pretendInstall(t, openTempDir(t), 15))
	pretendInstall(t, parent, 14)
	pretendInstall(t, parent, 16)
	named := pretendInstall(t, openTempDir(t), 17)
	for _, c := range []struct {
		override   string
		data, want int
	}{{"", 0, 16}, {"", 14, 14}, {"", 15, 15}, {named, 0, 17}} {
		t.Setenv(binVariable, c.override)
		got, err := findInstallation(t.Context(), ordinaryUser(t), c.data, slog.Default())
		if err != nil || got.major != c.want {
			t.Errorf("%+v: got %+v, %v", c, got, err)
		}
	}
}

func TestABadOverrideIsRefused(t *testing.T) {
	skipIfShort(t)
	dir, parent := stopped(t), openTempDir(t)
	for bin, phrase := range map[string]string{
		parent:                        "initdb",
		pretendInstall(t, parent, 9):  "or later is needed",
		pretendInstall(t, parent, 99): "holds PostgreSQL 99",
	} {
		t.Setenv(binVariable, bin)
		wantRefusal(t, dir, binVariable, phrase)
	}
}

func TestAFailedDownloadNamesTheInstallCommand(t *testing.T) {
	cache := hideInstalled(t)
	must(t, os.MkdirAll(filepath.Dir(cache), sharedMode))
	write(t, cache, "a file where the cache should be")
	wantRefusal(t, t.TempDir(), installCommand, "DATABASE_URL")
}
