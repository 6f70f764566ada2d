package access

import (
	"cmp"
	"errors"
	"fmt"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

func asConsumer(op, principal, topic, group string) object {
	return object{"op": op, "principal": principal, "as": "consumer", "topic": topic, "group": group}
}

func asProducer(op, principal, topic string) object {
	return object{"op": op, "principal": principal, "as": "producer", "topic": topic}
}

func onEntry(op string, entry acl.Entry) object { return object{"op": op, "acl": wire.FromACL(entry)} }

func diffInWords(step wire.Step) (rows []string) {
	for _, row := range step.Diff {
		rows = append(rows, fmt.Sprintf("%s: %s -> %s", row.Field, *cmp.Or(row.Before, new("")), *cmp.Or(row.After, new(""))))
	}
	return rows
}

func codesOf(findings []wire.Finding) (codes []string) {
	for _, finding := range findings {
		codes = append(codes, finding.Code)
	}
	return codes
}

func postUndo(s *apitest.Service, c wire.Change) wire.Change {
	return s.Approver.Approve(s.Admin.Post("/clusters/main/changes", object{"operations": c.Undo}).Change(202)).Change(200)
}

func TestATopicAndItsAccessAreOneChange(t *testing.T) {
	r := onShared(t)
	s := r.serve(apitest.Options{})
	_, billing := r.newUser()
	topic, group := r.Prefix+"orders", r.Prefix+"billing"
	grant := asConsumer("grant", billing, topic, group)

	applied := s.Apply(grant, object{"op": "create", "topic": topic})
	apitest.Equal(t, "risk and findings", []any{applied.Risk, codesOf(applied.Findings)}, []any{"medium", []string(nil)})
	step := applied.Steps[1]
	apitest.Equal(t, "summary", step.Summary, billing+": grant as consumer of "+topic+" in group "+group)
	apitest.Equal(t, "diff", diffInWords(step), []string{
		"access.group." + group + ": none -> read, describe",
		"access.topic." + topic + ": none -> read, describe",
		"acl:  -> allow " + billing + " read on group " + group,
		"acl:  -> allow " + billing + " read on topic " + topic,
	})
	apitest.Equal(t, "entries", r.ACLs(billing), []acl.Entry{
		apitest.Allow(billing, acl.Read, acl.Group, group),
		apitest.Allow(billing, acl.Read, acl.Topic, topic),
	})
	apitest.Equal(t, "the topic's history", s.Viewer.History("topic=" + topic + "&type=access.granted")[0].Summary, step.Summary)
	apitest.Equal(t, "a repeat", s.Requester.Request(grant).Change(200).State, "unchanged")

	revoked := postUndo(s, applied)
	apitest.Equal(t, "entries after the undo", r.ACLs(billing), nil)
	apitest.Equal(t, "the topic stays", r.Exists(topic), true)
	again := s.Requester.Request(asConsumer("revoke", billing, topic, group)).Change(200)
	apitest.Equal(t, "a second revoke", []any{again.State, codesOf(again.Findings)}, []any{"unchanged", []string{"nothing-to-remove"}})
	postUndo(s, revoked)
	apitest.Equal(t, "entries after the undo's undo", len(r.ACLs(billing)), 2)
}

func TestTwoGrantsThatShareAnEntrySurviveTheRevokeOfOne(t *testing.T) {
	r := onShared(t)
	s := r.serve(apitest.Options{})
	user, billing := r.newUser()
	orders, refunds, group := r.Prefix+"orders", r.Prefix+"refunds", r.Prefix+"billing"
	r.Create(refunds, 1, 1, nil)
	r.Produce(refunds, 0, 1)

	// Both are pending at once, so each plans to create the group's entry.
	first := s.Requester.Request(asConsumer("grant", billing, orders, group)).Change(202)
	second := s.Requester.Request(asConsumer("grant", billing, refunds, group)).Change(202)
	s.Approver.Approve(first).Change(200)
	s.Approver.Approve(second).Change(200)

	revokeSecond := s.Requester.Request(asConsumer("revoke", billing, refunds, group)).Change(202)
	s.Apply(asConsumer("revoke", billing, orders, group))
	apitest.Equal(t, "entries", r.ACLs(billing), []acl.Entry{
		apitest.Allow(billing, acl.Read, acl.Group, group),
		apitest.Allow(billing, acl.Read, acl.Topic, refunds),
	})
	consumer := r.clientOf(user, kgo.ConsumerGroup(group), kgo.ConsumeTopics(refunds))
	fetches := consumer.PollRecords(t.Context(), 1)
	apitest.Equal(t, "what the other consumer reads", []any{fetches.NumRecords(), fetches.Err()}, []any{1, nil})

	s.Approver.Approve(revokeSecond).Problem(409, "change-stale", "no other grant needs")
	s.Requester.Request(asConsumer("revoke", billing, refunds, group)).Blocked("group-in-use", "1 member", "override=group-in-use:group//"+group)
	consumer.Close()
	s.Apply(asConsumer("revoke", billing, refunds, group))
	apitest.Equal(t, "entries after both", r.ACLs(billing), nil)
}

func TestARevokeLeavesForeignEntriesAlone(t *testing.T) {
	r := onShared(t)
	s := r.serve(apitest.Options{})
	_, billing := r.newUser()
	topic, group := r.Prefix+"orders", r.Prefix+"billing"
	otherHost := apitest.Allow(billing, acl.Read, acl.Group, group)
	otherHost.Host = "10.0.0.7"
	same := apitest.Allow(billing, acl.Read, acl.Topic, topic)
	r.CreateACLs(same, otherHost, apitest.Allow(billing, acl.Read, acl.Group, group+"*"), apitest.Allow(billing, acl.All, acl.Group, group))
	foreign := r.ACLs(billing)

	revoked := postUndo(s, s.Apply(asConsumer("grant", billing, topic, group)))
	apitest.Equal(t, "entries", r.ACLs(billing), foreign)
	apitest.Equal(t, "warnings", codesOf(revoked.Findings), []string{"access-remains", "access-remains"})

	s.Requester.Request(onEntry("delete_acl", same)).Problem(403, "forbidden", "admin role")
	deleted := s.Approver.Approve(s.Admin.Request(onEntry("delete_acl", same)).Change(202)).Change(200)
	apitest.Equal(t, "after delete_acl", []any{deleted.Risk, r.ACLs(billing)}, []any{"high", foreign[:3]})
	postUndo(s, deleted)
	apitest.Equal(t, "after its undo", r.ACLs(billing), foreign)
}

func TestAnEntryThatSomeoneElseMakesMeanwhileNeverBecomesTheGrants(t *testing.T) {
	r := onShared(t)
	s := r.serve(apitest.Options{})
	_, shop := r.newUser()
	topic := r.Prefix + "orders"
	pending := s.Requester.Request(asProducer("grant", shop, topic)).Change(202)
	r.CreateACLs(apitest.Allow(shop, acl.Write, acl.Topic, topic))
	s.Approver.Approve(pending).Problem(409, "change-stale", "made by someone else")
}

func TestAskingAgainMendsAGrantAndItsUndoTakesOnlyThat(t *testing.T) {
	r := onShared(t)
	s := r.serve(apitest.Options{})
	_, billing := r.newUser()
	topic, group := r.Prefix+"orders", r.Prefix+"billing"
	s.Apply(asConsumer("grant", billing, topic, group))
	r.DeleteACLs(apitest.Allow(billing, acl.Read, acl.Topic, topic))
	mended := s.Apply(asConsumer("grant", billing, topic, group))
	apitest.Equal(t, "entries", len(r.ACLs(billing)), 2)
	postUndo(s, mended)
	apitest.Equal(t, "after the undo", r.ACLs(billing), []acl.Entry{apitest.Allow(billing, acl.Read, acl.Group, group)})
}

func TestAClientThatMovesToAnotherGrantIsNeverWithoutItsEntry(t *testing.T) {
	r := onShared(t)
	s := r.serve(apitest.Options{})
	_, billing := r.newUser()
	topic, old, next := r.Prefix+"orders", r.Prefix+"billing", r.Prefix+"billing-2"
	s.Apply(asConsumer("grant", billing, topic, old))
	moved := s.Apply(asConsumer("revoke", billing, topic, old), asConsumer("grant", billing, topic, next))
	apitest.Equal(t, "order", []string{moved.Steps[0].Action, moved.Steps[1].Action}, []string{"grant", "revoke"})
	apitest.Equal(t, "what the revoke removes", diffInWords(moved.Steps[1])[2:], []string{"acl: allow " + billing + " read on group " + old + " -> "})
	apitest.Equal(t, "entries", r.ACLs(billing), []acl.Entry{
		apitest.Allow(billing, acl.Read, acl.Group, next),
		apitest.Allow(billing, acl.Read, acl.Topic, topic),
	})
}

func TestAHostIsWrittenAsKafkaComparesIt(t *testing.T) {
	r := onShared(t)
	s := r.serve(apitest.Options{})
	user, shop := r.newUser()
	here, elsewhere := r.Prefix+"here", r.Prefix+"elsewhere"
	from := func(host, topic string) object {
		r.Create(topic, 1, 1, nil)
		grant := asProducer("grant", shop, topic)
		grant["host"] = host
		return grant
	}
	s.Apply(from("::ffff:127.0.0.1", here), from("2001:DB8::07", elsewhere))
	apitest.Equal(t, "the IPv6 host", r.ACLs(shop)[0].Host, "2001:db8:0:0:0:0:0:7")
	producer := r.clientOf(user)
	apitest.Equal(t, "from its host", producer.ProduceSync(t.Context(), &kgo.Record{Topic: here}).FirstErr(), nil)
	denied := producer.ProduceSync(t.Context(), &kgo.Record{Topic: elsewhere}).FirstErr()
	apitest.Equal(t, "from another", errors.Is(denied, kerr.TopicAuthorizationFailed), true)
}
