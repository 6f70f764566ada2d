package notify

import (
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/topicgate/topicgate/internal/core/change"
)

func TestBackoff(t *testing.T) {
	for _, c := range []struct {
		failures           int
		asked, least, most time.Duration
	}{
		{0, 0, time.Second / 2, time.Second},
		{3, 0, 4 * time.Second, 8 * time.Second},
		{1_000_000, 0, longestBackoff / 2, longestBackoff},
		{0, time.Minute, time.Minute, time.Minute},
		{0, 10 * time.Hour, longestBackoff, longestBackoff},
	} {
		pauses := make([]time.Duration, 100)
		for i := range pauses {
			pauses[i] = backoff(time.Second, c.failures, c.asked)
		}
		least, most := slices.Min(pauses), slices.Max(pauses)
		if least < c.least || most > c.most || most-least < (c.most-c.least)/2 {
			t.Errorf("after %d failures, asked for %s: got %s to %s, want %s to %s", c.failures, c.asked, least, most, c.least, c.most)
		}
	}
}

func TestUsersTextCannotMentionLinkOrOverflowInSlack(t *testing.T) {
	pieces := []string{"<!channel>", "<@U123>", "@here", "https://example.org", "www.example.org", "[a](b)", "\n", "\u202e", "&", "```", strings.Repeat("&", 5000), "é"}
	link := func(id string) string { return "https://ours/" + id }
	rapid.Check(t, func(t *rapid.T) {
		text := "USER" + strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "text"), "")
		event := change.Event{
			Type: rapid.SampledFrom(change.EventTypes).Draw(t, "type"), Cluster: "prod", ChangeID: "chg_1", Topic: text, Summary: text, Actor: text,
			Reason: text, Detail: text, RequestedBy: text, Via: text, MintedBy: text, ApprovedBy: []string{text}, Overrides: []string{text},
			Finding: &change.Finding{Code: text, Remedy: text}, Diff: []change.Diff{{Field: text, After: &text}},
		}
		m := slackMessage(event, &change.Change{State: change.Pending, Findings: []change.Finding{{Message: text}}}, Links{API: link, Page: link})
		unparsed := []string{m.Text}
		for _, b := range m.Blocks {
			if n := utf8.RuneCountInString(b.Text.Text); n == 0 || n > 3000 {
				t.Fatalf("Slack refuses a section of %d characters", n)
			} else if b.Text.Type == "plain_text" {
				unparsed = append(unparsed, b.Text.Text)
			} else if strings.Contains(b.Text.Text, "USER") {
				t.Fatalf("users' text is parsed in %q", b.Text.Text)
			}
		}
		for _, live := range []string{"<", "@here", "://", "www.", "](", "\u202e"} {
			if all := strings.Join(unparsed, " "); strings.Contains(all, live) {
				t.Fatalf("%q is live in %q", live, all)
			}
		}
	})
}

func TestSlackFlagsBreakGlass(t *testing.T) {
	m := slackMessage(change.Event{Type: change.TopicPurged, Cluster: "prod", Risk: change.High, BreakGlass: true, Summary: "logs: purge"}, nil, Links{})
	if want := "BREAK-GLASS: Topic purged on prod, high risk: logs: purge"; m.Text != want {
		t.Errorf("got %q, want %q", m.Text, want)
	}
}

func TestALongReasonHidesNeitherTheMinterNorTheOverridesInSlack(t *testing.T) {
	m := slackMessage(change.Event{
		Type: change.ChangeRequested, Summary: strings.Repeat("s", 400), RequestedBy: "service:ci", MintedBy: "paula",
		Reason: strings.Repeat("&", 400), Overrides: []string{"topic-in-use:" + strings.Repeat("t", 249), "topic-in-use:" + strings.Repeat("u", 249)},
	}, nil, Links{})
	if shown := m.Blocks[1].Text.Text; !strings.Contains(shown, "Token minted by: paula") || !strings.Contains(shown, "Overrides: topic-in-use") {
		t.Errorf("got %q", shown)
	}
}

func TestALongPlanHidesNoDeleteInSlack(t *testing.T) {
	edit := change.Action{Kind: change.SetConfigs, Topic: "a", Diff: make([]change.Diff, 2*mostLines)}
	plan := change.Plan{Actions: []change.Action{edit, {Kind: change.Delete, Topic: "b"}}}
	m := slackMessage(change.Event{Type: change.ChangeRequested, Summary: "a"}, &change.Change{Plan: plan, Steps: change.NewSteps(plan)}, Links{})
	if shown := m.Blocks[2].Text.Text; !strings.HasPrefix(shown, "Steps: 1 set_configs, 1 delete") || !strings.HasSuffix(shown, "\nb: delete") {
		t.Errorf("got %q", shown)
	}
}
