package yamldoc

import (
	"fmt"
	"strings"
	"testing"
)

// render prints a tree with the line of each key.
func render(n *Node) string {
	var parts []string
	for _, item := range n.Items {
		parts = append(parts, render(item))
	}
	for _, field := range n.Fields {
		parts = append(parts, fmt.Sprintf("%s@%d:%s", field.Key, field.Line, render(field.Value)))
	}
	inner := strings.Join(parts, " ")
	return [...]string{Null: "<null>", Scalar: n.Text, List: "[" + inner + "]", Mapping: "{" + inner + "}"}[n.Kind]
}

func nest(depth int, inner string) string {
	return strings.Repeat("[", depth) + inner + strings.Repeat("]", depth)
}

var sound = map[string]string{
	"# nothing\n":                                                  "[]",
	"---\n---\na: 1\n---\nb: 2\n---\n":                             "[{a@3:1} {b@5:2}]",
	"- 9223372036854775807\n- 010\n- 1.10":                         "[[9223372036854775807 010 1.10]]",
	"a:\nb: ~\nc: 'null'\nd: !!str 1":                              "[{a@1:<null> b@2:<null> c@3:null d@4:1}]",
	"a: &x [1]\nb: *x":                                             "[{a@1:[1] b@2:[1]}]",
	"- &x {a: 1, b: 1}\n- &y {b: 2, c: 2}\n- {<<: [*x, *y], a: 3}": "[[{a@1:1 b@1:1} {b@2:2 c@2:2} {a@3:3 b@1:1 c@2:2}]]",
	nest(64, "x"):                                                  nest(65, "x"),
}

func TestParse(t *testing.T) {
	for text, want := range sound {
		documents, faults := Parse(text)
		if got := render(&Node{Kind: List, Items: documents}); got != want || faults != nil {
			t.Errorf("%q: got %s, %v; want %s", text, got, faults, want)
		}
	}
}

func aliasBomb() string {
	text := "a0: &a0 x\n"
	for i := 1; i < 30; i++ {
		text += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 10))
	}
	return text
}

func TestFaults(t *testing.T) {
	for _, c := range []struct {
		text    string
		line    int
		message string
	}{
		{"a: 1\nb: 2\na: 3", 3, `"a" is already set at line 1`},
		{"a:\n\tb: 1", 2, "tab"},
		{"a:\n  b: 1\n\tc: 2\nd: 3", 3, "tab"},
		{"x: 0\na:\n  - b: 1\n    c: 2\n   d: 3\ne: 4", 5, "line up"},
		{"a: 1\nb: [x, y\nc: 2\nd: 3", 2, "']'"},
		{"a: 1\nb: \"open\nc: 2\n", 2, "never closed"},
		{"```yaml\na: 1\n```", 1, "Markdown fence"},
		{"a: b: c", 1, "': '"},
		{"a: 1\nb:2\nc: 3", 2, "space after the colon"},
		{"a: 1\nb: *hunter2\nc: 3", 2, "in quotes"},
		{"a: 1\nb: !hunter2", 2, "in quotes"},
		{"a: 1\nb: [*]", 2, "in quotes"},
		{"a: 1\nb: \x07\nc: 2", 2, "control character"},
		{"a: {{ value }}", 1, "template"},
		{"a: &x [*x]", 1, "its own anchor"},
		{"a: {<<: 1}", 1, "only mappings"},
		{nest(65, "x"), 1, "64 deep"},
		{nest(20000, "x"), 1, "64 deep"},
		{"- &x " + nest(40, "x") + "\n- " + nest(40, "*x"), 2, "64 deep"},
		{aliasBomb(), 7, "aliases expand"},
		{"- &x " + strings.Repeat("x", 1<<20) + "\n- [" + strings.Repeat("*x,", 100) + "]", 2, "aliases expand"},
	} {
		_, faults := Parse(c.text)
		if len(faults) != 1 || faults[0].Line != c.line || !strings.Contains(faults[0].Message, c.message) || strings.Contains(faults[0].Message, "hunter2") {
			t.Errorf("%.60q: got %v; want line %d with %q", c.text, faults, c.line, c.message)
		}
	}
}

func TestTooManyValuesAreRefusedWithTheLine(t *testing.T) {
	for _, item := range []string{"- a\n", "--- a\n", "? a\n", "a,\n"} {
		documents, faults := Parse(strings.Repeat(item, maxMarks+1))
		if documents != nil || len(faults) != 1 || faults[0].Line != maxMarks+1 || !strings.Contains(faults[0].Message, "send it in parts") {
			t.Errorf("%q: got %v", item, faults)
		}
	}
}

func FuzzParse(f *testing.F) {
	for text := range sound {
		f.Add(text)
	}
	f.Add(aliasBomb())
	f.Fuzz(func(t *testing.T, text string) {
		documents, faults := Parse(text)
		for _, fault := range faults {
			if fault.Line < 1 || fault.Message == "" {
				t.Errorf("a fault lacks its line or message: %v", fault)
			}
		}
		for _, document := range documents {
			for _, field := range document.Fields {
				if document.Get(field.Key) != field.Value {
					t.Errorf("the key %q is there twice", field.Key)
				}
			}
		}
	})
}

func TestAForeignFileMayHaveTagsAndRepeatedKeys(t *testing.T) {
	documents, repeats, faults := ParseForeign("a: first\nports: !reset []\na: |\n  last\n")
	if len(faults) > 0 || len(repeats) != 1 || repeats[0] != 3 {
		t.Fatalf("repeats %v, faults %v", repeats, faults)
	}
	if a := documents[0].Get("a"); a.Text != "last\n" || !a.Block || a.Get("b").Get("c") != nil {
		t.Errorf("got %+v", a)
	}
}

func TestAnEmbeddedDocumentHasTheLinesOfItsFile(t *testing.T) {
	outer, _, _ := ParseForeign("block: |\n  a: 1\n  b: !Ref c\nquoted: \"a: 1\\nb: !Ref c\"")
	for key, want := range map[string]string{"block": "{a@2:1 b@3:c}", "quoted": "{a@4:1 b@4:c}"} {
		inner, faults := ParseEmbedded(outer[0].Get(key))
		if len(faults) > 0 || render(inner[0]) != want || inner[0].Get("b").Tag != "!Ref" {
			t.Errorf("%s: got %s, %v", key, render(inner[0]), faults)
		}
	}
}
