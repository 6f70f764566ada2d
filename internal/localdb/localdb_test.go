package localdb

import "testing"

func TestDataSurvivesARestart(t *testing.T) {
	dir := t.TempDir()
	s := start(t, dir)
	save(t, s.URL())
	must(t, s.Stop())
	wantSaved(t, start(t, dir).URL())
}
