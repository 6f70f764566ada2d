package manifest

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/text/yamldoc"
)

// Pipelines post Strimzi's KafkaUsers beside their topics. Their ACLs are read only on request,
// so that no such pipeline starts to ask for access by itself.

const (
	userKind = "KafkaUser"

	usersSkipped = "manifest-users-skipped"
	userInPart   = "manifest-user-in-part"
	userOperator = "manifest-user-operator"

	readUsers = "add kafka_users=true to the query, which takes the admin role"
	// usersTakeAdmin words the refusal of a create_acl for someone who wrote none.
	usersTakeAdmin = "a KafkaUser's rule takes the admin role on all that it could cover; " +
		`have an admin post the file, or leave out kafka_users=true and list grants under "access:"`
)

var userLayout = layout{strict: true, configs: "a topic's spec.config", holders: []holder{
	resourceTop,
	{"under spec", []string{"authentication", "authorization", "quotas", "template"}},
	{"under spec.authorization", []string{"type", "acls"}},
	{"in a rule", []string{"resource", "operation", "operations", "type", "host"}},
	{"under a rule's resource", []string{"type", "name", "patternType"}},
}}

// The places of the holders in userLayout.
const (
	inUser = iota
	inUserSpec
	inAuthorization
	inRule
	inRuleResource
)

// principalPrefixes holds what comes before a user's name, by the type of its authentication.
var principalPrefixes = map[string]string{"tls": "User:CN=", "tls-external": "User:CN=", "scram-sha-512": "User:"}

func isUser(v resource) bool {
	return v.kindName == userKind && slices.Contains(strimziGroups, v.group())
}

func rulesOf(v resource) value { return v.get("spec").get("authorization").get("acls") }

// declareUser declares a KafkaUser, unless it needs a parameter of its template.
func (r *reader) declareUser(v resource) (declared bool) {
	parameter := cmp.Or(firstPlaceholder(v.get("metadata").get("name").node), firstPlaceholder(rulesOf(v).node))
	if v.inTemplate && parameter != nil {
		r.skipForParameter(v, parameter)
		return false
	}
	r.declare(v, (*reader).user)
	return true
}

// skipRules tells of the ACLs in a resource that is not read.
func (r *reader) skipRules(v resource) {
	rules := rulesOf(v)
	switch {
	case rules.kind() != yamldoc.List || len(rules.node.Items) == 0:
	case r.readsUsers:
		r.skipUnread(v.get("kind"), v.title()+" has ACLs, which are skipped: only those of Strimzi's KafkaUser are read.", "Correct its kind and apiVersion.")
	case isUser(v):
		r.noteOnce(usersSkipped, v.get("kind"), "The ACLs of the file's KafkaUsers are skipped.", "To have them read, "+readUsers+".")
	}
}

// user reads the ACLs of a KafkaUser.
func (r *reader) user(v resource) {
	if deleted := v.get("metadata").get("deletionTimestamp"); deleted.text() != "" {
		r.warn(resourceSkipped, "", deleted, v.title()+" is being deleted from Kubernetes, so it is skipped.", "Remove deletionTimestamp to have it applied.")
		return
	}
	a := r.beginAccess(v.value)
	spec := v.get("spec")
	authorization := spec.get("authorization")
	a.section(inUser, v.value)
	a.section(inUserSpec, spec)
	principal := a.principal(v)
	if a.section(inAuthorization, authorization) {
		choice(a, "", authorization.get("type"), map[string]string{"simple": "simple"})
		a.require(rulesOf(v), "list the user's rules under it, or write acls: []")
	}
	if rules := rulesOf(v); rules.present() && rules.kind() == yamldoc.Null {
		r.fault(problem.Invalid, rules, "acls is empty; list some rules, or write acls: []")
	} else if r.is(yamldoc.List, rules) {
		for rule := range rules.items() {
			r.rule(principal, v.get("metadata").get("name"), rule)
		}
	}
	r.warnOfUser(v)
}

// section checks the fields of a mapping, and reports whether it is there.
func (a *access) section(holder int, v value) bool {
	if v.present() && v.kind() == yamldoc.Null {
		a.fault(problem.Invalid, v, "%s is empty; fill it in, or leave it out", v.label())
	}
	a.check(userLayout, holder, v, "")
	return a.is(yamldoc.Mapping, v)
}

// principal is the one to which Strimzi's User Operator gives the ACLs. It is empty for a user with a fault so far.
func (a *access) principal(v resource) string {
	prefix := "User:"
	if authentication := v.get("spec").get("authentication"); authentication.present() {
		a.require(authentication.get("type"), "the principal depends on it, so write tls, tls-external or scram-sha-512 under authentication")
		prefix = choice(a, "", authentication.get("type"), principalPrefixes)
	}
	name := v.get("metadata").get("name")
	a.require(name, "give the user's name under metadata")
	if text := a.word("", name); a.sound() {
		return prefix + text
	}
	return ""
}

// warnOfUser says what a user's author may expect of it, and will not get.
func (r *reader) warnOfUser(v resource) {
	(&topic{reader: r}).meantFor(strimziSetting(v, "labels", "cluster"))
	if paused := strimziSetting(v, "annotations", "pause-reconciliation"); paused.says("true") {
		r.warn(fieldIgnored, "", paused, fmt.Sprintf("%s is paused for its operator, but its ACLs are planned here.", v.title()),
			"If the pause is meant to keep them as they are, take the user out of the file.")
	}
	spec := v.get("spec")
	for _, part := range []value{spec.get("authentication"), spec.get("quotas")} {
		if part.present() {
			r.noteOnce(userInPart, part, "Only the ACLs of a KafkaUser are read. No password, certificate or quota is made, changed or compared.",
				"Keep those with the tool that has them now.")
		}
	}
	if rules := rulesOf(v); rules.present() && r.warnings[userOperator] == 0 {
		r.warn(userOperator, "", rules,
			"Strimzi's User Operator, where it runs, deletes every ACL that no KafkaUser in Kubernetes has, also those that Topicgate makes.",
			"Stop it before Topicgate takes over, or list these users in its STRIMZI_IGNORED_USERS_PATTERN.")
	}
}

// noteOnce adds a note, at the first place in the file to which it applies.
func (r *reader) noteOnce(code string, at value, message, remedy string) {
	if !r.hasNote(code) {
		r.Notes = append(r.Notes, change.Finding{Code: code, Severity: change.Info, Line: at.line, Message: message, Remedy: remedy})
	}
}

func (r *reader) hasNote(code string) bool {
	return slices.ContainsFunc(r.Notes, func(note change.Finding) bool { return note.Code == code })
}
