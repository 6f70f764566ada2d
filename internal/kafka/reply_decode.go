package kafka

import (
	"bytes"
	"slices"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// mostKnownLists bounds the search among the lists that a reply has had so far.
const mostKnownLists = 64

// replyDecoder reads the parts that all replies are made of.
type replyDecoder struct {
	kbin.Reader
	version  int16
	flexible bool
}

func newReplyDecoder(response kmsg.Response, src []byte) replyDecoder {
	return replyDecoder{Reader: kbin.Reader{Src: src}, version: response.GetVersion(), flexible: response.IsFlexible()}
}

// repeatedLists decodes a list only once, however often a reply repeats it byte for byte.
type repeatedLists[T any] struct{ known []knownList[T] }

type knownList[T any] struct {
	encoded []byte
	items   []T
}

// decode is decodeList, but its result may be shared.
func (r *repeatedLists[T]) decode(d *replyDecoder, item func() T) []T {
	rest := d.Src
	for _, list := range r.known {
		// A list tells its own length, so bytes that begin with one are that list.
		if bytes.HasPrefix(rest, list.encoded) {
			d.Span(len(list.encoded))
			return list.items
		}
	}
	items := decodeList(d, item)
	if d.Ok() && len(r.known) < mostKnownLists {
		r.known = append(r.known, knownList[T]{encoded: rest[:len(rest)-len(d.Src)], items: items})
	}
	return items
}

// decodeList reads a list of structs, each of which ends with its tags.
func decodeList[T any](d *replyDecoder, item func() T) []T {
	const (
		mostAhead = 1000 // items that are allocated on a reply's word alone
		growth    = 8
	)
	var length int
	if d.flexible {
		length = int(d.CompactArrayLen())
	} else {
		length = int(d.ArrayLen())
	}
	var items []T
	for len(items) < length && d.Ok() {
		if len(items) == cap(items) {
			items = slices.Grow(items, min(length, max(mostAhead, growth*len(items)))-len(items))
		}
		items = append(items, item())
		d.skipTags()
	}
	return items
}

func (d *replyDecoder) text() string {
	if d.flexible {
		return d.CompactString()
	}
	return d.String()
}

func (d *replyDecoder) optionalText() *string {
	if d.flexible {
		return d.CompactNullableString()
	}
	return d.NullableString()
}

func (d *replyDecoder) skipTags() {
	if d.flexible {
		skipTags(&d.Reader)
	}
}
