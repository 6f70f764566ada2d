package inventory

import (
	"errors"
	"testing"
	"unsafe"
)

func giving(text string) func() ([]byte, error) {
	return func() ([]byte, error) { return []byte(text), nil }
}

var commonMarks = Common{MiddleFrom: "<", MiddleTo: ">", EndFrom: "|"}

func TestEncodingsAreMadeOnceAndShareWhatIsCommon(t *testing.T) {
	failing := func() ([]byte, error) { return nil, errors.New("no JSON") }
	var a, b Encoding
	if _, err := a.Parts(commonMarks, failing); err == nil {
		t.Error("a failure was not passed on")
	}
	_, _ = a.Parts(commonMarks, giving("a<middle>1|the end"))
	parts, err := a.Parts(commonMarks, failing)
	if parts != [4]string{"a", "<middle", ">1", "|the end"} || err != nil {
		t.Errorf("got %q and %v", parts, err)
	}
	other, _ := b.Parts(commonMarks, giving("b<middle>2|the end"))
	for _, i := range []int{1, 3} {
		if unsafe.StringData(other[i]) != unsafe.StringData(parts[i]) {
			t.Errorf("%q is kept twice", parts[i])
		}
	}
}

func TestAnEncodingStaysWholeWhereverItsMarksLie(t *testing.T) {
	for _, text := range []string{"", "no marks", "a|b>c<d", "a>b<c|d", "a<b", "a>b", "<>|"} {
		parts, _ := new(Encoding).Parts(commonMarks, giving(text))
		if joined := parts[0] + parts[1] + parts[2] + parts[3]; joined != text {
			t.Errorf("%q became %q", text, joined)
		}
	}
}
