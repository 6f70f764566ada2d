package offsetfile

import (
	"bytes"
	"encoding/binary"
	"fmt"
)

// The fixed parts of the layout, in the order in which they come. Integers are big-endian.
const (
	javaStream = "\xac\xed\x00\x05"
	// mapClass describes java.util.HashMap and its two fields, whose values follow.
	mapClass = javaStream + "sr\x00\x11java.util.HashMap\x05\x07\xda\xc1\xc3\x16\x60\xd1\x03\x00\x02" +
		"F\x00\x0aloadFactor" + "I\x00\x09threshold" + "xp"
	mapFieldBytes = 8
	// mapSizes comes before the number of buckets and the number of entries.
	mapSizes = "w\x08"
	// firstArray describes byte[], and laterArray refers back to that. A length and the bytes follow each.
	firstArray = "ur\x00\x02[B\xac\xf3\x17\xf8\x06\x08\x54\xe0\x02\x00\x00xp"
	laterArray = "uq\x00\x7e\x00\x02"
	null       = "p"
	mapEnd     = "x"
)

const (
	sendTheFile = "send the file that the worker's offset.storage.file.filename names"
	copyAgain   = "the worker rewrites it in place, so stop the worker cleanly and copy the file again, as binary"
)

// entry is a key with its value. nil is Java's null.
type entry struct{ key, value []byte }

// reader goes through a file once. After its first error it reads nothing more.
type reader struct {
	data     []byte
	at       int
	sawArray bool
	err      error
}

// readMap returns the map's entries, which point into data.
func readMap(data []byte) ([]entry, error) {
	if len(data) == 0 {
		return nil, fmt.Errorf("%w: the body is empty; %s, with curl as --data-binary @FILE. If that file is empty, its worker was killed while writing it",
			ErrTruncated, sendTheFile)
	}
	r := &reader{data: data}
	if !r.mayContinueWith(mapClass) {
		return nil, whatElse(data)
	}
	r.expect(mapClass)
	r.take(mapFieldBytes)
	r.expect(mapSizes)
	r.number() // of buckets
	count := r.number()
	var entries []entry // grown as they are found, since a file can claim any count
	for r.err == nil && uint32(len(entries)) < count {
		if !r.sawArray && !r.mayContinueWith(firstArray) && !r.mayContinueWith(null) {
			return nil, fmt.Errorf("%w: it is a Java HashMap, but not of byte arrays; %s", ErrForeign, sendTheFile)
		}
		key := r.array()
		value := r.array()
		entries = append(entries, entry{key: key, value: value})
	}
	r.expect(mapEnd)
	if r.err == nil && r.at < len(data) {
		return nil, fmt.Errorf("%w: the map ends after %d of its %d bytes; %s", ErrDamaged, r.at, len(data), copyAgain)
	}
	return entries, r.err
}

// mayContinueWith reports whether what is left starts with the part, or ends inside it.
func (r *reader) mayContinueWith(part string) bool {
	rest := r.data[r.at:]
	return bytes.HasPrefix([]byte(part), rest[:min(len(rest), len(part))])
}

func (r *reader) expect(part string) {
	if r.err == nil && !r.mayContinueWith(part) {
		r.err = fmt.Errorf("%w: it departs from the layout at byte %d; %s", ErrDamaged, r.at, copyAgain)
	}
	r.take(uint32(len(part)))
}

func (r *reader) take(length uint32) []byte {
	if r.err == nil && uint64(length) > uint64(len(r.data)-r.at) {
		r.err = fmt.Errorf("%w: it ends after %d bytes, before its map does; %s", ErrTruncated, len(r.data), copyAgain)
	}
	if r.err != nil {
		return nil
	}
	start := r.at
	r.at += int(length)
	return r.data[start:r.at]
}

func (r *reader) number() uint32 {
	data := r.take(4)
	if data == nil {
		return 0
	}
	return binary.BigEndian.Uint32(data)
}

func (r *reader) array() []byte {
	switch {
	case r.mayContinueWith(null):
		r.expect(null)
		return nil
	case r.sawArray:
		r.expect(laterArray)
	default:
		r.expect(firstArray)
		r.sawArray = true
	}
	return r.take(r.number())
}
