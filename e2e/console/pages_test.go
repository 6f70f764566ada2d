package console

import (
	"fmt"
	"html"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/testenv/apitest"
)

const connect = "connect: [{name: etl, config_topic: platform.blue, offset_topic: platform.green, status_topic: platform.amber}]"

func column(page *apitest.Page, selector string) (texts []string) {
	for _, found := range page.Find(selector).EachIter() {
		texts = append(texts, apitest.Words(found))
	}
	return texts
}

func TestTheInboxPutsFirstWhatEachPersonCameFor(t *testing.T) {
	r := start(t, apitest.Options{})
	r.approver.Open("/ui/").Want(200, "Nothing is waiting for your approval")
	r.ask(create("a"))
	apitest.Equal(t, "a requester's", column(r.requester.Open("/ui/").Want(200, "Your requests a: create"), "main h2"), []string{"Your requests", "Running"})
	r.approver.Open("/ui/").Want(200, "Waiting for you a: create")
}

func TestTopicsAreFilteredSortedAndPagedByTheAddress(t *testing.T) {
	r := start(t, apitest.Options{})
	page := r.requester.Open(cluster+"/topics").Press("Filter", "q", "PAYMENTS").Want(200, "4 topics, read").Follow("Size")
	apitest.Equal(t, "by size", column(page, "tbody th a"), []string{"payments.authorized", "payments.captured", "payments.refunds", "payments.dead-letter"})
	apitest.Equal(t, "the order after another search", page.Press("Filter", "q", "orders").URL.Query().Get("sort"), "-size")
	page.Follow("payments.refunds").Want(200, "Replication factor 3")
	r.requester.Open(cluster+"/topics?q=zzz&utm_source=chat").Want(200, "No topic matches")
	r.requester.Open(cluster+"/topics?broker=x").Want(400, "use a whole number")

	for i := range 60 {
		r.kafka.Create(fmt.Sprintf("many-%02d", i), 1, 1, nil)
	}
	last := r.requester.Open(cluster + "/topics?q=many").Follow("Refresh").Follow("Next")
	apitest.Equal(t, "the next page reads Kafka again", last.URL.Query().Has("fresh"), false)
	apitest.Equal(t, "the second page", column(last, "tbody th a")[0], "many-50")
}

func TestAClusterShowsConnectsTopicsByTheirFindings(t *testing.T) {
	r := start(t, apitest.Options{Cluster: connect})
	page := r.requester.Open(cluster).Want(200, "Broker 2", "25% of 100.0 GiB")
	apitest.Equal(t, "sound", column(page, `.box[data-tone=sound] strong`), []string{"platform.blue", "platform.amber"})
	apitest.Equal(t, "critical", column(page, `.box[data-tone=critical] strong`), []string{"platform.green"})
	page.Follow("platform.green").Want(200, "Kafka Connect depends on this topic", "Request the fix")
	page.Follow("Its connectors").Want(200, "inventory-cdc", "last recorded")
}

func TestTheHistoryIsFilteredAndDownloaded(t *testing.T) {
	r := start(t, apitest.Options{})
	r.Apply(create("a"))
	r.Requester.Post(apitest.Topics, object{"name": "b", "reason": "=1+1"}).Change(202)
	page := r.requester.Open("/ui/history").Press("Filter", "type", "change.requested", "since", "24h")
	apitest.Equal(t, "events", page.Find("main .rows li").Length(), 2)
	file := page.Follow("Download as CSV")
	apitest.Equal(t, "the file", file.HTML, r.Requester.Get("/history?type=change.requested&format=csv").Want(200).Body)
	apitest.Contains(t, file.Header.Get("Content-Disposition"), "attachment; filename=history-")
	page.Press("Filter", "since", "tuesday").Want(400, "use a time such as")
}

func TestPagesSayWhenKafkaIsAway(t *testing.T) {
	r := start(t, apitest.Options{})
	proxy := apitest.NewProxy(t, r.kafka.Brokers)
	options := r.Options
	options.Brokers = proxy.Brokers
	s := apitest.Start(t, options)
	b := r.approver.At(s.URL)
	b.Open(cluster).Want(200)
	_, path := r.ask(create("a"))
	pending := b.Open(path)

	proxy.Cut()
	s.Admin.Get(apitest.Topics + "?fresh").Want(503)
	for _, list := range []string{"", "/topics", "/findings"} {
		b.Open(cluster+list).Want(200, "This is what was last seen")
	}
	b.Open(cluster+"/topics/orders.created").Want(503, "Kafka cannot be reached", "Try again")
	pending.Press("Approve and apply").Want(503, "Approve and apply")
	b.At(apitest.Start(t, options).URL).Open(cluster).Want(200, "has not been read yet")
}

// Every link that a page offers is opened, so each template runs on real answers.
func TestEveryLinkWorksAndUsersTextStaysText(t *testing.T) {
	const nasty = `"><script>x()</script>{{.}}'` + "\u202e/?#%"
	r := start(t, apitest.Options{Cluster: connect, Config: `teams: [{name: shop, members: [rita], topics: ["orders.*"], limits: {topics: 2}}]`})
	var offsets kadm.Offsets
	offsets.AddOffset("orders.created", 0, 1, -1)
	if err := r.kafka.Admin.CommitAllOffsets(t.Context(), nasty, offsets); err != nil {
		t.Fatal(err)
	}
	r.Admin.Topics("fresh")
	r.Apply(object{"op": "update", "topic": "audit.logins", "owner": "<b>x</b>", "description": nasty, "labels": object{"a": "<i>"}})
	r.Requester.Post(apitest.Main+"/changes", object{"reason": nasty, "source": nasty, "operations": []object{
		{"op": "reset_offsets", "group": nasty, "topic": "orders.created", "to": "earliest"},
		{"op": "move_replicas", "topic": "payments.dead-letter", "replicas": []object{{"partition": 0, "brokers": []int{2, 1, 0}}}},
		{"op": "grant", "principal": "User:<u>", "as": "producer", "topic": "orders.created"},
	}}).Change(202)

	b := r.SignIn(apitest.Token(apitest.Admin))
	static := len(b.Open("/ui/static/console.css").HTML) + len(b.Open("/ui/static/console.js").HTML) + len(b.Open("/ui/static/icon.svg").HTML)
	seen, queue, withText := map[string]bool{}, []string{r.URL + "/ui/", r.URL + cluster + "/topics?q=" + url.QueryEscape(nasty)}, 0
	for ; len(queue) > 0; queue = queue[1:] {
		page := b.Open(queue[0])
		if page.Status != 200 && page.Status != 422 || strings.Contains(page.HTML, "ZgotmplZ") {
			t.Errorf("%s: %d %s", queue[0], page.Status, page.Words())
		}
		if strings.HasSuffix(page.URL.Path, ".csv") {
			continue
		}
		apitest.Lacks(t, page.HTML, "<script>", "<b>x", "<i>", "<u>", "\u202e", " style=", "&lt;nil&gt;", "0xc0")
		if size := static + len(page.HTML); size >= 100_000 {
			t.Errorf("a first load of %s takes %d bytes", queue[0], size)
		}
		if strings.Contains(html.UnescapeString(page.HTML), `"><script>x()</script>{{.}}'\u202e/?#%`) {
			withText++
		}
		for _, link := range page.Find("a[href]").EachIter() {
			to, _ := page.URL.Parse(link.AttrOr("href", ""))
			if to.Fragment = ""; !seen[to.String()] && !to.Query().Has("once") && !to.Query().Has("sort") && !to.Query().Has("fresh") {
				seen[to.String()] = true
				queue = append(queue, to.String())
			}
		}
	}
	if len(seen) < 100 || withText < 8 {
		t.Errorf("opened %d pages, of which %d have the text", len(seen), withText)
	}
}

func TestALargeChangeOpensOnItsTotalsAndWorstSteps(t *testing.T) {
	r := start(t, apitest.Options{})
	operations := []object{{"op": "delete", "topic": "audit.logins"}, set("orders.created", "segment.ms", "1h")}
	for i := len(operations); i < 10_000; i++ {
		operations = append(operations, create(fmt.Sprintf("large-%05d", i)))
	}
	_, path := r.ask(operations...)
	page := r.approver.Open(path).Want(200, "10,000 steps, the worst first", "1 to 20 of 10,000")
	apitest.Equal(t, "totals", column(page, ".totals li"), []string{"1 × delete, losing data", "9,998 × create", "1 × set configs"})
	steps := column(page, ".steps h3")
	apitest.Contains(t, steps[0], "audit.logins: delete")
	apitest.Contains(t, steps[1], "segment.ms")
	if len(page.HTML) > 50_000 {
		t.Errorf("the page takes %d bytes", len(page.HTML))
	}
	page.Follow("Next").Want(200, "21 to 40 of 10,000", "Approve and apply")
	r.approver.Open(path+"?steps=9999").Want(200, "9,981 to 10,000")
}

func TestALongDiffHasAPageOfItsOwn(t *testing.T) {
	r := start(t, apitest.Options{})
	_, path := r.ask(create("a"), object{"op": "purge", "topic": "web.clickstream"})
	page := r.approver.Open(path).Follow("Show all 24 rows")
	apitest.Equal(t, "rows", page.Find(".diff tbody tr").Length(), 24)
	page.Follow("All steps").Want(200, "a: create")
}

func TestWhatCouldNotBeCheckedIsNotShownAsSound(t *testing.T) {
	r := start(t, apitest.Options{Cluster: connect})
	proxy := apitest.NewProxy(t, r.kafka.Brokers)
	proxy.Rewrite(kmsg.DescribeConfigs, func(response kmsg.Response) {
		resources := response.(*kmsg.DescribeConfigsResponse).Resources
		for i := range resources {
			resources[i].ErrorCode = kerr.TopicAuthorizationFailed.Code
			resources[i].Configs = nil
		}
	})
	options := r.Options
	options.Brokers = proxy.Brokers
	b := r.requester.At(apitest.Start(t, options).URL)
	b.Open(cluster+"/findings").Want(200, "not everything could be checked")
	page := b.Open(cluster).Want(200, "not everything could be checked")
	apitest.Equal(t, "the boxes", column(page, ".box[data-tone=unknown] p"), slices.Repeat([]string{"not fully checked"}, 3))
	b.Open(cluster+"/topics/orders.created/edit").Want(200, "settings could not be read")
}
