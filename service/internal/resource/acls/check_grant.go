package acls

import (
	"fmt"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/text/suggest"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// maxTopics bounds each list of a Streams application's topics.
const maxTopics = 200

var (
	commonFields = []string{"principal", "host", "as"}
	grantFields  = append(slices.Clone(commonFields),
		"topic", "transactional_id", "group", "application", "reads", "writes", "connect_cluster", "exactly_once")
)

// purposes holds the fields that each purpose takes, besides the common ones.
var purposes = map[acl.Purpose]struct{ required, optional []string }{
	acl.Producer:      {[]string{"topic"}, []string{"transactional_id"}},
	acl.Consumer:      {[]string{"topic", "group"}, nil},
	acl.Streams:       {[]string{"application", "reads"}, []string{"writes", "exactly_once"}},
	acl.ConnectWorker: {[]string{"connect_cluster"}, []string{"exactly_once"}},
}

// checkGrant writes a grant in the one form under which the ledger has it.
func checkGrant(f *resource.Faults, op change.Operation) (change.Operation, bool) {
	before := len(*f)
	grant := op.Grant()
	f.Require(op, "principal", grant.Principal)
	if grant.Principal != "" {
		addFault(f, op, "/principal", acl.CheckPrincipal(grant.Principal))
	}
	host, err := acl.Host(grant.Host)
	addFault(f, op, "/host", err)
	if checkPurpose(f, op, grant.As) {
		checkNames(f, op, grant)
	}
	grant.Host = host
	grant.Reads = resource.Distinct(grant.Reads)
	grant.Writes = resource.Distinct(grant.Writes)
	checked := change.GrantOperation(op.Op, grant)
	checked.Origin = op.Origin
	return checked, len(*f) == before
}

func addFault(f *resource.Faults, op change.Operation, field string, err error) {
	if err != nil {
		f.Invalid(op, field, "%s", err)
	}
}

// checkChoice adds a fault, and is false, unless the value is one of the choices.
func checkChoice[T ~string](f *resource.Faults, op change.Operation, field string, value T, choices []T) bool {
	if slices.Contains(choices, value) {
		return true
	}
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	name := field[strings.LastIndex(field, "/")+1:]
	if value == "" {
		f.Invalid(op, field, "%s needs %s; give one of %s", op.Op, name, strings.Join(names, ", "))
	} else {
		f.Invalid(op, field, "%s cannot be %s; %s", name, problem.Quote(string(value)), suggest.Hint(string(value), names))
	}
	return false
}

// checkPurpose is false if there is no such purpose.
func checkPurpose(f *resource.Faults, op change.Operation, as acl.Purpose) bool {
	if !checkChoice(f, op, "/as", as, acl.Purposes) {
		return false
	}
	given, takes := op.Given(), slices.Concat(purposes[as].required, purposes[as].optional)
	for _, field := range given {
		if !slices.Contains(takes, field) && !slices.Contains(commonFields, field) {
			f.Invalid(op, "/"+field, "a %s does not take %s; it takes %s", as, field, strings.Join(takes, ", "))
		}
	}
	for _, field := range purposes[as].required {
		if !slices.Contains(given, field) {
			f.Invalid(op, "/"+field, "a %s as %s needs %s; add it", op.Op, as, field)
		}
	}
	return true
}

func checkNames(f *resource.Faults, op change.Operation, grant acl.Grant) {
	check := func(field string, kind acl.ResourceType, name string) {
		if name != "" {
			addFault(f, op, field, acl.Written(kind, name).Check())
		}
	}
	check("/topic", acl.Topic, grant.Topic)
	check("/group", acl.Group, grant.Group)
	check("/transactional_id", acl.TransactionalID, grant.TransactionalID)
	f.CheckLength(op, "/connect_cluster", "the name", grant.ConnectCluster, acl.MaxName)
	if grant.Application != "" && grant.OwnTopics().Check() != nil {
		f.Invalid(op, "/application", "%s cannot be an application.id, which begins its topics' names; give the whole id, of letters, digits, '.', '_' and '-'",
			problem.Quote(grant.Application))
	}
	checkTopics(f, op, "/reads", grant.Reads)
	checkTopics(f, op, "/writes", grant.Writes)
}

func checkTopics(f *resource.Faults, op change.Operation, field string, topics []string) {
	if len(topics) > maxTopics {
		f.Invalid(op, field, "the list has %d topics; give at most %d, or a prefix such as orders.*", len(topics), maxTopics)
		return
	}
	for i, topic := range topics {
		addFault(f, op, fmt.Sprintf("%s/%d", field, i), acl.Written(acl.Topic, topic).Check())
	}
}
