package acls

import (
	"slices"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/rules"
)

// judgeOwnRights refuses what takes a right from Topicgate or the brokers, even between two kinds of step:
// a change that has cut either off cannot go on to mend that.
func judgeOwnRights(facts resource.ACLFacts, actions []change.Action) []change.Finding {
	before := facts.Entries
	for len(actions) > 0 {
		first := actions[0]
		alike := slices.IndexFunc(actions, func(action change.Action) bool { return action.Kind != first.Kind || action.Phase != first.Phase })
		if alike < 0 {
			alike = len(actions)
		}
		stage := stage{settings: facts.Settings, before: before, after: before.Clone()}
		for _, action := range actions[:alike] {
			stage.after.Apply(*action.ACLs)
		}
		for _, action := range actions[:alike] {
			if findings := stage.judge(*action.ACLs); len(findings) > 0 {
				return findings
			}
		}
		before = stage.after
		actions = actions[alike:]
	}
	return nil
}

// stage is the entries on either side of the steps of one kind.
type stage struct {
	settings      acl.Settings
	before, after *acl.Set
}

func (s stage) judge(update acl.Update) []change.Finding {
	for _, entry := range slices.Concat(update.Create, update.Delete) {
		isFirst := s.settings.MayBeOpen() && len(s.before.Covering(entry.Resource)) == 0
		if isFirst || slices.Contains(closing(update), entry) {
			if findings := s.judgeEntry(entry, isFirst); len(findings) > 0 {
				return findings
			}
		}
	}
	return nil
}

// party is Topicgate or the brokers.
type party struct {
	holder     rules.Holder
	principals []string // none if they are undeclared
	// reliesOn reports whether it needs a right that it has only as one of everyone, by User:* or the open default.
	reliesOn func(acl.ResourceType, acl.Operation) bool
}

func partiesOf(settings acl.Settings) []party {
	topicgate := party{holder: rules.Topicgate}
	if settings.Principal != "" {
		topicgate.principals = []string{settings.Principal}
	}
	// It works without writing to topics, and "User:* may write" must stay an entry that an admin can remove.
	topicgate.reliesOn = func(kind acl.ResourceType, operation acl.Operation) bool {
		return kind != acl.Topic || operation != acl.Write
	}
	brokers := party{holder: rules.Brokers, principals: settings.Brokers}
	brokers.reliesOn = func(kind acl.ResourceType, _ acl.Operation) bool { return kind == acl.Cluster }
	return []party{topicgate, brokers}
}

// judgeEntry looks at an entry that can take something away. A principal that is undeclared could be anyone's.
func (s stage) judgeEntry(entry acl.Entry, isFirst bool) (findings []change.Finding) {
	var undeclared []rules.Holder
	var anyones rules.Loss
	for _, party := range partiesOf(s.settings) {
		switch loss, found := s.lossOf(party, entry); {
		case !found:
		case len(party.principals) > 0:
			findings = append(findings, rules.OwnRightsLost(party.holder, loss, s.settings))
		default:
			undeclared = append(undeclared, party.holder)
			anyones = loss
		}
	}
	if len(undeclared) > 0 {
		findings = append(findings, rules.PrincipalUndeclared(undeclared, anyones, isFirst && s.settings.AllowEveryone == nil))
	}
	return findings
}

// lossOf finds something that the party loses where the entry has a say. Without principals, it asks about anyone.
// Their addresses are unknown, so it tries each that an entry names, and one that none does.
func (s stage) lossOf(party party, entry acl.Entry) (rules.Loss, bool) {
	// A DENY also takes what narrower entries give. And where the default may be open, a resource that loses
	// its last ALLOW is open again, but not the names under it that have entries of their own.
	resources := []acl.Resource{entry.Resource}
	if entry.Permission == acl.Deny || s.settings.MayBeOpen() {
		resources = append(resources, s.before.Within(entry.Resource)...)
	}
	for _, on := range resources {
		covering := append(s.before.Covering(on), entry)
		candidates := party.principals
		if len(candidates) == 0 {
			candidates = slices.Concat([]string{entry.Principal, acl.Everyone}, principalsOf(covering))
		}
		for _, principal := range candidates {
			for _, host := range hostsOf(principal, covering) {
				client := acl.Client{Principal: principal, Host: host}
				gone := s.missedBy(party, client, on)
				if len(gone) == 0 {
					continue
				}
				on.Name = acl.Legible(on.Name)
				return rules.Loss{
					Principal:  acl.Legible(principal),
					Resource:   on,
					Operations: gone,
					ByDeny:     entry.Permission == acl.Deny && entry.Matches(client) && slices.ContainsFunc(gone, entry.Decides),
				}, true
			}
		}
	}
	return rules.Loss{}, false
}

// missedBy lists what the client loses of the rights that were given in its own name, or that its party relies on.
func (s stage) missedBy(party party, client acl.Client, on acl.Resource) []acl.Operation {
	return slices.DeleteFunc(lost(s.settings, client, on, s.before, s.after), func(operation acl.Operation) bool {
		givesIt := func(entry acl.Entry) bool {
			return entry.Principal == client.Principal && entry.Permission == acl.Allow && entry.Matches(client) && entry.Decides(operation)
		}
		return !party.reliesOn(on.Type, operation) && !slices.ContainsFunc(s.before.Covering(on), givesIt)
	})
}
