package kafka

import (
	"bytes"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// mostKnownLists bounds the search among the lists that a reply has had so far.
const mostKnownLists = 64

// configsDecoder reads a reply to DescribeConfigs, of version 1 or later, to the same values as kmsg.
//
// Each topic's list repeats some forty settings, and most lists of a reply are the same, byte for byte.
// kmsg would take 5 kB for each of them. Here a repeated list is decoded once, and its topics share it.
type configsDecoder struct {
	kbin.Reader
	version  int16
	flexible bool
	known    []knownList
}

type knownList struct {
	encoded []byte
	entries []configEntry
}

// decodeConfigs fills the response, whose version must be set. It keeps no part of src, and leaves out unknown tags.
func decodeConfigs(response *kmsg.DescribeConfigsResponse, src []byte) error {
	d := configsDecoder{Reader: kbin.Reader{Src: src}, version: response.Version, flexible: response.IsFlexible()}
	response.ThrottleMillis = d.Int32()
	response.Resources = decodeList(&d, d.resource)
	d.skipTags()
	return d.Complete()
}

func (d *configsDecoder) resource() (r kmsg.DescribeConfigsResponseResource) {
	r.ErrorCode = d.Int16()
	r.ErrorMessage = d.optionalText()
	r.ResourceType = kmsg.ConfigResourceType(d.Int8())
	r.ResourceName = d.text()
	r.Configs = d.entries()
	return r
}

func (d *configsDecoder) entries() []configEntry {
	rest := d.Src
	for _, list := range d.known {
		// A list tells its own length, so bytes that begin with one are that list.
		if bytes.HasPrefix(rest, list.encoded) {
			d.Span(len(list.encoded))
			return list.entries
		}
	}
	entries := decodeList(d, d.entry)
	if d.Ok() && len(d.known) < mostKnownLists {
		d.known = append(d.known, knownList{encoded: rest[:len(rest)-len(d.Src)], entries: entries})
	}
	return entries
}

func (d *configsDecoder) entry() (e configEntry) {
	e.Name = d.text()
	e.Value = d.optionalText()
	e.ReadOnly = d.Bool()
	e.Source = kmsg.ConfigSource(d.Int8())
	e.IsSensitive = d.Bool()
	e.ConfigSynonyms = decodeList(d, d.synonym)
	if d.version >= 3 {
		e.ConfigType = kmsg.ConfigType(d.Int8())
		e.Documentation = d.optionalText()
	}
	return e
}

func (d *configsDecoder) synonym() (s kmsg.DescribeConfigsResponseResourceConfigConfigSynonym) {
	s.Name = d.text()
	s.Value = d.optionalText()
	s.Source = kmsg.ConfigSource(d.Int8())
	return s
}

// decodeList reads a list of structs, each of which ends with its tags.
func decodeList[T any](d *configsDecoder, item func() T) []T {
	const mostAhead = 1000 // items that are allocated on a reply's word alone
	var length int32
	if d.flexible {
		length = d.CompactArrayLen()
	} else {
		length = d.ArrayLen()
	}
	if length <= 0 {
		return nil
	}
	items := make([]T, 0, min(length, mostAhead))
	for ; length > 0 && d.Ok(); length-- {
		items = append(items, item())
		d.skipTags()
	}
	return items
}

func (d *configsDecoder) text() string {
	if d.flexible {
		return d.CompactString()
	}
	return d.String()
}

func (d *configsDecoder) optionalText() *string {
	if d.flexible {
		return d.CompactNullableString()
	}
	return d.NullableString()
}

func (d *configsDecoder) skipTags() {
	if d.flexible {
		skipTags(&d.Reader)
	}
}
