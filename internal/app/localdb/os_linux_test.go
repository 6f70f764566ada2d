package localdb

import "testing"

func TestAServerThatIsExitingIsNotLive(t *testing.T) {
	for stat, want := range map[string]bool{
		"41 (postgres) S 1 41 41 0 -1 4194560 900 0": true,
		"41 (postgres) R 1 41 41 0 -1 4195596 900 0": false,
		"41 (postgres) Z 1 41 41 0 -1 4228364 900 0": false,
		"41 (cat) S 1 41 41 0 -1 4194560 900 0":      false,
	} {
		if got := isLivePostgres(stat); got != want {
			t.Errorf("%s: got %t", stat, got)
		}
	}
}
