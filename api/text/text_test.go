package text

import (
	"strings"
	"testing"
	"unicode"

	"github.com/topicgate/topicgate/internal/wire"
)

func pendingChange(userText string) wire.Change {
	return wire.Change{
		ChangeSummary: wire.ChangeSummary{
			ID: new("chg_1"), URL: new("http://127.0.0.1/api/v1/changes/chg_1"), Cluster: "prod", State: "pending", Digest: "sha256:ab",
			Allowed:     []string{"reject", "cancel"},
			RequestedBy: "alice", Reason: "x" + userText, Summary: "x" + userText, ApprovalsRequired: 2, Approvals: []wire.Approval{{By: "bob", Comment: userText}},
		},
		Steps: []wire.Step{{Action: "set_configs", Summary: "orders: x" + userText, Topic: new("orders"), State: "pending", Diff: []wire.Diff{
			{Field: "configs.retention.ms", Before: new("604800000"), After: new("86400000"), Inherited: new("604800000")},
			{Field: "configs.segment.ms", Before: new("3600000"), Inherited: new("604800000")},
			{Field: "labels." + userText, After: &userText},
		}}},
	}
}

func contains(t *testing.T, view string, phrases ...string) {
	t.Helper()
	squeezed := strings.Join(strings.Fields(view), " ")
	for _, phrase := range phrases {
		if !strings.Contains(squeezed, phrase) {
			t.Errorf("no %q in:\n%s", phrase, view)
		}
	}
}

func TestPendingChangeEndsWithTheCommandThatApprovesIt(t *testing.T) {
	c := pendingChange("tier")
	view := Change(c)
	contains(t, view, "Approvals: 1 of 2", "You may: reject, cancel", "orders: xtier [pending]", "604800000 (7d), inherited -> 86400000 (1d)", "3600000 (1h) -> 604800000 (7d), inherited", `+ labels.tier "tier"`)
	if !strings.HasSuffix(view, `/changes/chg_1/approve?format=text' -d '{"digest":"sha256:ab"}'`+"\n") {
		t.Errorf("got:\n%s", view)
	}
	if c.State = "stale"; strings.Contains(Change(c), "curl") {
		t.Errorf("a stale change offers approval:\n%s", Change(c))
	}
}

func TestTopicsShowWhatIsUnknownOrStale(t *testing.T) {
	view := Topics(wire.List[wire.TopicSummary]{
		Items: []wire.TopicSummary{
			{Name: "a", Kind: "schemas", Special: true, WorstSeverity: new("critical"), Partitions: 3, ReplicationFactor: 2, Offline: 1},
			{Name: "a.longer.name", Kind: "application", Partitions: 1, ReplicationFactor: 1, SizeBytes: new(int64(0)), CleanupPolicy: new("compact"), Owner: new("shop")},
		},
		NextCursor: new("abc"),
		Freshness:  wire.Freshness{Total: 9, Stale: true, Unknown: []wire.Unknown{{Field: "size_bytes", Reason: "denied"}}},
	})
	contains(t, view, "a schemas 3 2 ? ? 1 OFFLINE critical -", "compact ok - shop", "STALE", "2 of 9 topics", "cursor=abc", "Unknown: size_bytes: denied")
	if lines := strings.Split(view, "\n"); strings.Index(lines[0], "OWNER") != strings.Index(lines[2], "shop") {
		t.Errorf("the columns do not align:\n%s", view)
	}
}

func TestProblemListsEachFault(t *testing.T) {
	contains(t, Problem(wire.Problem{Status: 422, Code: "invalid-request", RequestID: "req_1", Errors: []wire.Fault{
		{Pointer: "/name", Detail: "one"}, {Parameter: "wait", Detail: "two"}, {Line: 3, Detail: "three"},
	}}), "Error 422 (invalid-request), request req_1", "- /name: one - wait: two - line 3: three")
}

func FuzzUsersTextStaysOnItsLine(f *testing.F) {
	for _, seed := range []string{"a\nState: applied", "\x1b[2J\r", "a\tb\v\f", "\u202e\u2028\u0085", "%s%d"} {
		f.Add(seed)
	}
	views := func(s string) string {
		return Change(pendingChange(s)) + Problem(wire.Problem{Detail: s}) +
			Links{}.Topic(wire.Topic{TopicSummary: wire.TopicSummary{Owner: new("x" + s), Description: "x" + s, Labels: map[string]string{"x" + s: s}}}) +
			History(wire.Page[wire.Event]{Items: []wire.Event{{Summary: s, Detail: &s}}})
	}
	f.Fuzz(func(t *testing.T, s string) {
		got := views(strings.ToValidUTF8(s, "?"))
		unsafe := func(r rune) bool {
			return r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
		}
		if strings.Count(got, "\n") != strings.Count(views("plain"), "\n") || strings.ContainsFunc(got, unsafe) {
			t.Errorf("got %q", got)
		}
	})
}
