package console

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/testenv/apitest"
)

const (
	showPlan = "Show the plan"
	file     = "File for approval"
)

func (r rig) operationsOf(t *testing.T, page *apitest.Page) string {
	text, err := json.Marshal(r.read(page.Want(200)).Operations)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestANewTopicIsFiledWithItsAccessAfterItsPlan(t *testing.T) {
	r := start(t, apitest.Options{})
	plan := r.requester.Open(cluster).Follow("New topic").Press(showPlan,
		"name", " invoices ", "partitions", "6", "retention", "30 Days", "size_limit", "10 GiB", "labels", "tier = gold\r\n\r\n",
		"producer", "User:shop", "consumer", "User:books", "group", "books-*")
	plan.Want(200, "not filed", "30 days", "10 GiB", "It will need 1 approval")
	apitest.Equal(t, "changes after the plan", len(r.Admin.Changes("")), 0)
	apitest.Equal(t, "the name after going back", plan.Follow("Edit the request").Find("#name").AttrOr("value", ""), "invoices")

	filed := plan.Press(file, "reason", "for billing")
	apitest.Equal(t, "the reason", r.read(filed).Reason, "for billing")
	apitest.Contains(t, r.operationsOf(t, filed),
		`"topic":"invoices","partitions":6,"configs":{"retention.bytes":"10737418240","retention.ms":"2592000000"},"labels":{"tier":"gold"}`,
		`"topic":"invoices","principal":"User:shop","host":"*","as":"producer"`, `"group":"books-*","principal":"User:books","host":"*","as":"consumer"`)
}

func TestFaultsStandBesideTheirFieldsInWordsForAPerson(t *testing.T) {
	r := start(t, apitest.Options{})
	const reset = "/reset?group=email-sender&topic=notifications.email&"
	for _, c := range []struct{ form, field, says string }{
		{"/new-topic?name=", "name", "This is needed"},
		{"/new-topic?name=a+b", "name", "use only ASCII letters"},
		{"/new-topic?name=orders.created&partitions=2", "name", "edit it from its own page"},
		{"/new-topic?name=a&partitions=six", "partitions", "whole number"},
		{"/new-topic?name=a&partitions=0", "partitions", "This is 0; give 1 or more, or leave it empty"},
		{"/new-topic?name=a&replication_factor=9", "replication_factor", "set replication factor to 3 or less"},
		{"/new-topic?name=a&retention=6m", "retention", "minutes or months"},
		{"/new-topic?name=a&retention=6+months", "retention", "minutes, hours, days or weeks"},
		{"/new-topic?name=a&retention=7", "retention", "minutes, hours, days or weeks"},
		{"/new-topic?name=a&retention=1,5+days", "retention", "minutes, hours, days or weeks"},
		{"/new-topic?name=a&retention=1.000+days", "retention", "minutes, hours, days or weeks"},
		{"/new-topic?name=a&size_limit=1.000+MB", "size_limit", "thousands"},
		{"/new-topic?name=a&configs=delete.retention.ms%3D6m", "configs", "minutes or months"},
		{"/new-topic?name=a&configs=delete.retention.ms%3D1.000d", "configs", "thousands"},
		{"/rebalance?throttle=1.000+MB", "throttle", "thousands"},
		{"/rebalance?throttle=50+Mb", "throttle", "bits"},
		{"/new-topic?name=a&retention=0d", "retention", "as soon as it can"},
		{"/new-topic?name=a&size_limit=10", "size_limit", "with its unit"},
		{"/new-topic?name=a&min_in_sync=x", "min_in_sync", `This cannot be "x"`},
		{"/new-topic?name=a&configs=retension.ms%3D1", "configs", "did you mean"},
		{"/new-topic?name=a&configs=retention.ms%3D1", "configs", "under retention"},
		{"/new-topic?name=a&labels=a%3D1%0Ab", "labels", "Line 2"},
		{"/new-topic?name=a&producer=bob", "producer", `write "User:bob"`},
		{"/new-topic?name=a&producer=User:a&consumer=User:b&group=a*b", "group", "inside its name"},
		{"/new-topic?name=a&consumer=User:b", "group", "Name the group"},
		{"/topics/orders.created/edit?partitions=2", "partitions", "cannot make them fewer"},
		{"/topics/orders.created/grant?", "producer", "a producer, a consumer or both"},
		{"/reset?group=nope&topic=orders.created&to=latest", "group", "list of consumer groups."},
		{"/reset?group=fraud-scoring&topic=payments.authorized&to=latest", "group", "under Another change"},
		{reset + "to=time&time=yesterday", "time", "90 minutes ago"},
		{reset + "to=latest&time=2h", "time", "does not go with"},
		{reset + "to=shift", "by", "whole number"},
		{reset + "to=latest&partitions=9", "partitions", "no partition 9"},
		{reset + "to=latest&partitions=,", "partitions", "Give a list"},
		{"/drain?", "brokers", "at least one"},
		{"/drain?brokers=1", "brokers", "too few brokers"},
		{"/rebalance?throttle=50", "throttle", "Add a unit"},
		{"/request?operations=[{}]", "operations", "op"},
		{`/request?operations=[{"op":"purge","topic":"audit.logins","only_partitions":[]}]`, "operations", "only_partitions is empty"},
	} {
		page := r.requester.Open(cluster + c.form + "&preview")
		fault := apitest.Words(page.Find("#" + c.field + "-fault"))
		if page.Status < 400 || !strings.Contains(fault, c.says) || page.Find(".field .fault").Length() != 1 {
			t.Errorf("%s: want only %q beside %s, got %d %q", c.form, c.says, c.field, page.Status, apitest.Words(page.Find(".fault, .notice")))
		}
	}
}

func TestAnEditAsksOnlyForWhatWasEdited(t *testing.T) {
	r := start(t, apitest.Options{})
	r.kafka.Create("t", 2, 3, apitest.Configs{"retention.ms": "86400001", "retention.bytes": "1000001", "segment.ms": "60000", "flush.ms": "5", "cleanup.policy": "delete,compact"})
	r.Apply(object{"op": "update", "topic": "t", "description": "two\nlines", "labels": object{"a": "1", "b": "2"}})
	form := r.requester.Open(cluster + "/topics/t").Follow("Edit")
	form.Press(showPlan).Want(200, "Nothing to change")

	r.kafka.Set("t", "retention.ms", "-1")
	r.kafka.Set("t", "flush.ms", "9")
	plan := form.Press(showPlan, "size_limit", "", "configs", "flush.ms=5\r\nmax.message.bytes=2MiB", "labels", "a=1")
	apitest.Lacks(t, plan.URL.RawQuery, "description", "retention")
	filed := plan.Press(file)
	apitest.Equal(t, "the operations", r.operationsOf(t, filed),
		`[{"op":"update","topic":"t","configs":{"max.message.bytes":"2097152"},"remove_configs":["segment.ms","retention.bytes"],"remove_labels":["b"]}]`)
}

func TestAFormFilesOnce(t *testing.T) {
	r := start(t, apitest.Options{})
	blank := func() *apitest.Page {
		return r.requester.Open(cluster + "/groups/email-sender").Follow("Reset offsets")
	}
	fill := func(form *apitest.Page) *apitest.Page { return form.Press(showPlan, "to", "shift", "by", "1") }
	open := func() *apitest.Page { return fill(blank()) }
	tabs, form := make(chan *apitest.Page, 6), blank()
	plan := fill(form)
	for _, tab := range []*apitest.Page{plan, plan, plan, open(), open(), open()} {
		tabs <- tab
	}
	pages := atOnce(6, func() *apitest.Page { return (<-tabs).Press(file) })
	for _, page := range pages {
		apitest.Equal(t, "where each press ends", page.Want(200).URL.Path, pages[0].URL.Path)
	}
	open().Want(200, "You have filed this already", "It is still open")
	r.Approver.Approve(r.read(pages[0])).Change(200)

	// A shift can be planned again and again, so only the form's address tells a repeat.
	plan.Press(file, "reason", "another reason").Want(200, "applied", "keeps its first reason")
	fill(r.requester.Open(form.URL.String())).Want(200, "You have filed this already")
	back := r.requester.Open(plan.URL.String()).Want(200, "You have filed this already")
	apitest.Equal(t, "changes", len(r.Admin.Changes("")), 1)
	back.Follow("start a new request").Press(file).Want(200, "pending")
}

func TestAPlanThatHasChangedSinceItWasShownIsNotFiled(t *testing.T) {
	r := start(t, apitest.Options{Cluster: "approvals: {low: 0}"})
	r.kafka.Create("t", 1, 3, apitest.Configs{"retention.ms": "1000000"})
	page := r.requester.Open(cluster+"/topics/t/edit").Press(showPlan, "retention", "30 days").Want(200, "applied as soon as you file it")
	for _, millis := range []string{"2000000", "3000000"} { // with no approver to read it, it never may differ
		r.kafka.Set("t", "retention.ms", millis)
		page = page.Press("File and apply", "reason", "kept").Want(409, "nothing was filed", millis, "kept")
	}
	apitest.Equal(t, "changes", len(r.Admin.Changes("")), 0)

	page = r.requester.Open(cluster + "/reset?group=email-sender&topic=notifications.email&to=latest&preview")
	r.kafka.Produce("notifications.email", 0, 1)
	page = page.Press(file).Want(409, "362 records")
	r.kafka.Produce("notifications.email", 0, 1)
	page.Press(file).Want(200, "pending", "363 records", "not quite the one that you read")

	page = r.requester.Open(cluster + "/topics/t/edit?preview&retention=90+days&partitions=2")
	r.kafka.Set("t", "retention.ms", "4000000")
	page = page.Press(file).Want(409, "medium risk")
	r.kafka.Set("t", "retention.ms", "-1")
	page.Press(file).Want(409, "high risk")
}

func TestABlockIsShownAndCanBeOverriddenWithAReason(t *testing.T) {
	r := start(t, apitest.Options{})
	blocked := r.requester.Open(cluster+"/topics/platform.blue").Follow("Delete").Want(422, "This change is blocked", "special-topic-deleted")
	apitest.Equal(t, "forms", blocked.Find("main form").Length(), 0)
	plan := blocked.Follow("ask with an override").Want(200, "It overrides a guard")
	filed := plan.Press(file).Want(400, "takes a reason").Press(file, "reason", "retired").Want(200, "It overrides a guard")
	r.approver.Open(filed.URL.Path).Want(200, "only an admin")
}

func TestAFindingLeadsToItsFix(t *testing.T) {
	r := start(t, apitest.Options{})
	filed := r.requester.Open(cluster).Want(200, "3 findings").Follow("Request the fix").Press(file)
	apitest.Equal(t, "the reason", r.read(filed).Reason, "fix policy-loses-data")
	r.Approver.Approve(r.read(filed)).Change(200)
	r.requester.Open(cluster).Want(200, "2 findings")
	apitest.Lacks(t, r.SignIn(apitest.Token(apitest.Viewer)).Open(cluster).Want(200, "2 findings").Words(), "Request the fix", "New topic")
}

func TestAFormThatIsTooLongKeepsWhatWasTyped(t *testing.T) {
	r := start(t, apitest.Options{})
	typed := "[" + strings.Repeat(`{"op": "create", "topic": "a"},`, 2000) + "]"
	page := r.requester.Open(cluster).Follow("Another change").Press(showPlan, "operations", typed).Want(413, "too much for one form")
	apitest.Equal(t, "the field", page.Find("#operations").Text(), typed)
	page.Press(showPlan, "operations", `[{"op": "create", "topic": "a"}]`).Press(file).Want(200, "pending")
}
