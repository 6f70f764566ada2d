package inventory

import (
	"errors"
	"testing"
	"unsafe"
)

func TestEncodingsAreMadeOnceAndShareEqualEnds(t *testing.T) {
	giving := func(text string) func() ([]byte, error) { return func() ([]byte, error) { return []byte(text), nil } }
	failing := func() ([]byte, error) { return nil, errors.New("no JSON") }
	var a, b, whole Encoding
	if _, _, err := a.Parts("|", failing); err == nil {
		t.Error("a failure was not passed on")
	}
	_, _, _ = a.Parts("|", giving("a|the end"))
	own, end, err := a.Parts("|", failing)
	if own != "a" || end != "|the end" || err != nil {
		t.Errorf("got %q, %q and %v", own, end, err)
	}
	if _, other, _ := b.Parts("|", giving("b|the end")); unsafe.StringData(other) != unsafe.StringData(end) {
		t.Error("an equal end is kept twice")
	}
	if own, end, _ := whole.Parts("|", giving("no separator")); own != "no separator" || end != "" {
		t.Errorf("got %q and %q", own, end)
	}
}
