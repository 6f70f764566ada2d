package acls

import (
	"context"
	"errors"
	"slices"

	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/resource"
)

func read(ctx context.Context, from resource.Readers, needs *resource.Needs, into *resource.Facts) (err error) {
	if len(needs.ACLs.Principals) == 0 {
		return nil
	}
	facts := &into.ACLs
	facts.Settings, facts.Owners = from.ACLs.Declared()
	// The ledger comes first: an entry is in Kafka before it is in the ledger, so one that is recorded as made is then not missed.
	if facts.Ledger, err = from.ACLs.Ledger(ctx, resource.Distinct(needs.ACLs.Principals)); err != nil {
		return err
	}
	facts.Entries, err = from.ACLs.Entries(ctx)
	switch {
	case err == nil:
		return readGuards(ctx, from, needs, facts)
	case errors.Is(err, acl.ErrNoAuthorizer) || resource.WillNotTell(err):
		facts.Unknown = err
		return nil
	}
	return err
}

func readGuards(ctx context.Context, from resource.Readers, needs *resource.Needs, facts *resource.ACLFacts) (err error) {
	opened, closed := slices.Clone(needs.ACLs.Opened), slices.Clone(needs.ACLs.Closed)
	for _, key := range needs.ACLs.Revoked {
		closed = append(closed, facts.Ledger.Grants[key].Entries...)
	}
	if len(needs.ACLs.Workers) > 0 {
		if facts.ConnectClusters, err = from.ACLs.ConnectClusters(ctx); err != nil {
			return err
		}
	}
	for _, name := range needs.ACLs.Workers {
		for _, topic := range knownCluster(facts.ConnectClusters, name).Storage() {
			opened = append(opened, acl.Named(acl.Topic, topic))
			needs.Topics = resource.Distinct(append(needs.Topics, topic))
		}
	}
	readGroups(ctx, from, closed, facts)
	topics := ofType(opened, acl.Topic)
	if len(topics) == 0 {
		return nil
	}
	if facts.Classes, err = from.ACLs.ClassesUnder(ctx, topics); err != nil {
		return err
	}
	return readHiding(ctx, from, topics, facts)
}

// readHiding finds the prefixes under which the list of topics may be incomplete. Kafka leaves out without a word what
// the service may not describe, but it refuses a name that is asked for. Names that the same entries cover fare alike,
// so it is enough to ask for one under the prefix, and one for each narrower resource that has entries.
func readHiding(ctx context.Context, from resource.Readers, topics []acl.Resource, facts *resource.ACLFacts) error {
	var probes []string
	prefixes := slices.DeleteFunc(slices.Clone(topics), func(on acl.Resource) bool { return !on.IsMany() })
	for _, prefix := range prefixes {
		for _, on := range append(facts.Entries.Within(prefix), prefix) {
			name := nameUnder(on)
			if _, classified := facts.Classes[name]; !classified {
				probes = append(probes, name)
			}
		}
	}
	if len(probes) == 0 {
		return nil
	}
	hidden, err := from.ACLs.Hidden(ctx, probes)
	facts.Hiding = map[acl.Resource]bool{}
	for _, prefix := range prefixes {
		facts.Hiding[prefix] = slices.ContainsFunc(hidden, func(name string) bool { return prefix.Covers(acl.Named(acl.Topic, name)) })
	}
	return err
}

func nameUnder(on acl.Resource) string {
	prefix, many := on.Prefix()
	if !many {
		return on.Name
	}
	name := prefix + "topicgate-probe"
	return name[:min(len(name), cluster.MaxNameLength)]
}

// readGroups describes the groups that the entries are on, and those of each principal that may lose a topic which it reads.
func readGroups(ctx context.Context, from resource.Readers, closed []acl.Entry, facts *resource.ACLFacts) {
	groups := acl.ResourcesOf(closed)
	onReaders := slices.DeleteFunc(slices.Clone(closed), func(entry acl.Entry) bool { return !isAboutReaders(entry) })
	if len(onReaders) > 0 {
		facts.GroupsOf = groupsByPrincipal(facts.Entries)
	}
	for _, principal := range principalsOf(onReaders) {
		groups = append(groups, facts.GroupsOf[principal]...)
	}
	groups = ofType(groups, acl.Group)
	if len(groups) > 0 {
		facts.Groups, facts.GroupsUnknown = from.ACLs.GroupsUnder(ctx, groups)
	}
}

func ofType(resources []acl.Resource, kind acl.ResourceType) []acl.Resource {
	chosen := slices.DeleteFunc(slices.Clone(resources), func(r acl.Resource) bool { return r.Type != kind })
	slices.SortFunc(chosen, acl.CompareResources)
	return slices.Compact(chosen)
}

// validate asks once for the whole batch, since one right covers every entry.
func validate(ctx context.Context, from resource.Readers, batch []change.Action) []error {
	return slices.Repeat([]error{from.ACLs.ValidateACLs(ctx)}, len(batch))
}
