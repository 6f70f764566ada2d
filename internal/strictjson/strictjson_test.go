package strictjson

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/problem"
)

type options struct {
	DryRun bool `json:"dry_run,omitempty"`
}

type request struct {
	Name   string            `json:"name"`
	Count  *int32            `json:"count"`
	Labels map[string]string `json:"labels"`
	Items  []request         `json:"items"`
	Free   json.RawMessage   `json:"free"`
	options
}

var refusals = []struct {
	text          string
	kind          problem.Kind
	pointer, says string
}{
	{`{"naem": "a"}`, problem.UnknownField, "/naem", `did you mean "name"`},
	{`{"DRY_RUN": true}`, problem.UnknownField, "/DRY_RUN", `did you mean "dry_run"`},
	{`{"dry_run": true, "dry_run": false}`, problem.BadRequest, "/dry_run", "given twice"},
	{`{"dry_run": "true"}`, problem.BadRequest, "/dry_run", "true or false"},
	{`{"count": "3"}`, problem.BadRequest, "/count", `not the string "3"`},
	{`{"count": 1.5}`, problem.BadRequest, "/count", "whole number"},
	{`{"count": 2147483648}`, problem.BadRequest, "/count", "32 bits"},
	{`{"labels": {"a/b": null}}`, problem.BadRequest, "/labels/a~1b", "not null"},
	{`{"labels": {"\u0000": ""}}`, problem.BadRequest, "/labels/\x00", "NUL"},
	{`{"free": [{"a": "\u0000"}]}`, problem.BadRequest, "/free/0/a", "NUL"},
	{`{"items": [{}, null]}`, problem.BadRequest, "/items/1", "an object"},
	{`{"items": {"a": [1]}}`, problem.BadRequest, "/items", "a list"},
	{`[{}]`, problem.BadRequest, "", "the body must be an object"},
	{`null`, problem.BadRequest, "", "not null"},
	{"{\n \"name\": \"é\",}", problem.InvalidJSON, "", "line 2, column 14"},
	{`{"name": "a",}`, problem.InvalidJSON, "", "remove the comma"},
	{`{'name': 'a'}`, problem.InvalidJSON, "", "double quotes"},
	{`{“name”: 1}`, problem.InvalidJSON, "", "double quotes"},
	{`{"name": "a" // why` + "\n}", problem.InvalidJSON, "", "no comments"},
	{`{"name": "a`, problem.InvalidJSON, "", "closing quote or bracket"},
	{`name=a`, problem.InvalidJSON, "", "send an object"},
	{`{} {}`, problem.InvalidJSON, "", "column 4"},
	{`{"free":` + strings.Repeat("[", 64), problem.InvalidJSON, "", "nested more than 64"},
}

func TestRefusals(t *testing.T) {
	for _, c := range refusals {
		p := problem.As(Decode(c.text, new(request)))
		if p == nil || p.Kind != c.kind || len(p.Faults) != 1 || p.Faults[0].Pointer != c.pointer || !strings.Contains(p.Detail, c.says) {
			t.Errorf("%s: got %#v, want %s at %q that says %q", c.text, p, c.kind.Code, c.pointer, c.says)
		}
	}
}

func TestAcceptsWhatFits(t *testing.T) {
	brackets, deepest := strings.Repeat("[", 100), strings.Repeat("[", 63)+strings.Repeat("]", 63)
	var got request
	err := Decode(`{"name": "\"`+brackets+`", "count": null, "dry_run": true, "items": [{"count": -1}], "free": `+deepest+`}`, &got)
	want := request{Name: `"` + brackets, Items: []request{{Count: new(int32(-1))}}, Free: []byte(deepest), options: options{true}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAllFaultsComeAtOnce(t *testing.T) {
	var got []string
	for _, fault := range problem.As(Decode(`{"x": {"y": [1]}, "name": 1, "items": [{"count": []}]}`, new(request))).Faults {
		got = append(got, fault.Pointer)
	}
	if want := []string{"/x", "/name", "/items/0/count"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestListsAndFaultsAreBounded(t *testing.T) {
	decode := func(item string, n int) *problem.Problem {
		return problem.As(Decode(`{"items": [`+strings.Repeat(item+",", n-1)+item+`]}`, new(request)))
	}
	if p := decode("{}", maxMembers); p != nil {
		t.Errorf("at the limit: %v", p)
	}
	if p := decode("{}", maxMembers+1); p == nil || !strings.Contains(p.Detail, "split") {
		t.Errorf("past the limit: %v", p)
	}
	if p := decode("1", maxMembers); len(p.Faults) != problem.MaxFaults {
		t.Errorf("got %d faults", len(p.Faults))
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(`{"name": "a", "items": [{"count": 1, "labels": {"a": "b"}}], "free": [1e9]}`)
	for _, c := range refusals {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var got, want request
		if err := Decode(text, &got); err != nil {
			if p := problem.As(err); p == nil || p.Status/100 != 4 || p.Detail == "" {
				t.Fatalf("got %#v", err)
			}
			return
		}
		standard := json.NewDecoder(strings.NewReader(text))
		standard.DisallowUnknownFields()
		if err := standard.Decode(&want); err != nil || !reflect.DeepEqual(got, want) || strings.ContainsRune(got.Name, 0) {
			t.Fatalf("accepted as %+v; encoding/json gives %+v, %v", got, want, err)
		}
	})
}
