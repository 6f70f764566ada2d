package checkup

import (
	"fmt"
	"slices"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/kafka"
)

// probe is the brokers' word on one thing that the service might do, with the entries that bear on it.
type probe struct {
	kind      acl.ResourceType
	operation acl.Operation
	covering  []acl.Entry
	allowed   bool
}

func (p probe) String() string {
	if p.kind == acl.Cluster {
		return fmt.Sprintf("%s on the cluster", p.operation)
	}
	return fmt.Sprintf("%s on a %s of a new name", p.operation, p.kind)
}

type probes []probe

// probesOf keeps to the operations that every version of Kafka reports.
func probesOf(rights kafka.Rights, entries *acl.Set) (all probes) {
	add := func(scope kafka.Scope, resource acl.Resource, operations ...acl.Operation) {
		if !scope.Right("Describe").AnyName {
			operations = nil // without Describe a broker tells nothing more
		}
		for _, operation := range append([]acl.Operation{acl.Describe}, operations...) {
			if right := scope.Right(string(operation)); right.Known {
				all = append(all, probe{resource.Type, operation, entries.Covering(resource), right.AnyName})
			}
		}
	}
	add(rights.Cluster, acl.Named(acl.Cluster, acl.ClusterName), acl.Alter, acl.Create, acl.ClusterAction, acl.DescribeConfigs, acl.AlterConfigs)
	add(rights.Topics, acl.Named(acl.Topic, rights.Unused), acl.Read, acl.Write, acl.Create, acl.Delete, acl.Alter, acl.DescribeConfigs, acl.AlterConfigs)
	add(rights.Groups, acl.Named(acl.Group, rights.Unused), acl.Read, acl.Delete)
	return all
}

// anyDenied proves that the service is no super user.
func (all probes) anyDenied() bool {
	return slices.ContainsFunc(all, func(p probe) bool { return !p.allowed })
}

// provenDefault is allow.everyone.if.no.acl.found as a resource without entries shows it, or nil. A super user sees no difference.
func (all probes) provenDefault() *bool {
	i := slices.IndexFunc(all, func(p probe) bool { return len(p.covering) == 0 })
	if i < 0 || !all.anyDenied() {
		return nil
	}
	return &all[i].allowed
}

// contradiction finds an answer that the settings do not explain. The brokers do not tell at which address
// they see the service, so there is none if all the answers fit one host.
func (all probes) contradiction(settings acl.Settings) (first probe, found bool) {
	var covering []acl.Entry
	for _, p := range all {
		covering = append(covering, p.covering...)
	}
	for _, host := range hostsIn(covering) {
		i := slices.IndexFunc(all, func(p probe) bool {
			operations, known := settings.Allowed(acl.Client{Principal: settings.Principal, Host: host}, p.kind, p.covering)
			return known && slices.Contains(operations, p.operation) != p.allowed
		})
		if i < 0 {
			return probe{}, false
		}
		if !found {
			first, found = all[i], true
		}
	}
	return first, found
}

// hostsIn lists the hosts that the entries can tell apart, beginning with one that none names.
func hostsIn(entries []acl.Entry) []string {
	hosts := []string{acl.Any}
	for _, entry := range entries {
		if !slices.Contains(hosts, entry.Host) {
			hosts = append(hosts, entry.Host)
		}
	}
	return hosts
}

func (s *Section) checkDefault(declared acl.Settings, answers probes) {
	const key = "acls.allow_everyone_if_no_acl_found"
	switch proven := answers.provenDefault(); {
	case declared.AllowEveryone == nil && proven == nil:
		s.add(Note, key+" is undeclared, so access to a topic without ACLs is unknown; copy it from the brokers' config")
	case declared.AllowEveryone == nil:
		s.add(Note, key+" is undeclared, so access to a topic without ACLs is unknown; the brokers act as if it were %t", *proven)
	case proven != nil && *proven != *declared.AllowEveryone:
		s.add(Warning, key+" is %t, but the brokers %s the service a resource without ACLs; set it to %t", !*proven, verdict(*proven), *proven)
	}
}

func (s *Section) checkOwnPrincipal(declared acl.Settings, answers probes) {
	if declared.Principal == "" {
		return
	}
	if proven := answers.provenDefault(); proven != nil {
		declared.AllowEveryone = proven // a wrong default has its own line
	}
	answer, found := answers.contradiction(declared)
	switch {
	case !found:
	case declared.IsSuper(declared.Principal):
		s.add(Warning, "acls.principal, %s, is in acls.super_users, but the brokers deny the service %s; correct one of them", declared.Principal, answer)
	case !answers.anyDenied():
		s.add(Warning, "the brokers allow the service %s, which no ACL gives %s; correct acls.principal, or add it to acls.super_users if it is one",
			answer, declared.Principal)
	default:
		s.add(Warning, "the brokers %s the service %s, but the ACLs %s %s that; correct acls.principal",
			verdict(answer.allowed), answer, verdict(!answer.allowed), declared.Principal)
	}
}

// checkBrokerPrincipals goes by the one right without which no broker can run.
func (s *Section) checkBrokerPrincipals(declared acl.Settings, entries *acl.Set) {
	needed := probes{{acl.Cluster, acl.ClusterAction, entries.Covering(acl.Named(acl.Cluster, acl.ClusterName)), true}}
	for _, principal := range declared.Brokers {
		asBroker := declared
		asBroker.Principal = principal
		if _, found := needed.contradiction(asBroker); found {
			s.add(Warning, "acls.broker_principals has %s, which lacks the cluster_action that every broker needs; correct it, or add it to acls.super_users if it is one",
				principal)
		}
	}
}

func verdict(allowed bool) acl.Permission {
	if allowed {
		return acl.Allow
	}
	return acl.Deny
}
