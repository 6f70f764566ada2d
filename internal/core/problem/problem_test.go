package problem

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/topicgate/topicgate/internal/core/change"
)

func TestOfPicksOneKind(t *testing.T) {
	for want, kinds := range map[Kind][]Kind{
		TopicExists: {TopicExists, TopicExists},
		Invalid:     {TopicExists, TopicNotFound},
		BadRequest:  {Invalid, UnknownField, TopicExists},
	} {
		var faults []Fault
		for _, kind := range kinds {
			faults = append(faults, Fault{Kind: kind})
		}
		if got := Of(faults).Kind; got != want {
			t.Errorf("%v: got %v, want %v", kinds, got, want)
		}
	}
}

func TestOfIsBounded(t *testing.T) {
	p := Of(slices.Repeat([]Fault{{Kind: Invalid, Line: 3, Detail: "no"}}, MaxFaults+5))
	if want := strings.Repeat("line 3: no. ", 5) + "And 1000 more: see errors"; p.Detail != want || len(p.Faults) != MaxFaults {
		t.Errorf("got %q with %d faults", p.Detail, len(p.Faults))
	}
}

func TestCauseStaysOutOfTheDetail(t *testing.T) {
	cause := errors.New("cause")
	err := fmt.Errorf("wrapped: %w", NotFound.New("detail").Because(cause))
	if !NotFound.Is(err) || Invalid.Is(err) || !errors.Is(err, cause) || As(err).Detail != "detail" {
		t.Errorf("got %#v", As(err))
	}
}

func TestQuote(t *testing.T) {
	for text, want := range map[string]string{
		"a\n\x1b[2J":                  `"a\n\x1b[2J"`,
		"a" + strings.Repeat("é", 50): `"a` + strings.Repeat("é", 39) + `"...`,
	} {
		if got := Quote(text); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// declaredKinds reads the source, so that a new kind cannot be left out of a list.
func declaredKinds(t *testing.T) map[string]string {
	file, err := parser.ParseFile(token.NewFileSet(), "problem.go", nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	statuses := map[string]string{}
	for node := range ast.Preorder(file) {
		if kind, ok := node.(*ast.CompositeLit); ok && fmt.Sprint(kind.Type) == "Kind" && len(kind.Elts) == 2 {
			if code, ok := kind.Elts[0].(*ast.BasicLit); ok {
				statuses[strings.Trim(code.Value, `"`)] = kind.Elts[1].(*ast.BasicLit).Value
			}
		}
	}
	return statuses
}

func TestManualListsEveryCode(t *testing.T) {
	want := declaredKinds(t)
	for _, state := range change.StoredStates {
		if kind := ChangeEnded(state); !state.Open() && state != change.Applied {
			want[kind.Code] = strconv.Itoa(kind.Status)
		}
	}
	manual, err := os.ReadFile("../../../docs/api.md")
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]string{}
	for _, row := range regexp.MustCompile("(?m)^\\| (\\d{3}) \\| `([a-z-]+)` \\|").FindAllStringSubmatch(string(manual), -1) {
		got[row[2]] = row[1]
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the table of problem codes in docs/api.md is out of date (-code +manual):\n%s", diff)
	}
}
