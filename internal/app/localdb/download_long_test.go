//go:build long

package localdb

import (
	"log/slog"
	"os"
	"strings"
	"testing"
)

func TestWithNoBinariesTheyAreDownloadedOnce(t *testing.T) {
	cache, dir := hideInstalled(t), t.TempDir()
	var log strings.Builder
	for _, check := range []func(*testing.T, string){save, wantSaved} {
		s, err := Start(t.Context(), Options{Dir: dir, Throwaway: true, Log: slog.New(slog.NewTextHandler(&log, nil))})
		must(t, err)
		check(t, s.URL())
		must(t, s.Stop())
	}
	entries, err := os.ReadDir(cache)
	must(t, err)
	if strings.Count(log.String(), "downloading") != 1 || len(entries) != 1 {
		t.Errorf("the cache holds %v after:\n%s", entries, &log)
	}
}
