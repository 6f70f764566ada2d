package store_test

import (
	"crypto/rand"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/store"
)

func teamGrant(t *testing.T, topics, names []string) access.Grant {
	team := access.NewTeam("pay")
	var err error
	team.Topics, err = access.ParseOwnedTopics(topics...)
	must(t, err)
	team.Groups, err = access.ParseOwnedNames(names...)
	must(t, err)
	team.Connectors = team.Groups
	return access.Grant{Role: access.Viewer, Topics: team.Topics, Team: team}
}

// longName is more than an index takes, even compressed.
func longName() (name string) {
	for range 200 {
		name += rand.Text()
	}
	return name
}

func TestATeamsScopeInSQLEqualsItsScopeInGo(t *testing.T) {
	for _, newer := range []int{0, 6000} {
		db := migrated(t)
		var all []change.Change
		for i, row := range [][2][]string{
			{{"pay.a"}, nil},
			{{"shop.a"}, nil},
			{{""}, nil},
			{{"shop.a"}, {"group:pay-1"}},
			{{"pay.a"}, {"group:pay-1"}},
			{{"pay.a"}, {"group:shop-1"}},
			{{"shop.a"}, {"group:pay-\n(é)"}},
			{{"shop.a"}, {"group:x:pay-1"}},
			{{"shop.a"}, {"group:connect-pay-1"}},
			{{"shop.a"}, {"group:pay-é" + longName()}},
			{{""}, {"connector:pay-1"}},
			{{""}, {"connector:pay-1", "topic:"}},
			{{"", "pay.a"}, {"connector:pay-1", "topic:pay.a"}},
			{{"", "shop.a"}, {"connector:pay-1", "topic:shop.a"}},
			{{"shop.a"}, {"group:pay-1", "group:shop-1"}},
		} {
			c := newChange(fmt.Sprintf("chg_%02d", i), change.Pending, row[0]...)
			c.Resources = row[1]
			all = append(all, db.file(c, time.Hour))
		}
		slices.Reverse(all)
		elsewhere := newChange("chg_99", change.Pending, "pay.a")
		elsewhere.Cluster = "staging"
		db.file(elsewhere, time.Hour)
		db.bury(newer)

		shop, _ := access.ParsePatterns("shop.*")
		for _, topics := range [][]string{nil, {"pay.*"}, {"*.a"}, {"*"}} {
			for _, names := range [][]string{nil, {"pay-*"}, {"*(é)"}, {"*"}} {
				for _, within := range [][][]access.Grant{nil, {{{Role: access.Viewer}}}, {{{Role: access.Viewer, Topics: shop}}}} {
					caller := access.Caller{Grants: []access.Grant{teamGrant(t, topics, names)}, Within: within}
					requireSameRows(t, db, fmt.Sprint(newer, topics, names, within), caller.Scope(access.Viewer, "prod"), all)
				}
			}
		}
	}
}

func requireSameRows(t *testing.T, db database, what string, scope access.Scope, all []change.Change) {
	t.Helper()
	var want, listed, recorded []string
	for _, c := range all {
		if scope.Covers(c.Topics, c.Resources) {
			want = append(want, c.ID)
		}
	}
	changes, err := db.Changes(t.Context(), store.ChangeFilter{Visible: store.Scopes{"prod": scope}, Limit: 100})
	must(t, err)
	for _, c := range changes {
		listed = append(listed, c.ID)
	}
	events, err := db.Events(t.Context(), store.EventFilter{Visible: store.Scopes{"prod": scope}, Limit: 100})
	must(t, err)
	for _, event := range events {
		recorded = append(recorded, event.ChangeID)
	}
	requireEqual(t, "the changes for "+what, listed, want)
	requireEqual(t, "the events for "+what, recorded, want)
}
