package acls

import (
	"slices"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/rules"
)

// review warns where the change as a whole will not do what its steps suggest.
func review(p *resource.Planner, all []change.Action) {
	refuseUndoneCreates(p)
	var findings []change.Finding
	for _, action := range onACLs(all) {
		if created := action.ACLs.Create; len(created) > 0 && !acl.IsUser(created[0].Principal) {
			findings = append(findings, rules.PrincipalNotUser(created[0].Principal))
		}
		switch update := *action.ACLs; {
		case update.Record != nil:
			findings = append(findings, reviewGrant(p, *update.Record)...)
		case update.Forget != nil:
			findings = append(findings, reviewRemoval(p, update.Forget.Entries)...)
		default:
			findings = append(findings, reviewRemoval(p, only(update.Delete, acl.Allow))...)
			for _, entry := range update.Delete {
				if p.Access().Needed[entry] > 0 {
					findings = append(findings, rules.GrantNeedsEntry(entry))
				}
			}
		}
	}
	p.Findings = append(p.Findings, rules.MergeFindings(findings)...)
}

// refuseUndoneCreates finds a create_acl whose entry would be gone afterwards. It has no step, since a grant
// has made the entry already, and so it does not keep a revoke from removing that.
func refuseUndoneCreates(p *resource.Planner) {
	for _, op := range p.Operations {
		if op.Op == change.OpCreateACL && !p.Access().Entries.Has(*op.Access.ACL) {
			p.Invalid(op, "/acl", `a grant has made the entry "%s", and a revoke in this request removes it; `+
				"to keep that access, leave the revoke out, or ask for another grant that needs the entry", op.Access.ACL)
		}
	}
}

func reviewGrant(p *resource.Planner, granted acl.Granted) (findings []change.Finding) {
	for _, entry := range granted.Entries {
		if covering := p.Access().Entries.Covering(entry.Resource); p.Access().Entries.Has(entry) && !allows(p.ACLs.Settings, entry, covering) {
			findings = append(findings, rules.GrantDenied(entry))
		}
	}
	if granted.As == acl.ConnectWorker { // it creates the topics that are missing
		return findings
	}
	for _, topic := range namedTopics(granted.Entries) {
		if _, exists := p.Topic(topic); !exists && p.Visible(topic) && p.CheckListed(topic) == nil {
			findings = append(findings, rules.GrantWithoutTopic(topic))
		}
	}
	if granted.As == acl.Streams {
		others := slices.DeleteFunc(topicsUnder(p.ACLs.Classes, granted.OwnTopics()), func(topic string) bool {
			return p.ACLs.Classes[topic].Kind.Special()
		})
		if len(others) > 0 {
			findings = append(findings, rules.PrefixCoversOthers(granted.OwnTopics(), len(others)))
		}
	}
	return findings
}

// reviewRemoval finds what the principal can still do. An entry that another grant needs is meant to stay, unless it is on a topic.
func reviewRemoval(p *resource.Planner, entries []acl.Entry) (findings []change.Finding) {
	state := p.Access()
	for _, entry := range entries {
		meant := state.Needed[entry] > 0 && entry.Type != acl.Topic
		if covering := state.Entries.Covering(entry.Resource); len(covering) > 0 && !meant && allows(p.ACLs.Settings, entry, covering) {
			findings = append(findings, rules.AccessRemains(entry))
		}
	}
	return findings
}
