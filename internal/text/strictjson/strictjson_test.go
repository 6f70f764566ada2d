package strictjson

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"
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
	kind          Kind
	pointer, says string
}{
	{`{"naem": "a"}`, UnknownField, "/naem", `did you mean "name"`},
	{`{"DRY_RUN": true}`, UnknownField, "/DRY_RUN", `did you mean "dry_run"`},
	{`{"dry_run": true, "dry_run": false}`, BadValue, "/dry_run", "given twice"},
	{`{"dry_run": "true"}`, BadValue, "/dry_run", "true or false"},
	{`{"count": "3"}`, BadValue, "/count", `not the string "3"`},
	{`{"count": 1.5}`, BadValue, "/count", "whole number"},
	{`{"count": 2147483648}`, BadValue, "/count", "32 bits"},
	{`{"labels": {"a/b": null}}`, BadValue, "/labels/a~1b", "not null"},
	{`{"labels": {"\u0000": ""}}`, BadValue, "/labels/\x00", "NUL"},
	{`{"free": [{"a": "\u0000"}]}`, BadValue, "/free/0/a", "NUL"},
	{`{"items": [{}, null]}`, BadValue, "/items/1", "an object"},
	{`{"items": {"a": [1]}}`, BadValue, "/items", "a list"},
	{`[{}]`, BadValue, "", "the body must be an object"},
	{`null`, BadValue, "", "not null"},
	{"{\n \"name\": \"é\",}", NotJSON, "", "line 2, column 14"},
	{`{"name": "a",}`, NotJSON, "", "remove the comma"},
	{`{'name': 'a'}`, NotJSON, "", "double quotes"},
	{`{“name”: 1}`, NotJSON, "", "double quotes"},
	{`{"name": "a" // why` + "\n}", NotJSON, "", "no comments"},
	{`{"name": "a`, NotJSON, "", "closing quote or bracket"},
	{`name=a`, NotJSON, "", "send an object"},
	{`{} {}`, NotJSON, "", "column 4"},
	{`{"free":` + strings.Repeat("[", 64), NotJSON, "", "nested more than 64"},
}

func TestRefusals(t *testing.T) {
	for _, c := range refusals {
		got := Decode(c.text, new(request))
		if len(got) != 1 || got[0].Kind != c.kind || got[0].Pointer != c.pointer || !strings.Contains(got[0].Detail, c.says) {
			t.Errorf("%s: got %+v, want the kind %d at %q that says %q", c.text, got, c.kind, c.pointer, c.says)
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
	for _, fault := range Decode(`{"x": {"y": [1]}, "name": 1, "items": [{"count": []}]}`, new(request)) {
		got = append(got, fault.Pointer)
	}
	if want := []string{"/x", "/name", "/items/0/count"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestListsAndFaultsAreBounded(t *testing.T) {
	decode := func(item string, n int) []Fault {
		return Decode(`{"items": [`+strings.Repeat(item+",", n-1)+item+`]}`, new(request))
	}
	if p := decode("{}", maxMembers); p != nil {
		t.Errorf("at the limit: %v", p)
	}
	if p := decode("{}", maxMembers+1); len(p) != 1 || p[0].Kind != TooMany || !strings.Contains(p[0].Detail, "split") {
		t.Errorf("past the limit: %v", p)
	}
	if p := decode("1", maxMembers); len(p) != maxFaults {
		t.Errorf("got %d faults", len(p))
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(`{"name": "a", "items": [{"count": 1, "labels": {"a": "b"}}], "free": [1e9]}`)
	for _, c := range refusals {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var got, want request
		if faults := Decode(text, &got); len(faults) > 0 {
			if faults[0].Detail == "" {
				t.Fatalf("got %+v", faults)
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
