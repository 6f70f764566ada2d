package inventory

import (
	"slices"
	"strings"
	"sync"

	"github.com/topicgate/topicgate/internal/core/access"
)

// mostSelected bounds a snapshot's selections to about 16 MB, however many scopes its callers have. It counts words of 8 bytes.
const mostSelected = 2 << 20

var byName = Order{Field: "name"}

// selections keeps the parts of a snapshot that callers have listed, so that a later page of one costs no more than a page of all.
type selections struct {
	mu    sync.Mutex
	lists map[selection][]*Entry
	words int
}

// selection names the topics of a scope, or else of a team.
type selection struct {
	scope, team string
	order       Order
}

// InScope returns the topics of a scope that is not empty, in an order. The result is not to be modified.
func (s *Snapshot) InScope(scope access.Scope, o Order) []*Entry {
	if len(s.Topics) == 0 || scope.Everything() {
		return s.Sorted(o)
	}
	return s.selected.sorted(selection{scope: scope.Regexp(), order: o}, func() []*Entry { return s.pick(scope) })
}

// OfTeam returns a team's topics in an order. The result is not to be modified.
func (s *Snapshot) OfTeam(team string, o Order) []*Entry {
	topics, _ := s.TeamTopics(team)
	if len(topics) == 0 {
		return nil
	}
	return s.selected.sorted(selection{team: team, order: o}, func() []*Entry { return topics })
}

// pick returns the topics of a scope by name. It looks at other teams' topics only if a grant may reach them.
func (s *Snapshot) pick(scope access.Scope) (picked []*Entry) {
	addVisible := func(topics []*Entry) {
		for _, entry := range topics {
			if scope.HasOfTeam(entry.Name, entry.Team) {
				picked = append(picked, entry)
			}
		}
	}
	teams, within := scope.WithinTeams()
	if !within {
		addVisible(s.Topics)
		return picked
	}
	for _, team := range teams {
		topics, _ := s.TeamTopics(team)
		addVisible(topics)
	}
	slices.SortFunc(picked, func(a, b *Entry) int { return strings.Compare(a.Name, b.Name) })
	return picked
}

// sorted returns a selection. If it is not kept yet, it is made from what pick returns, which is sorted by name.
func (s *selections) sorted(key selection, pick func() []*Entry) []*Entry {
	s.mu.Lock()
	list, kept := s.lists[key]
	s.mu.Unlock()
	if kept {
		return list
	}
	if o := key.order; o == byName {
		list = pick()
	} else {
		list = slices.Clone(s.sorted(selection{scope: key.scope, team: key.team, order: byName}, pick))
		slices.SortFunc(list, func(a, b *Entry) int { return o.Compare(o.Place(a), o.Place(b)) })
	}
	s.keep(key, list)
	return list
}

// keep starts afresh when it is full, so that those who came first cannot shut later callers out.
func (s *selections) keep(key selection, list []*Entry) {
	const wordsOfAnEntry = 16
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lists == nil || s.words > mostSelected {
		s.lists = map[selection][]*Entry{}
		s.words = 0
	}
	s.lists[key] = list
	s.words += cap(list) + len(key.scope)/8 + wordsOfAnEntry
}
