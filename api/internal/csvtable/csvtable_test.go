package csvtable

import (
	"encoding/csv"
	"encoding/json"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

type disk struct {
	Total *int64 `json:"total"`
	Spare *disk  `json:"spare"`
}

type approval struct {
	By      string   `json:"by"`
	Team    *string  `json:"team"`
	Comment string   `json:"comment"`
	Topics  []string `json:"topics"`
}

type cause struct {
	BreakGlass bool `json:"break_glass"`
}

type item struct {
	Name      string            `json:"name"`
	Offset    int64             `json:"offset"`
	Share     float64           `json:"share"`
	Lag       *int64            `json:"lag"`
	Line      int               `json:"line,omitempty"`
	At        *time.Time        `json:"at"`
	Disk      *disk             `json:"disk"`
	Labels    map[string]string `json:"labels"`
	Topics    []string          `json:"topics"`
	Approvals []approval        `json:"approvals"`
	Raw       json.RawMessage   `json:"raw"`
	Secret    string            `json:"-"`
	*cause
}

// filledCells returns the cells that are not empty, by column.
func filledCells(t *testing.T, value item) map[string]string {
	t.Helper()
	columns := ColumnsOf(reflect.TypeFor[item]())
	cells, err := columns.AppendCells(nil, reflect.ValueOf(value))
	if err != nil {
		t.Fatal(err)
	}
	filled := map[string]string{}
	for i, name := range columns.Names("") {
		if cells[i] != "" {
			filled[name] = cells[i]
		}
	}
	return filled
}

func TestWhatIsUnknownIsEmptyAndZeroIsNot(t *testing.T) {
	want := map[string]string{"offset": "0", "share": "0"}
	if diff := cmp.Diff(want, filledCells(t, item{})); diff != "" {
		t.Error(diff)
	}
}

func TestEachKindOfValueReadsPlainly(t *testing.T) {
	got := filledCells(t, item{
		Name:   "-1",
		Offset: -1,
		Share:  -0.5,
		Lag:    new(int64(0)),
		At:     new(time.Date(2026, 1, 31, 10, 0, 0, 5000, time.FixedZone("", 3600))),
		Disk:   &disk{Total: new(int64(7)), Spare: &disk{Total: new(int64(1))}},
		Labels: map[string]string{"tier": "<gold>", "policy": "compact,delete", "=key": ""},
		Topics: []string{"a", "-b"},
		Approvals: []approval{
			{By: "anna", Team: new("payments"), Comment: "ok", Topics: []string{"a", "b"}},
			{By: "bob", Comment: "ok\nby: boss"},
		},
		Raw:    json.RawMessage(`{"position": 9007199254740993}`),
		Secret: "hidden",
		cause:  &cause{},
	})
	want := map[string]string{
		"name":        "'-1",
		"offset":      "-1",
		"share":       "-0.5",
		"lag":         "0",
		"at":          "2026-01-31 09:00:00",
		"disk.total":  "7",
		"disk.spare":  "total=1",
		"labels":      "'=key=\"\"\npolicy=compact,delete\ntier=<gold>",
		"topics":      "a\n'-b",
		"approvals":   "by: anna, team: payments, comment: ok, topics: (a, b)\n" + `by: bob, comment: "ok\nby: boss"`,
		"raw":         "position=9007199254740993",
		"break_glass": "false",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestTextIsGuardedOnlyWhereAFormulaCouldStart(t *testing.T) {
	for text, want := range map[string]string{
		"":               "",
		"a-b = c; d, +e": "a-b = c; d, +e",
		"=1+1":           "'=1+1",
		"+1":             "'+1",
		"@SUM(A1)":       "'@SUM(A1)",
		" \u00a0=1":      "' \u00a0=1",
		"\u200b=1":       "'\u200b=1",
		"＝1":             "'＝1",
		"\u3000－1":       "'\u3000－1",
		"\tx":            "'\tx",
		"\r=1":           "'\n'=1",
		"a;=1;b":         "a;'=1;b",
		`a;"=1`:          `a;'"=1`,
		"a\r\n- b":       "a\n'- b",
		"a\t=1":          "a\t'=1",
		"\x00=1\x1b[2J":  "\ufffd=1\ufffd[2J",
		"\xff":           "\ufffd",
	} {
		if got := Text(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestNoWayOfSplittingARowFindsAFormula(t *testing.T) {
	formula := regexp.MustCompile(`[;\t\r\n][ "\x{a0}]*[-=+@＝]`)
	texts := rapid.StringOf(rapid.RuneFrom([]rune("=+-@＝;,\t\r\n\" \u00a0a'")))
	rapid.Check(t, func(t *rapid.T) {
		cells := []string{Text(texts.Draw(t, "first")), Text(texts.Draw(t, "second"))}
		var file strings.Builder
		rows := csv.NewWriter(&file)
		rows.UseCRLF = true
		if err := rows.WriteAll([][]string{cells}); err != nil {
			t.Fatal(err)
		}
		if formula.MatchString("\n"+file.String()) || formula.MatchString("\n"+cells[1]) {
			t.Fatalf("%q holds a formula", file.String())
		}
	})
}

func TestACellFitsInExcel(t *testing.T) {
	if whole := strings.Repeat("é", longestCell); Text(whole) != whole {
		t.Error("a cell that just fits was cut")
	}
	for _, part := range []string{"a", "😀", "a\n", ";="} {
		got := Text(strings.Repeat(part, longestCell+1))
		length := len(utf16.Encode([]rune(strings.ReplaceAll(got, "\n", "\r\n"))))
		if length > longestCell || length < longestCell-1 || !strings.HasSuffix(got, cutMark) {
			t.Errorf("%q: %d units, ending in %q", part, length, got[len(got)-40:])
		}
	}
}
