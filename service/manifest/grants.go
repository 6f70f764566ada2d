package manifest

import (
	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/text/yamldoc"
)

var grantLayout = layout{strict: true, configs: "a topic's configs", holders: []holder{
	{"in a grant", []string{
		"op", "principal", "host", "as", "topic", "group", "transactional_id",
		"application", "reads", "writes", "connect_cluster", "exactly_once",
	}},
	ownLayout.holders[0],
}}

// hasGrants reports whether a document's "access" is meant as grants. A mapping with no principal is
// another tool's setting, or holds anchors, as any key beside topics may.
func hasGrants(document value) bool {
	access := document.get("access")
	return access.present() && (access.kind() != yamldoc.Mapping || access.get("principal").present())
}

// grants reads the "access" of Topicgate's own format. The planner judges what each grant says.
func (r *reader) grants(document value) {
	access := document.get("access")
	switch {
	case !access.present() || !hasGrants(document) && holdsAnchors(access):
		return
	case access.kind() == yamldoc.Null:
		r.fault(problem.Invalid, access, "access is empty; list some grants, or leave it out")
	case access.kind() == yamldoc.Mapping:
		r.fault(problem.Invalid, access, `access must be a list; start each grant with "- principal:"`)
	default:
		r.is(yamldoc.List, access)
	}
	for item := range access.items() {
		if item.kind() == yamldoc.Mapping {
			r.grant(item)
		} else if !r.unrendered(item) {
			r.fault(problem.Invalid, item, "a grant must be a mapping, such as {principal: User:billing, as: producer, topic: orders}")
		}
	}
}

func (r *reader) grant(v value) {
	a := r.beginAccess(v)
	for _, field := range []value{v.get("topics"), v.get("topic"), v.get("group")} {
		// The usual hints would have these moved to the top, or their indentation checked.
		if field.kind() == yamldoc.List || field.present() && field.key == "topics" {
			r.fault(problem.Invalid, field, "a grant takes one topic and one group; write a grant for each, or a prefix such as orders.*")
			return
		}
	}
	r.check(grantLayout, 0, v, "")
	if op := a.word("/op", v.get("op")); op != "" && op != string(change.OpGrant) {
		r.fault(problem.Invalid, v.get("op"), "a manifest only grants; post %s to the cluster's /changes", problem.Quote(op))
	}
	a.end(change.GrantOperation(change.OpGrant, acl.Grant{
		Principal:       a.word("/principal", v.get("principal")),
		Host:            a.word("/host", v.get("host")),
		As:              acl.Purpose(a.word("/as", v.get("as"))),
		Topic:           a.word("/topic", v.get("topic")),
		TransactionalID: a.word("/transactional_id", v.get("transactional_id")),
		Group:           a.word("/group", v.get("group")),
		Application:     a.word("/application", v.get("application")),
		Reads:           a.words("/reads", v.get("reads")),
		Writes:          a.words("/writes", v.get("writes")),
		ConnectCluster:  a.word("/connect_cluster", v.get("connect_cluster")),
		ExactlyOnce:     a.flag("/exactly_once", v.get("exactly_once")),
	}))
}
