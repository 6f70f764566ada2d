package access

import (
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
)

func TestAnotherToolsOddTextStopsNeitherTheHistoryNorAList(t *testing.T) {
	r := onShared(t)
	configs, gone, orders := r.Prefix+"configs", r.Prefix+"gone", r.Prefix+"orders"
	r.Create(configs, 1, 1, apitest.Configs{"cleanup.policy": "compact"})
	r.Create(orders, 1, 1, nil)
	s := r.serve(apitest.Options{Cluster: "kinds: {" + configs + ": connect-configs}"})
	h := watchHistory(r, s)

	fromOddHost := apitest.Allow(acl.Everyone, acl.Write, acl.Topic, configs)
	fromOddHost.Host = "h\x00st"
	fromNoHost := apitest.Allow("User:a", acl.Read, acl.Topic, gone+"-too")
	fromNoHost.Host = ""
	entries := []acl.Entry{fromOddHost, fromNoHost}
	for _, principal := range []string{"User:a\x00b", "User:" + strings.Repeat("long", 5000)} {
		for _, topic := range []string{configs, gone, orders} {
			entries = append(entries, apitest.Allow(principal, acl.Read, acl.Topic, topic))
		}
	}
	r.CreateACLs(entries...)
	defer r.DeleteACLs(entries...)
	h.look()

	apitest.Contains(t, s.Viewer.Get("/history?type=finding.opened&topic="+configs).Body, `User:a\\x00b`, `from h\\x00st`)
	for _, topic := range []string{configs, gone, gone + "-too"} {
		for _, finding := range s.Viewer.Findings(auditCodes + "&topic=" + topic) {
			apitest.Equal(t, "operations in the fix of "+finding.Code, len(finding.Fix), 0)
		}
	}
	apitest.Equal(t, "entries, one a page", len(listedEntries(s.Viewer, "limit=1&topic="+orders)), 2)
	for _, reply := range []apitest.Reply{
		s.Viewer.Get(apitest.Main + "/findings?topic=" + gone),
		s.Viewer.Get(apitest.Main + "/acls?format=text&topic=" + orders),
		s.Viewer.Get(apitest.Topics + "/" + orders + "/access?format=text"),
		s.Viewer.Get(apitest.Topics + "/" + orders + "/usage?format=text"),
		s.Requester.Delete(apitest.Topics + "/" + orders + "?dry_run"),
	} {
		apitest.Contains(t, reply.Want(200).Body, "(20005 bytes, sha256:")
	}
	apitest.Lacks(t, s.Log(), "cannot record")
}
