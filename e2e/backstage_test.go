package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/entity"
	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/testenv/issuer"
	"github.com/topicgate/topicgate/internal/wire"
)

const entitiesPath = "/backstage/entities?cluster=main"

func entityTitles(entities []wire.Entity) []string {
	return wire.Each(entities, func(e wire.Entity) string { return e.Metadata.Title })
}

func TestFromATemplateToTheCatalogAndTheKafkaTab(t *testing.T) {
	i := issuer.Start(t)
	s, kafka, _ := onReal(t, apitest.Options{Config: withProvider(i, `
    - {to: ["service:backstage-catalog"], role: viewer}
    - {to: ["group:payments"], role: requester}`)})
	topic, group := kafka.Prefix+"Orders", kafka.Prefix+"billing"
	i.SignIn("user:default/carol", "group:default/payments")
	template := bearing(t, s, i.Plugin("scaffolder", issuer.Claims{"obo": i.Limited("user:default/carol", nil)}))
	asked := template.Post(topics, object{
		"name": topic, "partitions": 1, "owner": "payments", "description": "All orders", "labels": object{"tier": "gold", "note": "free text"},
	}).Change(202)
	apitest.Equal(t, "the link, without which the action leads to Backstage's own page", asked.Link, nil)
	bearing(t, s, i.SignIn("user:development/guest", "group:default/approvers")).ApproveOnly(asked).Problem(403, "forbidden", "own credential")
	dan := bearing(t, s, i.SignIn("user:default/dan", "group:default/approvers"))
	dan.Approve(asked).Change(200)
	event := dan.History("type=topic.created&topic=" + topic)[0]
	apitest.Equal(t, "names", append(event.ApprovedBy, event.RequestedBy, *event.Via), []string{"dan", "carol", "service:backstage-scaffolder"})

	tab := "/backstage/kafka/consumers/main/" + group + "/offsets"
	apitest.Contains(t, dan.Get(tab).Want(200).Body, `"offsets":[]`)
	kafka.Produce(topic, 0, 3)
	var start kadm.Offsets
	start.AddOffset(topic, 0, 0, -1)
	testenv.Eventually(t, "a commit", func() bool { return kafka.Admin.CommitAllOffsets(t.Context(), group, start) == nil })
	apitest.Equal(t, "the tab", dan.With("Content-Type", "application/json").Get(tab).Want(200).Body,
		`{"consumerId":"`+group+`","offsets":[{"topic":"`+topic+`","partitionId":0,"groupOffset":"0","topicOffset":"3"}]}`+"\n")

	all := apitest.All[wire.Entity](bearing(t, s, i.Plugin("catalog", nil)), entitiesPath+"&fresh=true&limit=1000")
	apitest.Equal(t, "entity", slices.DeleteFunc(all, func(e wire.Entity) bool { return e.Metadata.Title != topic }), []wire.Entity{{
		APIVersion: "backstage.io/v1alpha1", Kind: "Resource", Spec: wire.EntitySpec{Type: "kafka-topic", Owner: "group:default/payments"},
		Metadata: wire.EntityMetadata{
			Name: entity.Name(topic), Namespace: "kafka-main", Title: topic, Description: "All orders", Labels: map[string]string{"tier": "gold"},
			Annotations: map[string]string{
				"topicgate.io/cluster": "main", "topicgate.io/topic": topic, "topicgate.io/kind": "application", "topicgate.io/owner": "payments",
				"kafka.apache.org/consumer-groups": "main/" + group,
			},
		},
	}})
	_, _ = kafka.Admin.DeleteGroups(t.Context(), group)
}

func TestPagesOfEntitiesSkipNoTopic(t *testing.T) {
	s, kafka, _ := onSimulated(t, apitest.Options{Config: withProvider(issuer.Start(t), "")})
	applications := names(s.Viewer.Topics("special=false").Items)
	apitest.Equal(t, "with special", entityTitles(apitest.All[wire.Entity](s.Viewer, entitiesPath+"&special=true&limit=4")), names(s.Viewer.Topics("").Items))
	apitest.Equal(t, "in a scope", entityTitles(apitest.All[wire.Entity](s.Scoped, entitiesPath)), names(s.Scoped.Topics("special=false").Items))

	first := apitest.Decode[wire.List[wire.Entity]](s.Viewer.Get(entitiesPath+"&limit=2"), 200)
	apitest.Equal(t, "total", first.Total, len(applications))
	apitest.Equal(t, "default owner", first.Items[0].Spec.Owner, "group:default/platform")
	apitest.Equal(t, "an entity without labels leaves them out", first.Items[0].Metadata.Labels == nil, true)
	kafka.Delete(applications[0])
	kafka.Delete(applications[1])
	rest := apitest.Decode[wire.List[wire.Entity]](s.Viewer.Get(entitiesPath+"&fresh=true&cursor="+*first.NextCursor), 200)
	apitest.Equal(t, "after the first page has gone", entityTitles(rest.Items), applications[2:])

	s.Viewer.Get(entitiesPath+"&special=true&cursor="+*first.NextCursor).Problem(400, "bad-request", "cursor")
	s.Viewer.Get("/backstage/entities").Problem(400, "bad-request", "cluster is missing")
	s.Viewer.Get(strings.Replace(entitiesPath, "main", "mian", 1)).Problem(404, "cluster-not-found", "main")
	apitest.Contains(t, s.Viewer.Get(entitiesPath+"&format=text").Want(200).Body, "resource:kafka-main/orders.created")
}

func TestEntitiesAreNotServedFromAPartialSnapshot(t *testing.T) {
	s, _, proxy := onSimulated(t, apitest.Options{})
	proxy.Rewrite(kmsg.Metadata, func(response kmsg.Response) {
		listed := response.(*kmsg.MetadataResponse).Topics
		for i := range listed {
			if *listed[i].Topic == "orders.cancelled" {
				listed[i].ErrorCode, listed[i].Partitions = kerr.UnknownServerError.Code, nil
			}
		}
	})
	s.Viewer.Get(entitiesPath+"&fresh=true").Problem(503, "kafka-unavailable", "orders.cancelled")
	s.Scoped.Get(entitiesPath).Want(200)
}

func TestEntitiesAreNotServedFromAStaleSnapshot(t *testing.T) {
	s, _, proxy := onSimulated(t, apitest.Options{})
	first := apitest.Decode[wire.List[wire.Entity]](s.Viewer.Get(entitiesPath+"&limit=2"), 200)
	proxy.Cut()
	s.Viewer.Get(topics+"?fresh=true").Problem(503, "kafka-unavailable")
	apitest.Equal(t, "topics are served stale", s.Viewer.Topics("").Stale, true)
	s.Viewer.Get(entitiesPath+"&cursor="+*first.NextCursor).Problem(503, "kafka-unavailable")
	proxy.Restore()
	testenv.Eventually(t, "entities again", func() bool { return s.Viewer.Get(entitiesPath+"&fresh=true").Status == 200 })
}
