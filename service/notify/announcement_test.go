package notify

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/topicgate/topicgate/internal/core/change"
)

func TestAnAnnouncementCannotMentionOrOverflowInSlack(t *testing.T) {
	text := "USER<!channel> https://example.org " + strings.Repeat("&", 5000)
	a := &change.Announcement{Headline: "First audit", Notes: slices.Repeat([]string{text}, 7)}
	for i := range 100 {
		a.Tallies = append(a.Tallies, change.Tally{Code: fmt.Sprint("code-", i), Severity: change.Critical, Count: 9, Subjects: []string{text}})
	}
	m := slackMessage(change.Event{Type: change.FindingOpened, Cluster: "prod", Announcement: a}, nil, Links{})
	for _, b := range m.Blocks {
		if n := utf8.RuneCountInString(b.Text.Text); n == 0 || n > 3000 || b.Text.Type != "plain_text" && strings.Contains(b.Text.Text, "USER") {
			t.Errorf("a section of %d characters, as %s", n, b.Text.Type)
		}
	}
	all := fmt.Sprint(m)
	if len(m.Blocks) > 50 || strings.Contains(all, "<") || strings.Contains(all, "://") {
		t.Errorf("%d blocks: %s", len(m.Blocks), all)
	}
	if !strings.Contains(all, "critical code-29: 9") || !strings.Contains(all, "and 70 more codes") {
		t.Errorf("codes are dropped without a word: %s", all)
	}
}
