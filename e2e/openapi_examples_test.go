package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/topicgate/topicgate/internal/app/demo"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

// example is a request as /docs fills it in.
type example struct {
	id, method, path string
	query            url.Values
	// blanks are the required parameters of the query that the reader must fill in.
	blanks          []string
	mediaType, body string
}

// examplesOf fails for a body that has no example, since Swagger UI then makes one up with every flag set.
func examplesOf(t *testing.T, doc *openapi3.T) (examples []example) {
	t.Helper()
	for _, path := range slices.Sorted(maps.Keys(doc.Paths.Map())) {
		for method, op := range doc.Paths.Value(path).Operations() {
			e := example{id: op.OperationID, method: method, path: path, query: url.Values{}}
			for _, parameter := range op.Parameters {
				e.fillParameter(t, parameter.Value)
			}
			if op.RequestBody != nil {
				e.fillBody(t, op.RequestBody.Value.Content)
			}
			examples = append(examples, e)
		}
	}
	return examples
}

func (e *example) fillParameter(t *testing.T, p *openapi3.Parameter) {
	t.Helper()
	values := []any{p.Example, p.Schema.Value.Example, p.Schema.Value.Default}
	first := slices.IndexFunc(values, func(value any) bool { return value != nil })
	switch {
	case first >= 0 && p.In != openapi3.ParameterInQuery:
		t.Errorf("%s: no value of %s can be right for every call", e.id, p.Name)
	case first >= 0:
		e.query.Set(p.Name, fmt.Sprint(values[first]))
	case p.Required && p.In == openapi3.ParameterInQuery:
		e.blanks = append(e.blanks, p.Name)
	}
}

func (e *example) fillBody(t *testing.T, content openapi3.Content) {
	t.Helper()
	for mediaType, media := range content {
		e.mediaType = mediaType
		switch value := media.Example.(type) {
		case nil:
			if !e.takesAFile() {
				t.Errorf("%s: its body has no example; add one to internal/tools/openapi/examples", e.id)
			}
		case string:
			e.body = value
		default:
			text, err := json.Marshal(value)
			mustInMove(t, err)
			e.body = string(text)
		}
	}
}

// takesAFile is true where Swagger UI shows a file picker, and fills nothing in.
func (e *example) takesAFile() bool { return e.mediaType == "application/octet-stream" }

// send fills in the names that only the reader knows.
func (e *example) send(t *testing.T, caller apitest.Client, names map[string]string) apitest.Reply {
	t.Helper()
	named := func(parameter string) string {
		name, known := names[strings.Trim(parameter, "{}")]
		if !known {
			t.Fatalf("the test has no value for %s", parameter)
		}
		return name
	}
	query := maps.Clone(e.query)
	for _, blank := range e.blanks {
		query.Set(blank, named(blank))
	}
	address := pathParameter.ReplaceAllStringFunc(e.path, named) + "?" + query.Encode()
	if e.mediaType == "" {
		return caller.In(t).AtRoot().Do(e.method, address, nil)
	}
	return caller.In(t).AtRoot().With("Content-Type", e.mediaType).Do(e.method, address, e.body)
}

func TestTheDocsPageOpensOnTopicsAndPlacesEveryRoute(t *testing.T) {
	doc := apitest.Document(t)
	declared := wire.Each(doc.Tags, func(tag *openapi3.Tag) string { return tag.Name })
	if len(declared) == 0 || declared[0] != "topics" {
		t.Fatalf("the tags are %q, want topics first", declared)
	}
	used := map[string]bool{}
	for _, item := range doc.Paths.Map() {
		for _, op := range item.Operations() {
			used[strings.Join(op.Tags, ",")] = true
		}
	}
	apitest.Equal(t, "the tags in api/doc.go", slices.Sorted(slices.Values(declared)), slices.Sorted(maps.Keys(used)))
}

func TestNoExampleSkipsAnApprovalOrLiftsABlock(t *testing.T) {
	for _, e := range examplesOf(t, apitest.Document(t)) {
		apitest.Lacks(t, e.id+"?"+e.query.Encode()+" "+e.body, "break_glass", "override")
	}
}

func TestEveryExampleWorksAsItStands(t *testing.T) {
	skipSlowIfShort(t)
	t.Parallel()
	requester, approver := startDemo(t)
	names := map[string]string{
		"cluster":         "demo",
		"topic":           "orders.cancelled",
		"group":           demo.LaggingGroup,
		"connect_cluster": demo.ConnectGroup,
		"connector":       demo.SourceConnector,
		"team":            "none",
	}
	for _, e := range examplesOf(t, apitest.Document(t)) {
		t.Run(e.id, func(t *testing.T) {
			switch {
			case e.takesAFile():
				apitest.Equal(t, "dry_run", e.query.Get("dry_run"), "true")
			case e.id == "getTeam": // the demo has no teams
				e.send(t, requester, names).Problem(404, "team-not-found")
			case e.id == "revokeToken":
				token := apitest.Decode[wire.Token](requester.In(t).Post("/tokens", nil), 201)
				e.send(t, requester, map[string]string{"id": token.ID}).Want(200)
			case strings.Contains(e.path, "/changes/{id}"):
				tryOnAChange(t, e, requester.In(t), approver.In(t))
			default:
				before := len(requester.In(t).Changes(""))
				requireSuccess(t, e.send(t, requester, names))
				apitest.Equal(t, "changes filed", len(requester.In(t).Changes(""))-before, 0)
			}
		})
	}
}

func tryOnAChange(t *testing.T, e example, requester, approver apitest.Client) {
	t.Helper()
	pending := requester.Post("/clusters/demo/topics", object{"name": "for-" + e.id}).Change(202)
	names := map[string]string{"id": *pending.ID}
	switch e.id {
	case "waitForChange":
		approver.ApproveOnly(pending)
	case "approveChange":
		// No digest that is filled in beforehand may approve a plan.
		e.send(t, approver, names).Problem(409, "digest-mismatch")
		e.body = regexp.MustCompile(`PASTE[A-Z ]+`).ReplaceAllString(e.body, pending.Digest)
	}
	requireSuccess(t, e.send(t, approver, names))
}

func requireSuccess(t *testing.T, reply apitest.Reply) {
	t.Helper()
	if reply.Status >= http.StatusMultipleChoices {
		t.Errorf("status %d\n%s", reply.Status, reply.Body)
	}
}

func startDemo(t *testing.T) (requester, approver apitest.Client) {
	t.Helper()
	program := apitest.Run(t, nil, "demo", "--listen", "127.0.0.1:0", "--data-dir", apitest.DataDir(t))
	program.WaitForLog(t, "Ctrl-C")
	t.Cleanup(program.Terminate)
	holderOf := func(variable string) apitest.Client {
		token := regexp.MustCompile(`export ` + variable + `=(\S+)`).FindStringSubmatch(program.Log())
		if token == nil {
			t.Fatalf("the demo did not print %s", variable)
		}
		return apitest.NewClient(t, program.URL(), token[1])
	}
	return holderOf("TOPICGATE_TOKEN"), holderOf("TOPICGATE_APPROVER_TOKEN")
}
