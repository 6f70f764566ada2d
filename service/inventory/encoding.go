package inventory

import (
	"strings"
	"sync/atomic"
	"unique"
)

// Encoding keeps the bytes that stand for a part of a snapshot in lists. That part never changes, so they are made once.
type Encoding struct{ kept atomic.Pointer[encoded] }

// Common marks two stretches that are the same in many encodings, and so are kept only once for all of them.
// One runs from MiddleFrom up to MiddleTo, and the other from EndFrom to the end.
type Common struct{ MiddleFrom, MiddleTo, EndFrom string }

type encoded struct {
	own         string // what lies before the middle, and then what lies between it and the end
	middleAt    int
	middle, end unique.Handle[string]
}

// Parts returns, in parts to be joined, what encode gave when it was first called.
func (e *Encoding) Parts(common Common, encode func() ([]byte, error)) ([4]string, error) {
	kept := e.kept.Load()
	if kept == nil {
		data, err := encode()
		if err != nil {
			return [4]string{}, err
		}
		kept = common.split(string(data))
		e.kept.Store(kept)
	}
	return [4]string{kept.own[:kept.middleAt], kept.middle.Value(), kept.own[kept.middleAt:], kept.end.Value()}, nil
}

func (c Common) split(text string) *encoded {
	text, end := cutBefore(text, c.EndFrom)
	text, between := cutBefore(text, c.MiddleTo)
	start, middle := cutBefore(text, c.MiddleFrom)
	own := strings.Clone(start + between) // with either empty, the sum would hold on to the whole text
	return &encoded{own: own, middleAt: len(start), middle: unique.Make(middle), end: unique.Make(end)}
}

// cutBefore leaves the text whole if the mark is empty, or not in it.
func cutBefore(text, mark string) (before, rest string) {
	if i := strings.Index(text, mark); i >= 0 && mark != "" {
		return text[:i], text[i:]
	}
	return text, ""
}
