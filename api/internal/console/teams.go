package console

import "github.com/topicgate/topicgate/internal/wire"

const teamsPerPage = 20

func showTeams(v *visit) error {
	teams, _, err := filtered(v, listTeams, nil, teamsPerPage)
	if err != nil {
		return err
	}
	return v.show("teams", frame{Title: "Teams", Section: "teams"}, struct {
		wire.List[wire.Team]
		Pager pager
	}{teams, v.cursorPager("teams", teams.NextCursor)})
}
