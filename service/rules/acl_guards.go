package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/text/words"
)

const (
	firstACL            = "first-acl"
	lastACL             = "last-acl"
	groupInUse          = "group-in-use"
	ownRightsLost       = "own-rights-lost"
	principalUndeclared = "principal-undeclared"
)

// aclGuardRules lists the codes that block a change of access.
var aclGuardRules = []rule{
	listedGuard(firstACL, change.Error, "The plan creates the first entry on a resource that may be open to everyone.",
		"With `allow.everyone.if.no.acl.found`, one entry closes its resource to every other client. Kafka does not reveal that setting, so it counts as on until it is declared."),
	listedGuard(lastACL, change.Error, "The plan deletes the last entry on a resource that may then be open to everyone.",
		"With `allow.everyone.if.no.acl.found`, a resource without entries is open to every client."),
	listedGuard(groupInUse, change.Error, "The plan takes access from a group that is at work.",
		"Its members fail at their next fetch or commit, and what they have read since their last commit is delivered again. Commits without members only warn."),
	listedGuard(ownRightsLost, change.Critical, "The plan takes a right from Topicgate or from the brokers.",
		"Brokers without their rights stop replicating, and neither they nor Topicgate could undo the change. No override lifts it."),
	listedGuard(principalUndeclared, change.Error, "The plan takes a right from a principal that could be Topicgate's or the brokers'.",
		"Kafka reveals neither, so they are declared under `acls` in the cluster's config. No override lifts it."),
}

const declareClosed = "`acls: {allow_everyone_if_no_acl_found: false}`"

// on returns the verdict as a finding on the resource of an entry. For a prefix, its topic or name ends in '*'.
func (v verdict) on(code string, resource acl.Resource) change.Finding {
	finding := v.finding(code, "")
	finding.Final = v.final
	if resource.Type == acl.Topic {
		finding.Topic = resource.Glob()
	} else {
		finding.Resource = &change.Ref{Type: change.ResourceType(resource.Type), Name: resource.Glob()}
	}
	return finding
}

// MergeFindings makes one of the findings with one key. An override lifts them all, so it keeps every message, up to a few.
func MergeFindings(findings []change.Finding) (merged []change.Finding) {
	const most = 5
	places, counts := map[string]int{}, map[string]int{}
	for _, finding := range worstFirst(findings) {
		key := finding.Key()
		place, seen := places[key]
		switch {
		case !seen:
			places[key] = len(merged)
			merged = append(merged, finding)
		case strings.Contains(merged[place].Message, finding.Message):
			continue
		case counts[key] < most:
			merged[place].Message += " " + finding.Message
		case counts[key] == most:
			merged[place].Message += " The steps show more."
		}
		counts[key]++
	}
	return merged
}

// FirstACL is for a resource that has no entry yet.
func FirstACL(resource acl.Resource, settings acl.Settings) change.Finding {
	v := verdict{
		severity: change.Error,
		message:  fmt.Sprintf("no entry covers %s yet, so it is open to everyone, and this first one shuts every other client out.", resource),
		remedy:   "Grant every client that uses it in the same change.",
	}
	if settings.AllowEveryone == nil {
		v.message = fmt.Sprintf("no entry covers %s yet. If the brokers have allow.everyone.if.no.acl.found=true, which Kafka does not reveal, "+
			"this first one shuts every other client out.", resource)
		v.remedy = "If they do not, declare that in the cluster's config: " + declareClosed + ". If they do, grant every client that uses it in the same change."
	}
	return v.on(firstACL, resource)
}

// LastACL is for a resource that would have no entry left.
func LastACL(resource acl.Resource, settings acl.Settings) change.Finding {
	v := verdict{
		severity: change.Error,
		message:  fmt.Sprintf("no entry would be left on %s, which opens it to everyone.", resource),
		remedy:   "Grant another client first.",
	}
	if settings.AllowEveryone == nil {
		v.message = fmt.Sprintf("no entry would be left on %s. If the brokers have allow.everyone.if.no.acl.found=true, which Kafka does not reveal, "+
			"that opens it to everyone.", resource)
		v.remedy = "If they do not, declare that in the cluster's config: " + declareClosed + ". If they do, grant another client first."
	}
	return v.on(lastACL, resource)
}

// JudgeOpening judges a new ALLOW, or the end of a DENY, on one topic that it covers.
func JudgeOpening(entry acl.Entry, topic string, class cluster.Class) (findings []change.Finding) {
	if !reachesRecords(entry) {
		return nil
	}
	if class.Doubt != "" && !class.SurelySpecial() {
		return []change.Finding{kindInDoubt(class).finding(KindUncertain, topic)}
	}
	add := func(code string, operation acl.Operation, what, remedy string) {
		if !entry.Decides(operation) {
			return
		}
		v := verdict{severity: change.Error, message: fmt.Sprintf("it lets %s %s %s, %s.", entry.Principal, operation, topic, what), remedy: remedy}
		if class.Tentative {
			v = v.asGuess()
		}
		findings = append(findings, v.finding(code, topic))
	}
	if class.Kind == cluster.ConnectConfigs {
		add(ConfigTopicReadable, acl.Read, "which holds connectors' passwords", "Only that Connect cluster's workers should.")
	}
	if class.Kind.Special() {
		for _, operation := range []acl.Operation{acl.Write, acl.Delete} {
			add(SpecialTopicWritable, operation, "a topic of the kind "+string(class.Kind), "Only the system that keeps its state there should.")
		}
	}
	return findings
}

// JudgeOpeningUnseen is JudgeOpening for a prefix under which Topicgate cannot list every topic.
func JudgeOpeningUnseen(entry acl.Entry) []change.Finding {
	if !reachesRecords(entry) {
		return nil
	}
	return []change.Finding{verdict{
		severity: change.Error,
		message: fmt.Sprintf("it is unknown whether the %s covers one that another system keeps its state in, "+
			"since Topicgate's principal may not describe every topic there.", entry.Resource),
		remedy: "Name the topics one by one, or give the service's Kafka user Describe on them all.",
	}.on(KindUncertain, entry.Resource)}
}

func reachesRecords(entry acl.Entry) bool {
	return slices.ContainsFunc([]acl.Operation{acl.Read, acl.Write, acl.Delete}, entry.Decides)
}

// JudgeCutOff judges the groups that lose access, which lie under a resource or read it. It names none that the request does not.
func JudgeCutOff(principal string, resource acl.Resource, groups []cluster.Group) []change.Finding {
	var members int
	for _, group := range groups {
		members += len(group.Members)
	}
	which := "the " + resource.String()
	if resource.Type == acl.Topic {
		which = "a group that reads " + resource.String()
	}
	v := verdict{
		severity: change.Error,
		message:  fmt.Sprintf("%s is live, with %s, and %s loses access that it takes.", which, words.Count(members, "member"), principal),
		remedy:   "Stop the members first, or move them to another principal. Kafka does not say which principal a member has.",
	}
	switch {
	case slices.ContainsFunc(groups, cluster.Group.Live):
	case slices.ContainsFunc(groups, func(group cluster.Group) bool { return !group.LastMoved().IsZero() }):
		v.severity = change.Warning
		v.message = which + " has no members, but its commits have moved in the last minutes, as those of a Flink or Spark job do."
		v.remedy = "Make sure that no such job runs as " + principal + "."
	default:
		return nil
	}
	return []change.Finding{v.on(groupInUse, resource)}
}

// GroupsUnknown is for groups that lose access, and cannot be read.
func GroupsUnknown(resource acl.Resource, why string) change.Finding {
	return verdict{
		severity: change.Error,
		message:  fmt.Sprintf("it is unknown whether the %s is live: %s.", resource, why),
		remedy:   "Ask again when it can be read.",
	}.on(UsageUnknown, resource)
}

// ReadersUnknown is GroupsUnknown for the groups that may read a topic.
func ReadersUnknown(resource acl.Resource, why string) change.Finding {
	return verdict{
		severity: change.Error,
		message:  fmt.Sprintf("it is unknown whether a live group would lose the %s: %s.", resource, why),
		remedy:   "Ask again when the groups can be read.",
	}.on(UsageUnknown, resource)
}

// Holder is one of the two whose rights no change may take.
type Holder struct{ name, line string }

// The holders, each with the line that declares it.
var (
	Topicgate = Holder{"Topicgate", "principal: User:NAME"}
	Brokers   = Holder{"the brokers", "broker_principals: [User:NAME]"}
)

// Loss is what a principal could do before a change, and cannot after it.
type Loss struct {
	Principal  string
	Resource   acl.Resource
	Operations []acl.Operation
	// ByDeny says that a DENY takes it, so that no ALLOW could keep it.
	ByDeny bool
}

func (l Loss) String() string {
	return fmt.Sprintf("it takes %s on %s from %s", acl.Join(l.Operations), l.Resource, l.Principal)
}

// OwnRightsLost is for a loss to a declared principal.
func OwnRightsLost(holder Holder, loss Loss, settings acl.Settings) change.Finding {
	keep := "Keep those rights with a create_acl in the same change."
	if loss.ByDeny {
		keep = "A DENY beats every ALLOW, so deny other principals by name, or a narrower resource."
	}
	v := verdict{
		severity: change.Critical,
		final:    true,
		message:  fmt.Sprintf("%s, the principal of %s.", loss, holder.name),
		remedy:   keep + " If it is a super user, list it under `acls: {super_users: [...]}` in the cluster's config.",
	}
	if settings.AllowEveryone == nil {
		v.remedy += " If resources without entries are closed, declare " + declareClosed + "."
	}
	return v.on(ownRightsLost, loss.Resource)
}

// PrincipalUndeclared is for a loss to a principal that could be one of these holders'.
// byDefault says that the loss rests only on the brokers' default, which is undeclared too.
func PrincipalUndeclared(holders []Holder, loss Loss, byDefault bool) change.Finding {
	var names, lines []string
	for _, holder := range holders {
		names = append(names, holder.name)
		lines = append(lines, holder.line)
	}
	v := verdict{
		severity: change.Error,
		final:    true,
		message:  fmt.Sprintf("%s, and Kafka does not reveal the principal of %s.", loss, strings.Join(names, " or of ")),
		remedy:   "Declare it in the cluster's config: `acls: {" + strings.Join(lines, ", ") + "}`.",
	}
	if byDefault {
		v.message = fmt.Sprintf("if %s is open to everyone now, this closes it to %s too, whose principal Kafka does not reveal.", loss.Resource, strings.Join(names, " and "))
		v.remedy += " Or, if resources without entries are closed, declare " + declareClosed + "."
	}
	return v.on(principalUndeclared, loss.Resource)
}
