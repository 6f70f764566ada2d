package wire

import (
	"testing"

	"github.com/topicgate/topicgate/internal/core/change"
)

func TestAStakeIsWordedNoSurerThanItsLeastSureStep(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{RecordsBound("delete", "delete_records"), "up to"},
		{RecordsBound("delete", "set_configs"), "about"},
		{FreedWords(0, change.FreedExactly), "0 B"},
		{FreedWords(0, change.FreedExactly, change.FreedAtLeast), "possibly nothing"},
		{FreedWords(512, change.FreedExactly, change.FreedAtLeast), "at least 512 B"},
		{FreedWords(512, change.FreedAtLeast, change.FreedAbout), "about 512 B"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
