package inventory

import (
	"slices"

	"github.com/topicgate/topicgate/service/rules"
)

// holdings is what one team has in a snapshot.
type holdings struct {
	topics     []*Entry // sorted by name
	unreadable []string // listed by Kafka, but not described
}

// auditTeams files the topics under their teams, and adds the findings on teams that are over a limit.
func (s *Snapshot) auditTeams() {
	teams := s.env.Owners.Teams()
	s.byTeam = make(map[string]*holdings, len(teams))
	for _, team := range teams {
		s.byTeam[team.Name] = &holdings{}
	}
	for _, entry := range s.Topics {
		if held := s.byTeam[entry.Team]; held != nil {
			held.topics = append(held.topics, entry)
		}
	}
	for name := range s.Unreadable {
		if held := s.byTeam[s.env.Owners.TeamOf(name)]; held != nil {
			held.unreadable = append(held.unreadable, name)
		}
	}
	for _, team := range teams {
		finding, undecided := rules.AuditTeam(team, s.TeamCount(team.Name))
		if finding != nil {
			s.Findings = append(s.Findings, *finding)
		}
		if undecided && !slices.Contains(s.Undecided, rules.TeamLimit) {
			s.Undecided = append(s.Undecided, rules.TeamLimit)
		}
	}
}

// TeamTopics returns a team's topics by name, and the names of its topics that Kafka would not describe. Neither is to be modified.
func (s *Snapshot) TeamTopics(team string) (topics []*Entry, unreadable []string) {
	if held := s.byTeam[team]; held != nil {
		return held.topics, held.unreadable
	}
	return nil, nil
}

// TeamCount counts a team's topics and partitions.
func (s *Snapshot) TeamCount(team string) rules.TeamCount {
	topics, unreadable := s.TeamTopics(team)
	count := rules.TeamCount{Topics: len(topics), Unreadable: len(unreadable)}
	for _, entry := range topics {
		count.Partitions += len(entry.Partitions)
	}
	for _, name := range unreadable {
		if s.Topic(name) == nil { // otherwise it is counted above, as it was last seen
			count.Topics++
		}
	}
	return count
}
