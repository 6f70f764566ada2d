package notify

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"github.com/topicgate/topicgate/service/plan"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/text/shell"
	"github.com/topicgate/topicgate/internal/wire"
)

// Slack refuses a section of over 3,000 characters, and a refused message would hold up all after it.
const (
	longestSection = 2900
	longestValue   = 400
	mostLines      = 10
)

type message struct {
	Text        string  `json:"text"` // for notifications
	Markdown    bool    `json:"mrkdwn"`
	UnfurlLinks bool    `json:"unfurl_links"`
	Blocks      []block `json:"blocks"`
}

type block struct {
	Type string `json:"type"`
	Text struct {
		Type     string `json:"type"`
		Text     string `json:"text"`
		Verbatim bool   `json:"verbatim,omitempty"`
	} `json:"text"`
}

// slackMessage words an event. Users' text goes only into plain_text, which Slack does not parse, and is defused
// all the same for the sake of receivers that copy Slack's format. requested is set for a change.requested.
func slackMessage(e change.Event, requested *change.Change, links Links) message {
	if e.Announcement != nil {
		return announcement(e)
	}
	m := message{Text: headline(e) + ": " + defuse(e.Summary)}
	m.markdown("*" + headline(e) + "*")
	event := wire.FromEvent(e)
	lines := []string{defuse(e.Summary)}
	field := func(label, value string) {
		if value != "" {
			lines = append(lines, label+": "+defuse(value))
		}
	}
	if event.Topic != nil && !strings.Contains(e.Summary, *event.Topic) {
		field("Topic", *event.Topic)
	}
	field("Requested by", e.RequestedBy)
	if e.Actor != e.RequestedBy {
		field("By", e.Actor)
	}
	field("Via", e.Via)
	field("Token minted by", e.MintedBy)
	field("Approved by", strings.Join(e.ApprovedBy, ", "))
	field("Awaiting", change.JoinNeeds(e.Awaiting))
	// A long reason must not push the overrides out of the section.
	field("Overrides", strings.Join(e.Overrides, ", "))
	field("Reason", e.Reason)
	field("Detail", e.Detail)
	if e.Finding != nil {
		field("Finding", string(e.Finding.Severity)+" "+e.Finding.Code)
		// Without a topic, only the message says what is wrong: which task of which Connect cluster, or which disks.
		if e.Finding.Topic == "" && e.Type == change.FindingOpened {
			field("Message", e.Finding.Message)
		}
		field("Remedy", e.Finding.Remedy)
	}
	m.plain(lines)
	m.plain(diffLines("", event.Diff))
	if requested != nil {
		m.plan(wire.FromChange(*requested, "", nil, plan.StepSummary))
	}
	if e.ChangeID == "" {
		return m
	}
	if page := links.Page(e.ChangeID); page != "" {
		m.markdown("<" + escape.Replace(page) + "|Open " + e.ChangeID + ">")
	}
	if requested != nil && requested.State == change.Pending {
		const token = "$TOPICGATE_TOKEN"
		url := links.API(e.ChangeID)
		commands := shell.Curl(token, url+"?format=text") + "\n" + shell.Curl(token, url+"/approve?format=text") + " -d " + shell.Quote(`{"digest":"`+e.Digest+`"}`)
		needed := max(change.Missing(e.Awaiting), requested.ApprovalsRequired) // teams can make it more than the least number
		m.markdown(fmt.Sprintf("Approvals needed: %d. To read it, and to approve:\n```%s```", needed, escape.Replace(commands)))
	}
	return m
}

// headline holds no text of a user's: a cluster's name comes from the config.
func headline(e change.Event) string {
	words := strings.ReplaceAll(string(e.Type), ".", " ")
	words = strings.ToUpper(words[:1]) + words[1:]
	words = strings.Replace(words, "Acl ", "ACL ", 1)
	if e.Cluster != "" {
		words += " on " + e.Cluster
	}
	if e.Origin == change.OriginOutside && e.Finding == nil {
		words += ", outside Topicgate"
	}
	if e.Risk != "" {
		words += fmt.Sprintf(", %s risk", e.Risk)
	}
	if e.BreakGlass {
		words = "BREAK-GLASS: " + words
	}
	return words
}

func (m *message) plan(c wire.Change) {
	var steps, diffs, findings []string
	if len(c.Steps) > 1 { // a single step's summary is that of the change, which stands above
		steps = append([]string{totals(c.Steps)}, wire.Each(c.Steps, func(step wire.Step) string { return defuse(step.Summary) })...)
	}
	for _, step := range c.Steps {
		diffs = append(diffs, diffLines(step.Resource.Name+": ", step.Diff)...)
	}
	for _, f := range c.Findings {
		findings = append(findings, f.Severity+": "+defuse(f.Message))
	}
	if c.Forecast != nil {
		m.plain([]string{"To copy: " + c.Forecast.Copies()})
	}
	m.plain(steps)
	m.plain(diffs)
	m.plain(findings)
}

// totals counts the steps by action. Deletes run last, so they are the first to be cut from a long list.
func totals(steps []wire.Step) string {
	var actions []string
	counts := map[string]int{}
	for _, step := range steps {
		if counts[step.Action] == 0 {
			actions = append(actions, step.Action)
		}
		counts[step.Action]++
	}
	parts := wire.Each(actions, func(action string) string { return fmt.Sprintf("%d %s", counts[action], action) })
	return "Steps: " + strings.Join(parts, ", ")
}

func diffLines(prefix string, diffs []wire.Diff) []string {
	return wire.Each(diffs, func(d wire.Diff) string {
		return defuse(prefix + d.Field + " " + valueOf(d.Before) + " → " + valueOf(d.After))
	})
}

func valueOf(value *string) string { return *cmp.Or(value, new("(none)")) }

func (m *message) markdown(text string) {
	b := block{Type: "section"}
	b.Text.Type, b.Text.Text, b.Text.Verbatim = "mrkdwn", text, true
	m.Blocks = append(m.Blocks, b)
}

// plain adds as many of the defused lines as fit.
func (m *message) plain(lines []string) {
	var text strings.Builder
	for i, line := range lines {
		if i == mostLines || text.Len()+len(line) > longestSection {
			fmt.Fprintf(&text, "… and %d more", len(lines)-i)
			break
		}
		text.WriteString(line + "\n")
	}
	b := block{Type: "section"}
	b.Text.Type = "plain_text"
	b.Text.Text = strings.TrimSpace(text.String())
	if b.Text.Text != "" {
		m.Blocks = append(m.Blocks, b)
	}
}

var (
	escape = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	// A zero-width space keeps a mention or an address from being recognised.
	unlink = strings.NewReplacer("@", "@\u200b", "://", ":\u200b//", "www.", "www\u200b.", "](", "]\u200b(")
)

// defuse makes users' text one short line that can neither mention nor link.
func defuse(text string) string {
	if runes := []rune(text); len(runes) > longestValue {
		text = string(runes[:longestValue]) + "…"
	}
	return escape.Replace(unlink.Replace(strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			return ' '
		}
		return r
	}, text)))
}
