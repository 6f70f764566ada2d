//go:build bench && linux

package bench

import (
	"bytes"
	"fmt"
	"net/http"
	"net/url"
	"testing"

	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/testenv/benchtable"
)

// console compares each page from the snapshot with the JSON of the same items. Neither asks Kafka, so kfake will do.
func console(t *testing.T, rows *benchtable.Table) {
	for _, times := range []int{1, 10} {
		t.Run(fmt.Sprint(times), func(t *testing.T) {
			r := startSimulatedRig(t, rows, times)
			size := fmt.Sprintf("%d,000 topics", times*topicCount/1000)
			unseenTopics(r, size)
			pages(r, size)
			if times == 1 {
				largeChangePage(r)
			}
		})
	}
}

// unseenTopics asks for other topics each time, so that neither their HTML nor their JSON has been kept.
func unseenTopics(r *rig, size string) {
	load, team := r.pageLoader(), 0
	path := func() string { return fmt.Sprintf("%s?q=team-%02d", apitest.Topics, team) }
	took := medians(40, func() { load("/ui"+path(), "team-") }, func() {
		r.get(apitest.Admin, path()+"&limit=50", `"as_of"`)()
		team++
	})
	r.rows.Compare("The page of topics that nobody has listed yet, at "+size, took[0], "its JSON", took[1], benchtable.Within(2), "")
}

func pages(r *rig, size string) {
	load := r.pageLoader()
	const main = apitest.Main
	for _, page := range []struct {
		name, path, phrase string
		json               []string
	}{
		{"topics", "/topics", "team-00.", []string{"/topics?limit=50"}},
		{"topics, searched and by size", "/topics?q=events&sort=-size", ".events-", []string{"/topics?q=events&sort=-size&limit=50"}},
		{"groups", "/groups", "team-", []string{"/consumer-groups?limit=50"}},
		{"findings", "/findings", `class="finding"`, []string{"/findings?limit=50"}},
		{"a cluster", "", "Broker 0", []string{"", "/findings?limit=5", "/brokers", "/connect-clusters"}},
	} {
		var length int
		took := medians(1000, func() { length = load("/ui"+main+page.path, page.phrase) }, func() {
			for _, path := range page.json {
				r.get(apitest.Admin, main+path, `"as_of"`)()
			}
		})
		r.rows.Compare("The page of "+page.name+", at "+size, took[0], "its JSON", took[1], benchtable.Within(2), fmt.Sprintf("%d kB", length/1000))
	}
}

func largeChangePage(r *rig) {
	operations := make([]apitest.Object, 10_000)
	for i := range operations {
		operations[i] = apitest.Object{"op": "create", "topic": fmt.Sprintf("large-%05d", i)}
	}
	path := apitest.Path(r.service.Requester.Request(operations...).Change(http.StatusAccepted))
	load := r.pageLoader()
	var length int
	took := medians(20, func() { length = load("/ui"+path, "10,000 steps") }, r.get(apitest.Admin, path+"?limit=20", `"steps"`))
	r.rows.Compare("The page of a change of 10,000 steps", took[0], "20 steps as JSON", took[1], benchtable.Within(2), fmt.Sprintf("%d kB", length/1000))
}

// pageLoader signs in, and returns what reads a whole page as call reads JSON. That returns the page's length.
func (r *rig) pageLoader() func(path, phrase string) int {
	address, err := url.Parse(r.service.URL + "/ui/")
	must(r.t, err)
	cookie := r.service.SignIn(apitest.Token(apitest.Admin)).Jar.Cookies(address)[0]
	var page bytes.Buffer
	return func(path, phrase string) int {
		request, _ := http.NewRequest(http.MethodGet, r.service.URL+path, nil)
		request.AddCookie(cookie)
		response, err := client.Do(request)
		must(r.t, err)
		defer response.Body.Close()
		page.Reset()
		if _, err := page.ReadFrom(response.Body); err != nil || response.StatusCode != http.StatusOK || !bytes.Contains(page.Bytes(), []byte(phrase)) {
			r.t.Fatalf("%s: want 200 with %s, got %d %.3000s (%v)", path, phrase, response.StatusCode, &page, err)
		}
		return page.Len()
	}
}
