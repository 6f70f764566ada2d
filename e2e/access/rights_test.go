package access

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

// withTeams has the teams pay, payroll and shop. Each has NAME-member and NAME-lead, and may approve all of its own.
func withTeams(prefix string) apitest.Options {
	var teams, tokens string
	for _, name := range []string{"pay", "payroll", "shop"} {
		teams += fmt.Sprintf(`  - {name: %[1]s, members: [%[1]s-member], approvers: [%[1]s-lead], self_approve: high,
     topics: ["%[2]s%[1]s.*"], consumer_groups: ["%[2]s%[1]s-*"], principals: ["User:%[2]s%[1]s-*"]}
`, name, prefix)
		for _, subject := range []string{name + "-member", name + "-lead"} {
			tokens += fmt.Sprintf("    - {subject: %s, token: %s}\n", subject, apitest.Token(subject))
		}
	}
	return apitest.Options{Config: "teams:\n" + teams + "auth:\n  tokens:\n" + tokens, Scope: prefix + "lab.??*"}
}

// terms writes a change's risk and whose approvals it awaits. A '?' says that the platform may stand in.
func terms(c wire.Change) string {
	return c.Risk + " " + strings.Join(wire.Each(c.Awaiting, func(a wire.Awaited) string {
		switch {
		case a.Team == nil:
			return "platform"
		case a.OrPlatform:
			return *a.Team + "?"
		}
		return *a.Team
	}), " ")
}

func TestWhoAsksForAccessAndWhoApprovesIt(t *testing.T) {
	r := onShared(t)
	s := r.serve(withTeams(r.Prefix))
	p := r.Prefix
	pay, shop, nobodys := "User:"+p+"pay-api", "User:"+p+"shop-api", "User:"+p+"batch"
	produce := func(principal, topic string) object { return asProducer("grant", principal, p+topic) }
	consume := func(principal, topic, group string) object { return asConsumer("grant", principal, p+topic, p+group) }
	transact := func(id string) object {
		grant := produce(pay, "pay.in")
		grant["transactional_id"] = p + id
		return grant
	}
	const refused = ""
	for _, c := range []struct {
		who       string
		operation object
		want      string
	}{
		{"pay-member", consume(pay, "pay.in", "pay-api"), "medium pay?"},
		{"pay-member", consume(pay, "pay.*", "pay-*"), "medium pay?"},
		{"pay-member", transact("pay-tx-*"), "medium pay?"},
		{apitest.Requester, produce(pay, "pay.in"), "medium pay?"},
		{"pay-member", transact("shop-tx"), "high shop pay?"},
		{"pay-member", transact("tx"), "high platform"},
		{"shop-member", produce(shop, "pay.in"), "high pay"},
		{"shop-member", consume(shop, "pay.in", "shop-api"), "high pay shop?"},
		{"pay-member", produce(shop, "pay.in"), "high pay"},
		{"pay-member", produce(nobodys, "pay.in"), "high pay"},
		{"pay-member", consume(pay, "pay.in", "shop-api"), "high shop pay?"},
		{"pay-member", produce(pay, "lab.in"), "high platform"},
		{"pay-member", produce(pay, "pay*"), "high payroll platform"},
		{apitest.Requester, produce(nobodys, "pay*"), "high pay payroll platform"},
		{apitest.Scoped, consume(nobodys, "lab.in", "lab"), "medium platform"},
		{apitest.Scoped, produce(nobodys, "lab.in*"), "medium platform"},
		{apitest.Admin, produce(acl.Everyone, "lab.in"), "high platform"},
		{apitest.Admin, onEntry("create_acl", apitest.Allow(nobodys, acl.Read, acl.Topic, p+"lab.in")), "medium platform"},
		{apitest.Admin, onEntry("create_acl", apitest.Deny(pay, acl.Read, acl.Topic, p+"pay.in")), "high pay platform"},
		{apitest.Admin, onEntry("create_acl", apitest.Allow(pay, acl.Describe, acl.Cluster, acl.ClusterName)), "high platform"},

		{"shop-member", produce(pay, "pay.in"), refused},
		{"shop-member", produce(nobodys, "lab.in"), refused},
		{"pay-member", produce(shop, "pay*"), refused},
		{"pay-member", consume(shop, "pay.in", "shop-*"), refused},
		{"pay-member", produce(acl.Everyone, "pay.in"), refused},
		{"pay-lead", onEntry("create_acl", apitest.Allow(pay, acl.Read, acl.Topic, p+"pay.in")), refused},
		{apitest.Scoped, produce(nobodys, "lab.i*"), refused}, // it would cover lab.i, which the scope lacks
		{apitest.Scoped, consume(nobodys, "lab.in", "*"), refused},
		{apitest.Requester, produce(acl.Everyone, "lab.in"), refused},
		{apitest.Viewer, produce(nobodys, "lab.in"), refused},
	} {
		t.Run(fmt.Sprint(c.who, c.operation), func(t *testing.T) {
			reply := s.As(c.who).In(t).Post("/clusters/main/changes?dry_run", object{"operations": []object{c.operation}})
			if c.want == refused {
				reply.Problem(403, "forbidden")
				return
			}
			got, want := strings.Fields(terms(reply.Change(200))), strings.Fields(c.want)
			apitest.Equal(t, "terms", slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)))
		})
	}
}

func TestATopicsTeamDecidesWhoReadsIt(t *testing.T) {
	r := onShared(t)
	s := r.serve(withTeams(r.Prefix))
	shop, topic := "User:"+r.Prefix+"shop-api", r.Prefix+"pay.in"
	asked := s.As("shop-member").Request(asConsumer("grant", shop, topic, r.Prefix+"shop-api")).Change(202)
	for who, want := range map[string]int{"shop-member": 1, "pay-member": 1, "payroll-lead": 0, apitest.Scoped: 0} {
		apitest.Equal(t, "changes that "+who+" sees", len(s.As(who).Changes("")), want)
	}

	s.Approver.ApproveOnly(asked).Want(202)
	s.As("shop-lead").ApproveOnly(asked).Problem(403, "forbidden", "awaits 1 from team pay")
	apitest.Equal(t, "entries without pay's word", r.ACLs(shop), nil)
	s.As("pay-lead").Approve(asked).Change(200)
	apitest.Equal(t, "entries", len(r.ACLs(shop)), 2)
	for who, want := range map[string]int{"shop-member": 1, "pay-member": 1, "payroll-lead": 0} {
		apitest.Equal(t, "events that "+who+" sees", len(s.As(who).History("type=access.granted")), want)
	}

	revoke := s.As("pay-member").Request(asConsumer("revoke", shop, topic, r.Prefix+"shop-api")).Change(202)
	apitest.Equal(t, "a revoke", terms(revoke), "high pay shop")
}

func TestAPendingGrantGoesStaleOnceItsTopicIsAnotherTeams(t *testing.T) {
	r := onShared(t)
	before := r.serve(apitest.Options{})
	shop := "User:" + r.Prefix + "shop-api"
	asked := before.Requester.Request(asProducer("grant", shop, r.Prefix+"pay.in")).Change(202)
	apitest.Equal(t, "terms without teams", terms(asked), "medium platform")
	before.Stop()

	options := withTeams(r.Prefix)
	options.Database = before.Options.Database
	r.serve(options).Approver.Approve(asked).Problem(409, "change-stale", "is now high")
	apitest.Equal(t, "entries without pay's word", r.ACLs(shop), nil)
}

func TestBreakGlassOnOneTopicDoesNotReachAnotherTeamsGroup(t *testing.T) {
	r := onShared(t)
	p := r.Prefix
	options := withTeams(p)
	options.Config += fmt.Sprintf(`  grants:
    - {to: [%s], role: break-glass, topics: ["%slab.*"]}
    - {to: [%s], role: break-glass}
`, apitest.Scoped, p, apitest.Admin)
	s := r.serve(options)
	ask := func(who, group string) apitest.Reply {
		grant := asConsumer("grant", "User:"+p+"batch", p+"lab.in", p+group)
		return s.As(who).Post("/clusters/main/changes?dry_run", object{"operations": []object{grant}, "break_glass": true, "reason": "an outage"})
	}
	ask(apitest.Scoped, "lab").Change(200)
	ask(apitest.Scoped, "shop-api").Problem(403, "forbidden", p+"shop-api", "on every topic")
	ask(apitest.Admin, "shop-api").Change(200)
}
