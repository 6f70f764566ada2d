package e2e

import (
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-chi/chi/v5"

	"github.com/topicgate/topicgate/api"
	"github.com/topicgate/topicgate/docs"
	"github.com/topicgate/topicgate/internal/testenv/apitest"
	"github.com/topicgate/topicgate/internal/wire"
)

var pathParameter = regexp.MustCompile(`\{\w+\}`)

// fill makes a path from one of the OpenAPI document.
func fill(path, topic, id string) string {
	return pathParameter.ReplaceAllString(strings.NewReplacer("{cluster}", "main", "{topic}", topic, "{id}", id).Replace(path), "x")
}

func TestTheRoutersRoutesAreThoseOfTheDocument(t *testing.T) {
	var served, documented []string
	err := chi.Walk(new(api.Server).Handler().(chi.Routes), func(method, route string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		if !slices.Contains([]string{"/", "/docs", "/docs/*", "/openapi.json"}, route) {
			served = append(served, method+" "+route)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	for path, item := range apitest.Document(t).Paths.Map() {
		for method := range item.Operations() {
			documented = append(documented, method+" "+path)
		}
	}
	slices.Sort(served)
	slices.Sort(documented)
	apitest.Equal(t, "routes", served, documented)
}

func TestEachRouteTakesATokenAndTheDocumentedParameters(t *testing.T) {
	s, _, _ := onSimulated(t, apitest.Options{})
	word := regexp.MustCompile(`[a-z_]+`)
	for path, item := range apitest.Document(t).Paths.Map() {
		if !strings.HasPrefix(path, apitest.Prefix) {
			continue
		}
		for method, operation := range item.Operations() {
			t.Run(operation.OperationID, func(t *testing.T) {
				target := fill(path, "orders.created", "chg_0")
				for _, token := range []string{"", apitest.Token("stranger")} {
					reply := apitest.NewClient(t, s.URL, token).AtRoot().Do(method, target, nil)
					reply.Problem(401, "unauthenticated", "token")
					apitest.Contains(t, reply.Header.Get("WWW-Authenticate"), "Bearer")
				}

				var documented []string
				for _, parameter := range operation.Parameters {
					if parameter.Value.In == "query" {
						documented = append(documented, parameter.Value.Name)
					}
				}
				body := map[string]any{"createChange": object{"operations": []object{create("a")}}}[operation.OperationID]
				refusal := s.Admin.In(t).AtRoot().Do(method, target+"?zzzzzzzzzz=1", body).Problem(400, "unknown-parameter")
				_, hint, _ := strings.Cut(refusal.Detail, "use one of: ")
				read := word.FindAllString(hint, -1)
				slices.Sort(read)
				slices.Sort(documented)
				apitest.Equal(t, "the parameters in: "+refusal.Detail, read, documented)
			})
		}
	}
}

func TestMistakesInTheURLAreProblems(t *testing.T) {
	s, _, _ := onSimulated(t, apitest.Options{})
	s.Viewer.Get("/topics").Problem(404, "not-found", "/docs")
	s.Viewer.AtRoot().Get("/nothing").Problem(404, "not-found", "/api/v1")
	s.Viewer.Get("/clusters/mian/topics").Problem(404, "cluster-not-found", `"main"`)
	s.Viewer.Get("/changes/chg_0").Problem(404, "change-not-found")
	s.Viewer.Get(topics+"/a%2Fb%20c").Problem(404, "topic-not-found", "a/b c")
	s.Viewer.Get("/changes/%00").Problem(400, "bad-request")
	s.Viewer.Get(topics+"?onwer=shop").Problem(400, "unknown-parameter", `"owner"`)

	reply := s.Admin.Do(http.MethodPut, topics+"/orders.created", nil)
	reply.Problem(405, "method-not-allowed", "PATCH")
	apitest.Equal(t, "Allow", reply.Header.Get("Allow"), "GET, PATCH, DELETE")
}

func TestTheRootRoutesNeedNoToken(t *testing.T) {
	s, _, _ := onSimulated(t, apitest.Options{})
	anyone := apitest.NewClient(t, s.URL, "").AtRoot()
	anyone.Get("/healthz").Want(200)
	anyone.Get("/readyz").Want(200)
	apitest.Equal(t, "the document is served", anyone.Get("/openapi.json").Want(200).Body == string(docs.OpenAPI), true)
	apitest.Equal(t, "Location", anyone.Get("/").Want(302).Header.Get("Location"), "docs")
	apitest.Contains(t, anyone.Get("/docs").Want(200).Body, "swagger-ui")
}

func TestLogLinesAreJSONWithRequestIDsAndNoTokens(t *testing.T) {
	s, _, _ := onSimulated(t, apitest.Options{})
	s.As("stranger").Get("/me").Want(401)
	s.Viewer.With("X-Request-Id", "trace-1").Get(topics + "/a%0Ab").Want(404)
	s.Stop()

	var traced []object
	for line := range strings.Lines(s.Log()) {
		var entry object
		if err := json.Unmarshal([]byte(line), &entry); err != nil {
			t.Errorf("%v in the line %s", err, line)
		} else if entry["request_id"] == "trace-1" {
			traced = append(traced, object{"subject": entry["subject"], "status": entry["status"]})
		}
	}
	apitest.Equal(t, "lines of the request", traced, []object{{"subject": apitest.Viewer, "status": 404.0}})
	apitest.Lacks(t, s.Log(), apitest.Token(""))
}

func TestTextViewsShowUsersTextAsText(t *testing.T) {
	s, _, _ := onSimulated(t, apitest.Options{Cluster: "approvals: {high: 2}", Config: "public_url: https://topics.example.com/"})
	const hostile = "red\x1b[31m\a\r\u009b\u202e\nFORGED: line"
	s.Apply(object{"op": "update", "topic": "orders.created", "owner": "shop\u202e", "description": hostile, "labels": object{"note": hostile}})
	change := s.Requester.Patch(topics+"/orders.created", object{"configs": object{"retention.ms": "1d"}, "description": hostile + "!", "reason": hostile}).Change(202)
	s.Approver.Post(apitest.Path(change)+"/approve", object{"digest": change.Digest, "comment": hostile}).Want(202)
	apitest.Equal(t, "the description in JSON", s.Viewer.Topic("orders.created").Description, hostile)

	terminal := s.Viewer.With("Accept", "text/plain")
	for path, phrases := range map[string][]string{
		"/me":                      {apitest.Viewer},
		"/clusters":                {"main"},
		apitest.Main:               {"topicgate-demo-cluster"},
		topics:                     {"NAME", "orders.created", "shop"},
		topics + "/orders.created": {"min.insync.replicas", "FORGED"},
		topics + "/%1B%5B31m":      {"topic-not-found"},
		"/changes":                 {*change.ID, "1/2"},
		apitest.Path(change):       {"(7d)", "(1d)", "high", "FORGED"},
		"/history":                 {"change.approved", "FORGED"},
	} {
		reply := terminal.Get(path)
		apitest.Contains(t, reply.Header.Get("Content-Type"), "text/plain")
		apitest.Contains(t, reply.Body, phrases...)
		apitest.Lacks(t, reply.Body, "\x1b", "\a", "\r", "\u009b", "\u202e", "\nFORGED")
	}
	apitest.Contains(t, lastLine(terminal.Get(apitest.Path(change)).Body), "curl", "https://topics.example.com/api/v1"+apitest.Path(change)+"/approve", change.Digest)
	apitest.Decode[wire.Me](terminal.Get("/me?format=json"), 200)
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return text[strings.LastIndexByte(text, '\n')+1:]
}
