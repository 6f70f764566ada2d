package localdb

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestABadDownloadIsNamedAndLeavesNothing(t *testing.T) {
	const body = "no archive"
	files := map[string]string{
		"/unsigned.jar":       body,
		"/damaged.jar":        body,
		"/damaged.jar.sha256": strings.Repeat("0", 64),
		"/other.jar":          body,
		"/other.jar.sha256":   fmt.Sprintf("%x\n", sha256.Sum256([]byte(body))),
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if files[r.URL.Path] == "" {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = io.WriteString(w, files[r.URL.Path])
	}))
	defer server.Close()
	for path, phrase := range map[string]string{
		"/absent.jar":   "absent.jar answers with status 404",
		"/unsigned.jar": "sha256 answers with status 404",
		"/damaged.jar":  "does not match its checksum",
		"/other.jar":    "not a valid zip file",
	} {
		cache := t.TempDir()
		err := download(t.Context(), server.URL+path, filepath.Join(cache, "home"))
		left, _ := os.ReadDir(cache)
		if err == nil || !strings.Contains(err.Error(), phrase) || len(left) > 0 {
			t.Errorf("%s: got %v, and the cache holds %v", path, err, left)
		}
	}
}

func TestAnArchiveWritesNothingOutsideItsFolder(t *testing.T) {
	for _, entries := range [][]tar.Header{
		{{Name: "../stray"}},
		{{Name: "up", Typeflag: tar.TypeSymlink, Linkname: ".."}, {Name: "up/stray"}},
	} {
		var archive bytes.Buffer
		writer := tar.NewWriter(&archive)
		for _, entry := range entries {
			must(t, writer.WriteHeader(&entry))
		}
		must(t, writer.Close())
		dir := t.TempDir()
		err := untar(tar.NewReader(&archive), dir)
		if _, absent := os.Stat(filepath.Join(dir, "..", "stray")); err == nil || absent == nil {
			t.Errorf("%v: got %v, and outside %v", entries, err, absent)
		}
	}
}
