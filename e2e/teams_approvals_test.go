package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

// A teamCase is who asks, whose resources, which risk, and what is then awaited.
// Each approval after that is "approver > what is awaited then", or the status that refuses it.
type teamCase struct {
	asks, whose, risk, awaits string
	approvals                 []string
}

var teamCases = map[string][]teamCase{
	"{low: 1, medium: 1, high: 1}": {
		{"low-member", "low", "low", "low?:1", []string{"low-member > 403", "high-lead > 404", "low-lead > done"}},
		{"low-member", "low", "low", "low?:1", []string{"anna > done"}},
		{"low-lead", "low", "low", "low?:1", []string{"low-lead > 403", "low-lead2 > done"}},
		{"low-member", "low", "medium", "platform:1", []string{"low-lead > 403", "anna > done"}},
		{"low-member", "low", "high", "platform:1", []string{"low-lead > 403", "anna > done"}},
		{"none-member", "none", "low", "platform:1", []string{"none-lead > 403", "anna > done"}},
		{"medium-member", "medium", "medium", "medium?:1", []string{"medium-lead > done"}},
		{"medium-member", "medium", "high", "platform:1", []string{"medium-lead > 403", "both > done"}},
		{"high-member", "high", "high", "high?:1", []string{"low-lead > 404", "high-lead > done"}},

		// An outsider asks.
		{"rita", "low", "low", "low?:1", []string{"low-lead > done"}},
		{"rita", "low", "medium", "platform:1", []string{"low-lead > 403", "anna > done"}},
		{"rita", "low", "high", "low:1 platform:1", []string{"anna > low:1", "bob > 403", "low-member > 403", "low-lead > done"}},
		{"alice", "none", "high", "none:1 platform:1", []string{"none-lead > platform:1", "none-lead2 > 403", "bob > done"}},
		{"alice", "high", "high", "high:1", []string{"bob > 403", "high-lead > done"}},
		{"rita", "low", "high", "low:1 platform:1", []string{"both > done"}},

		// Nobody's, and several teams'.
		{"rita", "nobody", "high", "platform:1", []string{"high-lead > 404", "anna > done"}},
		{"rita", "high nobody", "low", "platform:1", []string{"high-lead > 404", "anna > done"}},
		{"rita", "high low", "low", "high?:1 low?:1", []string{"high-lead > 404", "anna > done"}},
		{"rita", "high low", "high", "high:1 low:1 platform:1",
			[]string{"high-member > 404", "high-lead > low:1 platform:1", "anna > low:1", "medium-lead > 404", "low-lead > done"}},
	},
	"{low: 0, medium: 2, high: 3}": {
		{"low-member", "low", "low", "done", nil},
		{"rita", "nobody", "low", "done", nil},
		{"none-member", "none", "low", "platform:1", []string{"none-lead > 403", "anna > done"}},
		{"medium-member", "medium", "medium", "medium?:2", []string{"medium-lead > medium?:1", "medium-lead > medium?:1", "medium-lead2 > done"}},
		{"low-member", "low", "medium", "low?:1 platform:1", []string{"low-lead > platform:1", "low-lead2 > 403", "anna > done"}},
		{"low-member", "low", "medium", "low?:1 platform:1", []string{"anna > low?:1", "bob > done"}},
		{"rita", "low", "high", "low:1 low?:1 platform:1", []string{"anna > low:1 low?:1", "bob > low:1", "alice > 403", "low-lead > done"}},
		{"rita", "low", "high", "low:1 low?:1 platform:1", []string{"both > low?:2", "low-lead > low?:1", "low-lead2 > done"}},
	},
}

func opOfRisk(risk, topic string) object {
	return map[string]object{"low": describe(topic, "ours"), "medium": set(topic, "segment.ms", "1d"), "high": remove(topic)}[risk]
}

func TestWhoMustApproveWhoseChange(t *testing.T) {
	for approvals, cases := range teamCases {
		t.Run(approvals, func(t *testing.T) {
			s, kafka, _ := onSimulated(t, apitest.Options{
				Cluster: "approvals: " + approvals,
				Config:  teamsConfig("", "none none", "low low", "medium medium", "high high"),
			})
			for i, c := range cases {
				t.Logf("%+v", c)
				var operations []object
				for owner := range strings.FieldsSeq(c.whose) {
					topic := fmt.Sprint(owner, ".", i)
					kafka.Create(topic, 1, 1, nil)
					operations = append(operations, opOfRisk(c.risk, topic))
				}
				asked := s.As(c.asks).Request(operations...).Change(202)
				apitest.Equal(t, "the risk", asked.Risk, c.risk)
				requireAwaited(t, s, asked, c.awaits)
				for _, step := range c.approvals {
					approver, want, _ := strings.Cut(step, " > ")
					approveAsInCase(t, s, s.As(approver), asked, want)
				}
			}
		})
	}
}

// approveAsInCase also holds the inbox and "allowed" to what the approval then does.
func approveAsInCase(t *testing.T, s *apitest.Service, approver apitest.Client, c wire.Change, want string) {
	t.Helper()
	before := s.Viewer.Get(apitest.Path(c)).Change(200)
	inInbox, inList, read := isListed(approver.Changes("awaiting=me"), c), isListed(approver.Changes(""), c), approver.Get(apitest.Path(c))
	allowed := read.Status == 200 && slices.Contains(read.Change(200).Allowed, "approve")
	reply := approver.ApproveOnly(c)
	if want == "403" || want == "404" {
		apitest.Equal(t, "the status", fmt.Sprint(reply.Status), want)
		requireAwaited(t, s, c, awaited(before.Awaiting))
	} else {
		requireAwaited(t, s, c, want)
	}
	advanced := len(s.Viewer.Get(apitest.Path(c)).Change(200).Approvals) > len(before.Approvals)
	apitest.Equal(t, "in the inbox, allowed", []bool{inInbox, allowed}, []bool{advanced, advanced})
	apitest.Equal(t, "in the list, readable", []bool{inList, read.Status == 200}, []bool{want != "404", want != "404"})
}

func requireAwaited(t *testing.T, s *apitest.Service, c wire.Change, want string) {
	t.Helper()
	if want == "done" {
		apitest.Equal(t, "awaited once applied", awaited(s.Viewer.Wait(c).Change(200).Awaiting), "")
		return
	}
	now := s.Viewer.Get(apitest.Path(c)).Change(200)
	apitest.Equal(t, "the state, and what is awaited", now.State+" "+awaited(now.Awaiting), "pending "+want)
}

func TestOverridesTakeAnAdminAndBreakGlassSkipsTeams(t *testing.T) {
	s, kafka, _ := onSimulated(t, apitest.Options{
		Config:  teamsConfig("", "pay high"),
		Cluster: `policies: [{code: small, require: "topic.team != 'pay' || topic.partitions < 3"}]`,
	})
	for _, name := range []string{"pay.own", "pay.outside", "pay.glass", "other"} {
		kafka.Create(name, 1, 1, nil)
	}
	s.Requester.Request(grow("other", 3)).Want(202)
	s.As("pay-member").Request(withField(create("pay.new"), "partitions", 3)).Blocked("small")
	override := func(who apitest.Client, topic string) wire.Change {
		return who.Post("/clusters/main/changes", object{"operations": []object{grow(topic, 3)}, "reason": "load", "override": []string{"small:" + topic}}).Change(202)
	}

	own := override(s.As("pay-member"), "pay.own")
	requireAwaited(t, s, own, "platform:1")
	approveAsInCase(t, s, s.As("pay-lead"), own, "403")
	approveAsInCase(t, s, s.Approver, own, "403")
	approveAsInCase(t, s, s.Admin, own, "done")

	outside := override(s.Requester, "pay.outside")
	approveAsInCase(t, s, s.As("both"), outside, "platform:1") // no admin, so only the team's word
	approveAsInCase(t, s, s.Approver, outside, "403")
	approveAsInCase(t, s, s.Admin, outside, "done")

	glass := object{"operations": []object{remove("pay.glass")}, "reason": "outage", "break_glass": true}
	s.As("pay-lead").Post("/clusters/main/changes", glass).Problem(403, "forbidden")
	requireAwaited(t, s, s.As("glass").Post("/clusters/main/changes", glass).Change(202), "done")
}

func TestATeamWithoutApproversLeavesItToThePlatform(t *testing.T) {
	s, kafka, _ := onSimulated(t, apitest.Options{Config: `teams: [{name: pay, self_approve: high, topics: ["pay.*"]}]`})
	kafka.Create("pay.a", 1, 1, nil)
	asked := s.Requester.Request(remove("pay.a")).Change(202)
	requireAwaited(t, s, asked, "platform:1")
	approveAsInCase(t, s, s.Approver, asked, "done")
}

func TestWhatAChangeNeedsIsFixedWhenItIsFiled(t *testing.T) {
	s, kafka, _ := onSimulated(t, apitest.Options{Config: teamsConfig("", "pay none", "shop high")})
	for _, name := range []string{"pay.a", "pay.b", "shop.a", "shop.b"} {
		kafka.Create(name, 1, 1, nil)
	}
	fromFile := func(s *apitest.Service, who, topic string) wire.Change {
		return s.As(who).Post("/clusters/main/changes", object{"operations": []object{describe(topic, "x")}, "source": "repo"}).Change(202)
	}
	strict := s.As("pay-member").Request(describe("pay.a", "x")).Change(202)
	lax := s.As("shop-member").Request(describe("shop.a", "x")).Change(202)
	strictFile, laxFile := fromFile(s, "pay-member", "pay.b"), fromFile(s, "shop-member", "shop.b")

	s.Stop()
	s.Options.Config = teamsConfig("", "pay high", "shop none")
	s = s.Replica()
	approveAsInCase(t, s, s.As("pay-lead"), strict, "403")
	approveAsInCase(t, s, s.As("shop-lead"), lax, "done")
	apitest.Equal(t, "a repeat of a change that is held to more", *fromFile(s, "pay-member", "pay.b").ID, *strictFile.ID)
	requireAwaited(t, s, fromFile(s, "shop-member", "shop.b"), "platform:1")
	apitest.Equal(t, "the change that was held to less", s.Viewer.Get(apitest.Path(laxFile)).Change(200).State, "superseded")
}

func TestAnAdminCannotMintTheirWayPastATeam(t *testing.T) {
	s, kafka, _ := onSimulated(t, apitest.Options{Config: teamsConfig("", "pay low") + "    - {to: [pay-lead], role: admin}"})
	kafka.Create("pay.a", 1, 1, nil)
	dryDelete := func(minter apitest.Client, request object) string {
		return awaited(bearing(t, s, mintToken(minter, request).Token).Delete(topics + "/pay.a?dry_run").Change(200).Awaiting)
	}
	apitest.Equal(t, "as the team's pipeline", dryDelete(s.Admin, object{"subject": "service:pay-ci"}), "pay:1 platform:1")
	apitest.Equal(t, "with a member's own token", dryDelete(s.As("pay-member"), object{}), "platform:1")
	apitest.Equal(t, "with any token of the team's own admin", dryDelete(s.As("pay-lead"), object{"subject": "service:deploy", "grants": []object{{"role": "requester"}}}), "platform:1")
}

func TestATeamsApproverCanStopWhatTheyCannotApprove(t *testing.T) {
	s, kafka, _ := onSimulated(t, apitest.Options{Config: teamsConfig("", "pay none")})
	kafka.Create("pay.a", 1, 1, nil)
	for _, decision := range []string{"/reject", "/cancel"} {
		asked := s.Requester.Request(describe("pay.a", "x")).Change(202)
		s.As("pay-member").Post(apitest.Path(asked)+decision, nil).Want(403)
		apitest.Equal(t, "allowed", s.As("pay-lead").Get(apitest.Path(asked)).Change(200).Allowed, []string{"reject", "cancel"})
		apitest.Equal(t, "awaited", awaited(s.As("pay-lead").Post(apitest.Path(asked)+decision, nil).Change(200).Awaiting), "")
	}
}

func TestWhatIsAwaitedShowsInTextAndSlack(t *testing.T) {
	slack := newReceiver(t, 200)
	s, kafka, _ := onSimulated(t, apitest.Options{
		Config: teamsConfig("", "pay low") + "webhooks:" + slack.entry("name: slack, format: slack, types: [change.requested, change.approved]"),
	})
	kafka.Create("pay.a", 1, 1, nil)
	asked := s.Requester.Request(remove("pay.a")).Change(202)
	apitest.Contains(t, s.Viewer.Get(apitest.Path(asked)+"?format=text").Body, "0 of 2", "1 from team pay, and 1 from the platform")
	s.Approver.ApproveOnly(asked).Want(202)
	apitest.Contains(t, s.Viewer.Get("/changes?format=text").Body, "1/2 pay")
	s.Admin.ApproveOnly(asked).Problem(403, "forbidden", "awaits 1 from team pay")

	testenv.Eventually(t, "Slack to be up to date", func() bool { return hookState(s, "slack").Backlog == 0 })
	slack.mu.Lock()
	defer slack.mu.Unlock()
	apitest.Contains(t, string(slack.bodies[0]), "Awaiting: 1 from team pay, and 1 from the platform", "Approvals needed: 2")
	apitest.Contains(t, string(slack.bodies[1]), `Awaiting: 1 from team pay"`)
}

// A topic that is recorded as a Connect cluster's storage can take the place of the real one.
func TestATeamAloneCannotRecordConnectsStorage(t *testing.T) {
	s, kafka, _ := onSimulated(t, apitest.Options{Cluster: "approvals: {low: 0}", Config: teamsConfig("", "pay high") + `
    - {to: [pay-lead], role: admin, topics: ["sandbox.*"]}
    - {to: [pay-lead2], role: requester, topics: ["pay.*"]}`})
	minted := bearing(t, s, mintToken(s.As("pay-lead"), object{"subject": "service:x", "grants": []object{{"role": "requester"}}}).Token)
	compacted := configs{"cleanup.policy": "compact"}
	kafka.Create("pay.old", 1, 3, compacted)
	for op, topic := range map[string]string{"create": "pay.new", "update": "pay.old"} {
		operation := object{"op": op, "topic": topic, "kind": "connect-offsets", "connect_group": "workers", "replication_factor": 3, "configs": compacted}
		for _, asks := range []apitest.Client{s.As("pay-member"), s.As("pay-lead2"), minted} {
			requireAwaited(t, s, asks.Request(operation).Change(202), "platform:1")
		}
	}
}

func TestAnApproverWhoIsRequiredSeesTheWholeChange(t *testing.T) {
	s, kafka, _ := onSimulated(t, apitest.Options{Config: teamsConfig("", "pay low")})
	kafka.Create("pay.a", 1, 1, nil)
	kafka.Create("other", 1, 1, nil)
	asked, apart := s.Requester.Request(remove("pay.a"), remove("other")).Change(202), s.Requester.Request(remove("other")).Change(202)
	lead := s.As("pay-lead")
	seen := lead.Get(apitest.Path(asked)).Change(200)
	apitest.Equal(t, "its steps and operations", []int{len(seen.Steps), len(seen.Operations)}, []int{2, 2})
	apitest.Equal(t, "its events", lead.EventTypes(asked), []string{"change.requested"})
	apitest.Equal(t, "for a member, and of another change", len(s.As("pay-member").EventTypes(asked))+len(lead.EventTypes(apart)), 0)
}
