// Package offsetfile reads the file in which a standalone Connect worker keeps its sources' offsets.
//
// The file is Java's serialisation of a HashMap of byte arrays. This package knows that one layout, byte
// for byte, and follows no class or reference that a file names. No error repeats any part of a file.
package offsetfile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/topicgate/topicgate/internal/core/connectrecord"
)

// The ways in which a file is refused. Each error matches one, and goes on to the cause and the way out.
var (
	ErrTruncated = errors.New("the offsets file is truncated")
	ErrDamaged   = errors.New("the offsets file is damaged")
	ErrForeign   = errors.New("this is not a standalone worker's offsets file")
)

// File is what an offsets file holds.
type File struct {
	Offsets []Offset // sorted by connector and key
	// Unwrapped counts those of Offsets that were in the {"schema","payload"} envelope of old workers.
	Unwrapped int
	// Ignored counts the entries that no worker reads: a null key, or an enveloped one that is also there bare.
	Ignored int
}

// Offset is how far a connector has read one source partition, in the bytes that an offsets topic would hold.
type Offset struct {
	Connector string
	Key       string
	Value     *string // nil: the offset was removed
}

// Parse reads a file. Its errors are for whoever sent it.
func Parse(data []byte) (File, error) {
	entries, err := readMap(data)
	if err != nil {
		return File{}, err
	}
	var file File
	bare, enveloped := map[string]Offset{}, map[string]Offset{}
	for i, e := range entries {
		if e.key == nil {
			file.Ignored++
			continue
		}
		offset, wasEnveloped, ok := offsetOf(e)
		if !ok {
			return File{}, notAnOffset(i, entries)
		}
		into := bare
		if wasEnveloped {
			into = enveloped
		}
		if _, repeated := into[offset.Key]; repeated {
			return File{}, fmt.Errorf("%w: entry %d repeats the key of an earlier one; %s", ErrDamaged, i+1, copyAgain)
		}
		into[offset.Key] = offset
	}
	// A worker that wrote bare keys has run since the one that wrote envelopes.
	for key, offset := range enveloped {
		if _, outdated := bare[key]; outdated {
			file.Ignored++
		} else {
			bare[key] = offset
			file.Unwrapped++
		}
	}
	file.Offsets = slices.SortedFunc(maps.Values(bare), func(a, b Offset) int {
		return cmp.Or(cmp.Compare(a.Connector, b.Connector), cmp.Compare(a.Key, b.Key))
	})
	return file, nil
}

// offsetOf takes an envelope off, because a current worker looks an offset up by the bytes of the payload alone.
func offsetOf(e entry) (_ Offset, enveloped, ok bool) {
	parsed, err := connectrecord.ParseOffset(e.key, e.value)
	if err != nil || strings.ContainsFunc(parsed.Connector, unicode.IsControl) { // Connect takes no such name
		return Offset{}, false, false
	}
	offset := Offset{Connector: parsed.Connector, Key: string(e.key)}
	if parsed.Enveloped {
		var envelope map[string]json.RawMessage
		_ = json.Unmarshal(e.key, &envelope) // it was just parsed
		offset.Key = string(envelope["payload"])
	}
	if !parsed.Tombstone {
		offset.Value = new(string(parsed.Offset))
	}
	return offset, parsed.Enveloped, true
}

// notAnOffset tells a bad entry among offsets from some other program's map of byte arrays.
func notAnOffset(index int, entries []entry) error {
	for _, e := range entries {
		if _, err := connectrecord.ParseOffset(e.key, nil); err == nil {
			return fmt.Errorf("%w: entry %d of %d is not a connector's offset; %s", ErrDamaged, index+1, len(entries), copyAgain)
		}
	}
	return fmt.Errorf("%w: it is a Java map of byte arrays, but no key names a connector and a source partition; %s", ErrForeign, sendTheFile)
}
