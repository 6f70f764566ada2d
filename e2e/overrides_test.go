package e2e

import (
	"testing"

	"github.com/topicgate/topicgate/internal/app/demo"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
)

func TestAnOverrideLiftsOneBlockForAnotherAdminToApprove(t *testing.T) {
	s, kafka, _ := onStory(t, apitest.Options{Cluster: "approvals: {low: 0, medium: 0}"})
	path, override := topics+"/"+demo.ConnectStatus, "override=special-topic-deleted:"+demo.ConnectStatus

	s.Admin.Delete(path).Blocked("special-topic-deleted", override)
	s.Admin.Delete(path+"?"+override).Problem(400, "bad-request", "reason")
	s.Admin.Delete(path+"?reason=retired&override=all").Problem(400, "bad-request", "code:topic")
	s.Admin.Delete(path + "?reason=retired&override=special-topic-deleted:_schemas").Blocked("special-topic-deleted")

	change := s.Admin.Delete(path + "?reason=retired&" + override).Change(202)
	s.Admin.Approve(change).Problem(403, "own-change")
	s.Approver.Approve(change).Problem(403, "forbidden", "admin")
	apitest.Equal(t, "awaiting an approver who is no admin", changeIDs(s.Approver.Changes("awaiting=me")), nil)
	s.SecondAdmin.Approve(change).Want(200)
	apitest.Equal(t, "exists", kafka.Exists(demo.ConnectStatus), false)
	apitest.Equal(t, "the override in the history", s.Viewer.History("type=topic.deleted")[0].Override, []string{"special-topic-deleted:" + demo.ConnectStatus})

	// Creating is low risk, which needs no approval here.
	const name = "connect-offsets"
	creation := s.Admin.Post(topics+"?reason=test&override=policy-loses-data:"+name, object{"name": name, "replication_factor": 3}).Change(202)
	apitest.Equal(t, "the overridden creation", []any{creation.State, creation.Risk, creation.ApprovalsRequired}, []any{"pending", "high", 1})
}

func TestAnOverrideDoesNotCoverABlockThatComesLater(t *testing.T) {
	s, kafka, _ := onStory(t, apitest.Options{})
	kafka.Create("anything", 1, 3, configs{"cleanup.policy": "compact"})
	change := s.Admin.Post(apitest.Main+"/changes", object{
		"operations": []object{remove(demo.ConnectStatus), remove("anything")}, "reason": "retired",
		"override": []string{"special-topic-deleted:" + demo.ConnectStatus, "special-topic-deleted:anything"},
	}).Change(202)
	apitest.Equal(t, "the overrides that lift something", change.Override, []string{"special-topic-deleted:" + demo.ConnectStatus})

	kafka.Write(sourceOffset("anything"))
	s.SecondAdmin.Approve(change).Problem(409, "change-stale", "special-topic-deleted")
	apitest.Equal(t, "exists", kafka.Exists(demo.ConnectStatus), true)
}
