package access

import (
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

// aclHistory reads what replicas record of the ACLs that other tools change.
type aclHistory struct {
	rig
	replicas []*apitest.Service
	marker   string // a principal whose entries show how far the replicas have looked
	marks    int
}

func watchHistory(r rig, s *apitest.Service) *aclHistory {
	h := &aclHistory{rig: r, replicas: []*apitest.Service{s}}
	_, h.marker = r.newUser()
	// An entry that is made before the first look gets no event, so this makes them until one does.
	testenv.Eventually(r.t, "the first look", func() bool {
		h.mark()
		h.refresh()
		return len(h.outside(h.marker)) > 0
	})
	return h
}

func (h *aclHistory) mark() (topic string) {
	h.marks++
	topic = h.Prefix + "mark" + strconv.Itoa(h.marks)
	h.CreateACLs(apitest.Allow(h.marker, acl.Describe, acl.Topic, topic))
	return topic
}

func (h *aclHistory) refresh() {
	for _, s := range h.replicas {
		s.Admin.Topics("fresh&limit=1")
	}
}

// look returns once a read that began after the call has been recorded.
func (h *aclHistory) look() {
	h.t.Helper()
	topic := h.mark()
	testenv.Eventually(h.t, "the marker's event", func() bool {
		h.refresh()
		return len(h.replicas[0].Admin.History("type=acl.created&topic="+topic)) > 0
	})
}

func (h *aclHistory) outside(principal string) []wire.Event {
	events := h.replicas[0].Admin.History("after=0&type=acl.*&origin=outside")
	return slices.DeleteFunc(events, func(e wire.Event) bool { return e.Resource.Name != principal })
}

func (h *aclHistory) want(principal string, summaries ...string) []wire.Event {
	h.t.Helper()
	h.look()
	h.look()
	events := h.outside(principal)
	if got := wire.Each(events, func(e wire.Event) string { return e.Summary }); !slices.Equal(got, summaries) {
		h.t.Fatalf("the history has %q, want %q", got, summaries)
	}
	return events
}

func TestOutsideACLsAreRecordedOnceAcrossReplicasAndARestart(t *testing.T) {
	r := onShared(t)
	_, principal := r.newUser()
	topic, prefix := r.Prefix+"orders", r.Prefix+"pay*"
	old := apitest.Allow(principal, acl.Read, acl.Group, r.Prefix+"billing")
	r.CreateACLs(old)
	s := r.serve(apitest.Options{})
	h := watchHistory(r, s)
	h.replicas = append(h.replicas, s.Replica())

	began := time.Now()
	r.CreateACLs(apitest.Allow(principal, acl.Read, acl.Topic, topic))
	over := time.Now()
	want := []string{"created: allow " + principal + " read on topic " + topic}
	e := h.want(principal, want...)[0]
	apitest.Equal(t, "its topic and type of resource", []string{*e.Topic, e.Resource.Type}, []string{topic, "acl"})
	apitest.Equal(t, "its diff", e.Diff, []wire.Diff{{Field: "acl", After: new("allow " + principal + " read on topic " + topic)}})
	apitest.Equal(t, "it has a true window, and no actor", e.Window.From.Before(over) && e.Window.To.After(began) && e.Actor == nil, true)

	for _, replica := range h.replicas {
		replica.Stop()
	}
	r.DeleteACLs(old)
	r.CreateACLs(apitest.Deny(principal, acl.Write, acl.Topic, prefix), apitest.Deny(principal, acl.Delete, acl.Topic, prefix))
	h.replicas = []*apitest.Service{s.Replica(), s.Replica()}
	want = append(want, "created: deny "+principal+" delete, write on topic "+prefix, "deleted: "+old.String())
	apitest.Equal(t, "the prefix's topic", *h.want(principal, want...)[1].Topic, prefix)
}

func TestOwnStepsAreNotOutsideChanges(t *testing.T) {
	r := onShared(t)
	_, principal := r.newUser()
	topic := r.Prefix + "orders"
	r.Create(topic, 1, 1, nil)
	proxy := apitest.NewProxy(t, r.broker.Brokers)
	s := apitest.Start(t, apitest.Options{Brokers: proxy.Brokers, Cluster: declared})
	h := watchHistory(r, s)
	asProducer := func(op string) object {
		return object{"op": op, "principal": principal, "as": "producer", "topic": topic}
	}

	// The observer looks between each write and its outcome.
	for _, step := range []struct {
		op    string
		write kmsg.Key
	}{{"grant", kmsg.CreateACLs}, {"revoke", kmsg.DeleteACLs}} {
		trap := proxy.HoldReply(step.write)
		c := s.Approver.ApproveOnly(s.Requester.Request(asProducer(step.op)).Change(202)).Change(202)
		trap.Wait()
		h.look()
		trap.Release()
		apitest.Equal(t, "state", s.Approver.Wait(c).Change(200).State, "applied")
		h.want(principal)
	}

	// The history shows this principal with an escape, and a change names it as it is.
	pasted := apitest.Allow(principal+"\u00a0", acl.Read, acl.Topic, topic)
	r.CreateACLs(pasted)
	h.look()
	trap := proxy.HoldReply(kmsg.DeleteACLs)
	c := s.SecondAdmin.ApproveOnly(s.Admin.Request(onEntry("delete_acl", pasted)).Change(202)).Change(202)
	trap.Wait()
	h.look()
	trap.Release()
	s.SecondAdmin.Wait(c).Change(200)
	h.want(acl.Legible(pasted.Principal), "created: "+pasted.Legible().String())

	// An entry that somebody deletes and makes again is theirs.
	s.Apply(asProducer("grant"))
	entries := r.ACLs(principal)
	r.DeleteACLs(entries[0])
	h.want(principal, "deleted: "+entries[0].String())
	r.CreateACLs(entries[0])
	h.want(principal, "deleted: "+entries[0].String(), "created: "+entries[0].String())
	s.Apply(asProducer("revoke"))
	apitest.Equal(t, "entries after the revoke", r.ACLs(principal), entries[:1])
}
