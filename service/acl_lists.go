package service

import (
	"context"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/acl"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/inventory"
)

// A list of entries does not wait longer than this for a database that may be away.
const ledgerTimeout = 3 * time.Second

// ACLFilter selects entries. A topic or a group takes those that bear on it; with both, either will do.
type ACLFilter struct {
	Principal string
	Topic     string // a name, or a prefix and '*'
	Group     string // likewise
}

func (f ACLFilter) matches(entry acl.Entry) bool {
	bearsOn := func(kind acl.ResourceType, name string) bool {
		asked := acl.Written(kind, name)
		return name != "" && (entry.Covers(asked) || asked.Covers(entry.Resource))
	}
	return (f.Principal == "" || entry.Principal == f.Principal) &&
		(f.Topic == "" && f.Group == "" || bearsOn(acl.Topic, f.Topic) || bearsOn(acl.Group, f.Group))
}

// ACLQuery asks for a page of entries, by resource and then by principal.
type ACLQuery struct {
	ACLFilter
	After *acl.Entry
	Limit int
	Fresh bool
}

// ListedACL is an entry, and whether a grant has created it.
type ListedACL struct {
	acl.Entry
	MadeByGrant bool
}

// ACLs lists from the snapshot the entries that bear on what the caller may see.
func (s *Service) ACLs(ctx context.Context, caller access.Caller, clusterName string, q ACLQuery) (page Page[ListedACL, acl.Entry], _ Freshness, err error) {
	inv, scope, err := s.cluster(caller, clusterName)
	if err != nil {
		return page, Freshness{}, err
	}
	snapshot, err := snapshotOf(ctx, inv, q.Fresh)
	if err != nil {
		return page, Freshness{}, err
	}
	unknown := gapOf("items", snapshot.ACLsUnknown)
	matching := snapshot.SortedACLs()
	if q.ACLFilter != (ACLFilter{}) {
		matching = keep(matching, q.matches)
	}
	if !scope.Everything() && len(matching) > 0 {
		sight, gaps := sightOf(ctx, inv, snapshot, scope, q.Fresh)
		matching = keep(matching, sight.sees)
		unknown = append(unknown, gaps...)
	}
	start := sort.Search(len(matching), func(i int) bool { return q.After == nil || acl.Compare(matching[i], *q.After) > 0 })
	entries := pageOf(matching[start:], q.Limit, func(entry acl.Entry) acl.Entry { return entry })

	quick, cancel := context.WithTimeout(ctx, ledgerTimeout)
	defer cancel()
	made, err := s.store.MadeAmong(quick, snapshot.ClusterID, entries.Items)
	if err != nil {
		unknown = append(unknown, cluster.Unknown{Field: "made_by_grant", Reason: "the database did not answer"})
	}
	page.Next = entries.Next
	for _, entry := range entries.Items {
		page.Items = append(page.Items, ListedACL{entry, made[entry]})
	}
	return page, aclFreshness(snapshot.AsOf, snapshot.Failure, len(matching), unknown), nil
}

// TopicAccess lists who may do what on a topic. Whoever sees the topic sees them all.
func (s *Service) TopicAccess(ctx context.Context, caller access.Caller, clusterName, name string, fresh bool) ([]acl.Access, Freshness, error) {
	found, err := onTopic(s, caller, clusterName, name, func(inv *inventory.Inventory) (*inventory.TopicAccess, error) {
		return inv.TopicAccess(ctx, name, fresh)
	})
	if err != nil {
		return nil, Freshness{}, err
	}
	unknown := gapOf("items", found.Unknown)
	return found.Clients, aclFreshness(found.AsOf, found.Failure, len(found.Clients), unknown), nil
}

// GrantQuery asks for a page of recorded grants, by principal.
type GrantQuery struct {
	ACLFilter
	After string // a grant's Key
	Limit int
}

// AccessGrants lists the grants that have been applied and not revoked.
// The caller sees those of their teams' principals, and those of which they see every topic.
func (s *Service) AccessGrants(ctx context.Context, caller access.Caller, clusterName string, q GrantQuery) (page Page[acl.Granted, string], err error) {
	inv, scope, err := s.cluster(caller, clusterName)
	if err != nil {
		return page, err
	}
	snapshot, err := inv.Current(ctx) // grants go by Kafka's id of the cluster
	if err != nil {
		return page, err
	}
	grants, err := s.store.Grants(ctx, snapshot.ClusterID, q.Principal)
	if err != nil {
		return page, err
	}
	byKey := map[string]acl.Granted{}
	var keys []string
	for _, granted := range grants {
		if key := granted.Key(); key > q.After && slices.ContainsFunc(granted.Entries, q.matches) && seesGrant(scope, granted) {
			byKey[key] = granted
			keys = append(keys, key)
		}
	}
	slices.SortFunc(keys, strings.Compare)
	shown := pageOf(keys, q.Limit, func(key string) string { return key })
	page.Next = shown.Next
	for _, key := range shown.Items {
		page.Items = append(page.Items, byKey[key])
	}
	return page, nil
}

func seesGrant(scope access.Scope, granted acl.Granted) bool {
	var topics []string
	for _, entry := range granted.Entries {
		if entry.Type == acl.Topic || entry.IsMany() && granted.As != acl.Streams { // as for asking: a prefix of groups could be anybody's
			topics = append(topics, access.TopicOf(entry.Resource))
		}
	}
	if len(topics) == 0 {
		topics = []string{access.WholeCluster}
	}
	return scope.HasResource(change.PrincipalRef(granted.Principal), topics...)
}

func aclFreshness(asOf time.Time, failure error, total int, unknown []cluster.Unknown) Freshness {
	if p := problem.As(failure); p != nil {
		unknown = append(unknown, cluster.Unknown{Field: "items", Reason: p.Detail})
	}
	return Freshness{Total: total, AsOf: asOf, Stale: failure != nil, Unknown: unknown}
}

func gapOf(field string, cause error) []cluster.Unknown {
	if cause == nil {
		return nil
	}
	return []cluster.Unknown{{Field: field, Reason: cause.Error()}}
}

// keep returns the wanted entries in a list of their own.
func keep(entries []acl.Entry, wanted func(acl.Entry) bool) (kept []acl.Entry) {
	for _, entry := range entries {
		if wanted(entry) {
			kept = append(kept, entry)
		}
	}
	return kept
}
