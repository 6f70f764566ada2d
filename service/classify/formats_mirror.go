package classify

import (
	"encoding/binary"
	"unicode/utf8"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// MirrorMaker's formats have no magic number, so their figures must be believable too.
const (
	mostPartitions = 1 << 20
	mostOffset     = 1 << 48
	year2015Millis = 1_420_070_400_000
	year2200Millis = 7_258_118_400_000
)

// A heartbeat's key is two aliases; its value is a version and a time.
func fitHeartbeat(r cluster.Record) fit {
	key, value := fields(r.Key), fields(r.Value)
	source, target := key.name(), key.name()
	return tellingIf(source && target && key.done() &&
		value.version() && value.number(8, year2015Millis, year2200Millis) && value.done())
}

// A checkpoint's key is a group, topic and partition; its value is a version, two offsets and the commit's metadata.
func fitCheckpoint(r cluster.Record) fit {
	key, value := fields(r.Key), fields(r.Value)
	if !key.name() || !key.partition() || !key.done() || !value.version() || !value.offset() || !value.offset() {
		return foreign
	}
	_, ok := value.text()
	return tellingIf(ok && value.done())
}

// An offset sync's key is a topic and partition; its value is two offsets.
func fitOffsetSync(r cluster.Record) fit {
	key, value := fields(r.Key), fields(r.Value)
	return tellingIf(key.partition() && key.done() && value.offset() && value.offset() && value.done())
}

// fields is the unread rest of a struct in Kafka's wire format. Each method reads a field and says whether it fits.
type fields []byte

func (f *fields) done() bool    { return len(*f) == 0 }
func (f *fields) version() bool { return f.number(2, 0, 0) }
func (f *fields) offset() bool  { return f.number(8, 0, mostOffset) }

func (f *fields) name() bool {
	name, ok := f.text()
	return ok && name != ""
}

func (f *fields) partition() bool {
	topic, ok := f.text()
	return ok && cluster.CheckName(topic) == nil && f.number(4, 0, mostPartitions)
}

func (f *fields) text() (string, bool) {
	length, ok := f.unsigned(2)
	if !ok || uint64(len(*f)) < length {
		return "", false
	}
	text := (*f)[:length]
	*f = (*f)[length:]
	return string(text), utf8.Valid(text)
}

func (f *fields) number(size int, least, most uint64) bool {
	n, ok := f.unsigned(size)
	return ok && n >= least && n <= most
}

func (f *fields) unsigned(size int) (uint64, bool) {
	if len(*f) < size {
		return 0, false
	}
	var padded [8]byte
	copy(padded[8-size:], *f)
	*f = (*f)[size:]
	return binary.BigEndian.Uint64(padded[:]), true
}
