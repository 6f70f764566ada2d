//go:build bench && linux

package bench

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/topicgate/topicgate/internal/testenv"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/testenv/benchtable"
)

const (
	teamCount  = 500
	teamTopics = 100
)

// teamPattern gives every second team a pattern that begins with a wildcard.
func teamPattern(team int) string {
	if team%2 == 0 {
		return fmt.Sprintf("team%03d.*", team)
	}
	return fmt.Sprintf("*.team%03d", team)
}

// manyTeams is a config whose members are named for what they are in. "granted" and "mixed" have a grant beside a team.
func manyTeams() string {
	var text strings.Builder
	text.WriteString("rate_limit: 0\nteams:\n")
	for i := range teamCount {
		members := []string{fmt.Sprintf(`"group:team%03d"`, i)}
		members = append(members, map[int][]string{0: {"prefix"}, 1: {"suffix", "granted", "mixed"}}[i]...)
		if i%25 == 0 {
			members = append(members, "several")
		}
		// The set keeps a name that begins with one team and ends with another from matching both.
		pattern := strings.Replace(teamPattern(i), "*.", "[!t]*.", 1)
		fmt.Fprintf(&text, "  - {name: team%03d, members: [%s], approvers: [\"group:leads%03d\"], topics: [%q], limits: {topics: 200}}\n",
			i, strings.Join(members, ", "), i, pattern)
	}
	text.WriteString(`auth:
  grants:
    - {to: [granted], role: viewer, topics: ["team01*"]}
    - {to: [mixed], role: viewer, topics: ["*7.team*"]}
  tokens:
`)
	for _, subject := range []string{"prefix", "suffix", "several", "granted", "mixed"} {
		fmt.Fprintf(&text, "    - {subject: %s, token: %s}\n", subject, apitest.Token(subject))
	}
	return text.String()
}

// teams measures 500 teams with 50,000 topics on kfake, against an admin and against a service with no teams.
func teams(t *testing.T, rows *benchtable.Table) {
	fake, err := kfake.NewCluster(kfake.NumBrokers(1))
	must(t, err)
	t.Cleanup(fake.Close)
	r := &rig{t: t, rows: rows, brokers: fake.ListenAddrs()}
	r.bare = newBare(t, r.brokers)
	for i := range teamCount * teamTopics {
		r.names = append(r.names, strings.Replace(teamPattern(i%teamCount), "*", fmt.Sprintf("events-%05d", i/teamCount), 1))
	}
	r.bare.fill(r.names, 0)

	options := func(config string) apitest.Options {
		return apitest.Options{Brokers: r.brokers, Binary: !*inProcess, Cluster: "sampling: false", Config: config}
	}
	withTeams, without := options(manyTeams()), options("rate_limit: 0")
	startAndStop := func(o apitest.Options) func() {
		o.Brokers = apitest.Simulated(t).Brokers
		o.Database = testenv.Database(t)
		return func() { apitest.Start(t, o).Stop() }
	}
	starts := medians(5, startAndStop(withTeams), startAndStop(without))
	rows.Add("Start and stop with 500 teams", benchtable.Millis(starts[0]), "with none "+benchtable.Millis(starts[1]),
		benchtable.Millis(starts[0]-starts[1])+" more", "1 s more", starts[0]-starts[1] < time.Second, "")

	plain := r.in(t)
	r.service, plain.service = apitest.Start(t, withTeams), apitest.Start(t, without)
	const refresh, all = apitest.Topics + "?fresh&limit=1", `"total":50000,`
	refreshes := medians(7, r.get(apitest.Admin, refresh, all), plain.get(apitest.Admin, refresh, all))
	rows.Compare("kfake, a refresh of 50,000 topics with 500 teams", refreshes[0], "with none", refreshes[1], benchtable.Within(1.2), "")
	plain.service.Stop()

	membersPages(r)
	call(t, r.service, apitest.Admin, http.MethodGet, "/teams?fresh&limit=1", "", `"total":500,`)
	lists := medians(20, r.get(apitest.Admin, "/teams?limit=1000", `"topics":100,`), r.pages(apitest.Topics, "", all))
	rows.Compare("All 500 teams with their figures", lists[0], "all their topics", lists[1], benchtable.Within(1), "")
}

// membersPages adds the worst of each kind of member in each order, and the same for the first page after a refresh.
func membersPages(r *rig) {
	type page struct{ subject, filter, total string }
	pages := []page{
		{"prefix", "", "100"},
		{"suffix", "", "100"},
		{"several", "", "2000"},
		{"mixed", "", "2590"},
		{"several", "&team=team025", "100"},
		{apitest.Admin, "&team=team001", "100"},
	}
	type result struct {
		ours, admins time.Duration
		what         string
	}
	worst := func(results []result) result {
		ratio := func(x result) float64 { return float64(x.ours) / float64(x.admins) }
		return slices.MaxFunc(results, func(a, b result) int { return cmp.Compare(ratio(a), ratio(b)) })
	}
	var warm []result
	for _, sort := range []string{"name", "-name", "size", "-size", "partitions", "-partitions"} {
		path := apitest.Topics + "?sort=" + sort
		for _, p := range pages {
			times := medians(100, r.get(p.subject, path+p.filter, `"total":`+p.total+","), r.get(apitest.Admin, path, `"total":50000,`))
			warm = append(warm, result{times[0], times[1], p.subject + p.filter + ", sort=" + sort})
			r.t.Logf("%s%s, sort=%s: %v against %v", p.subject, p.filter, sort, times[0], times[1])
		}
	}
	w := worst(warm)
	r.rows.Compare("A member's page of 100 of those topics, the worst of 6 callers in 6 orders", w.ours, "an admin's", w.admins, benchtable.Within(2), w.what)

	first := map[string][]time.Duration{}
	for range 5 {
		r.get(apitest.Admin, apitest.Topics+"?fresh&limit=1&sort=-name", "")()
		for _, subject := range []string{apitest.Admin, "prefix", "suffix", "several", "granted", "mixed"} {
			first[subject] = append(first[subject], timed(r.get(subject, apitest.Topics+"?", `"total":`)))
		}
	}
	median := func(subject string) time.Duration { return quantile(first[subject], 0.5) }
	r.rows.Compare("A member's first page by name after a refresh", max(median("prefix"), median("suffix")), "an admin's", median(apitest.Admin), benchtable.Within(2),
		fmt.Sprintf("in 20 teams %s; with a grant on team01* too %s, or on *7.team* %s",
			benchtable.Millis(median("several")), benchtable.Millis(median("granted")), benchtable.Millis(median("mixed"))))
}
