package checkup

import (
	"context"
	"errors"

	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/kafka"
	"github.com/topicgate/topicgate/internal/text/words"
)

// checkAuthorizer says what the service can do with the cluster's ACLs. Managing them is optional,
// so only a line of "acls" that the brokers contradict is a warning.
func (s *Section) checkAuthorizer(ctx context.Context, client *kafka.Client, settings config.Cluster, rights kafka.Rights) {
	declared := settings.ACLs
	entries, err := client.ACLs(ctx, kafka.AnyBroker)
	switch {
	case errors.Is(err, acl.ErrNoAuthorizer):
		s.add(Note, "the brokers have no authorizer, so every client can do everything, and grants are refused")
		if declared.IsDeclared() {
			s.add(Warning, `"acls" describes an authorizer that the brokers do not have; set their authorizer.class.name, or remove "acls"`)
		}
		return
	case err != nil:
		s.add(Note, "cannot read ACLs, so access is unknown, outside changes of it are not recorded, and grants are refused: %v", err)
		return
	}
	s.add(OK, "the brokers have an authorizer, and the service can read its %s", words.Count(len(entries.Entries()), "ACL"))
	answers := probesOf(rights, entries)
	s.checkDefault(declared, answers)
	s.checkOwnPrincipal(declared, answers)
	s.checkBrokerPrincipals(declared, entries)
	if declared.SuperUsers == nil {
		s.add(Note, "acls.super_users is undeclared, so a topic's access leaves the super users out")
	}
	if settings.ReadOnly {
		return
	}
	switch alter := rights.Cluster.Right("Alter"); {
	case !alter.Known:
		s.add(Note, "the brokers do not tell whether it can change ACLs")
	case alter.AnyName:
		s.add(OK, "can change ACLs")
	default:
		s.add(Note, "cannot change ACLs without Alter on the cluster, so grants and revokes are refused")
	}
	s.noteRefusals(settings)
}

// noteRefusals names the undeclared lines for which changes are refused.
func (s *Section) noteRefusals(settings config.Cluster) {
	declared := settings.ACLs
	if declared.AllowEveryone == nil {
		s.add(Note, "while acls.allow_everyone_if_no_acl_found is undeclared, the first ACL on a resource, and removing the last, take an override")
	}
	if len(declared.Brokers) == 0 {
		s.add(Note, "acls.broker_principals is undeclared, so a change of ACLs that could take away the brokers' rights is refused")
	}
	var usual string
	if settings.SASL != nil && settings.SASL.Username != "" {
		usual = "User:" + settings.SASL.Username
	}
	const undeclared = "acls.principal is undeclared, so a change of ACLs that could take away the service's own rights is refused"
	switch {
	case declared.Principal == "" && usual == "":
		s.add(Note, undeclared)
	case declared.Principal == "":
		s.add(Note, undeclared+"; for this login it is usually %s", usual)
	case usual != "" && declared.Principal != usual:
		s.add(Note, "acls.principal is %s, but for this login it is %s unless the brokers map names", declared.Principal, usual)
	}
}
