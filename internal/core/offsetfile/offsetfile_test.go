package offsetfile

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/topicgate/topicgate/internal/core/connectrecord"
)

// sample returns a file that FileOffsetBackingStore of Kafka 4.3.1 has written.
func sample(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name + ".offsets")
	if err != nil {
		t.Fatal(err)
	}
	return data
}

var samples = map[string]File{
	"empty": {},
	"sources": {Offsets: []Offset{
		{"logs", `["logs",{"filename":"a.log"}]`, new(`{"position":8}`)},
		{"logs", `["logs",{"filename":"gone.log"}]`, nil},
		{"orders", `["orders",{"table":"<café & bar>","protocol":"1","db":"shop"}]`, new(`{"incrementing":9007199254740993}`)},
	}},
	// It has a null key, a key both with and without an envelope, and one with an envelope only.
	"old": {
		Offsets: []Offset{
			{"clock", `["clock",null]`, new(`{"tick":3}`)},
			{"logs", `["logs",{"filename":"a.log"}]`, new(`{"position":8}`)},
			{"logs", `["logs",{"filename":"b.log"}]`, new(`{"position":12}`)},
		},
		Unwrapped: 1,
		Ignored:   2,
	},
}

// entriesOf writes the part of a file that follows the number of buckets.
func entriesOf(entries ...entry) []byte {
	data := binary.BigEndian.AppendUint32(nil, uint32(len(entries)))
	prefix := firstArray
	for _, e := range entries {
		for _, array := range [][]byte{e.key, e.value} {
			if array == nil {
				data = append(data, null...)
				continue
			}
			data = binary.BigEndian.AppendUint32(append(data, prefix...), uint32(len(array)))
			data = append(data, array...)
			prefix = laterArray
		}
	}
	return append(data, mapEnd...)
}

const head = mapClass + "\x3f\x40\x00\x00\x00\x00\x00\x0c" + mapSizes + "\x00\x00\x00\x10"

func fileOf(keysAndValues ...string) string {
	var entries []entry
	for i := 0; i < len(keysAndValues); i += 2 {
		entries = append(entries, entry{[]byte(keysAndValues[i]), []byte(keysAndValues[i+1])})
	}
	return head + string(entriesOf(entries...))
}

func TestAWorkersFileGivesItsExactBytes(t *testing.T) {
	for name, want := range samples {
		got, err := Parse(sample(t, name))
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Errorf("%s: %v (-want +got):\n%s", name, err, diff)
		}
	}
}

func TestAFileCutAnywhereIsTruncated(t *testing.T) {
	for name := range samples {
		data := sample(t, name)
		for length := range len(data) {
			if _, err := Parse(data[:length]); !errors.Is(err, ErrTruncated) {
				t.Fatalf("%s, cut to %d bytes: %v", name, length, err)
			}
		}
	}
}

func TestAnythingElseIsRefusedAsWhatItIs(t *testing.T) {
	const key, value, secret = `["logs",{"filename":"a.log"}]`, `{"position":8}`, "hunter2"
	whole := string(sample(t, "sources"))
	for name, c := range map[string]struct {
		data   string
		kind   error
		phrase string
	}{
		"nothing":                {"", ErrTruncated, "--data-binary"},
		"curl -d":                {strings.NewReplacer("\x00", "", "\n", "", "\r", "").Replace(whole), ErrDamaged, "--data-binary"},
		"an older curl -d":       {"\xac\xedloadFactorI", ErrDamaged, "--data-binary"},
		"no @":                   {"/tmp/connect.offsets", ErrForeign, "mind the @"},
		"a terminal":             {strings.ReplaceAll(whole, "\n", "\r\n"), ErrDamaged, "line endings"},
		"decoded as UTF-8":       {strings.ToValidUTF8(whole, "\uFFFD"), ErrDamaged, "converted as text"},
		"a final newline":        {whole + "\n", ErrDamaged, "the map ends after"},
		"UTF-16":                 {"\xff\xfe" + strings.Join(strings.Split(whole, ""), "\x00"), ErrForeign, "does not start as"},
		"a form":                 {"--boundary\r\n\r\n" + whole + "\r\n--boundary--", ErrForeign, "form upload"},
		"base64":                 {base64.StdEncoding.EncodeToString([]byte(whole)), ErrForeign, "decode it"},
		"gzip":                   {"\x1f\x8b\x08\x00", ErrForeign, "unpack it"},
		"properties":             {"offset.storage.file.filename=/tmp/o\nssl.key.password=" + secret, ErrForeign, "a worker's config"},
		"JSON":                   {`{"offsets": []}`, ErrForeign, "reset_connector_offsets"},
		"a picture":              {"\x89PNG\r\n\x1a\n\x00", ErrForeign, "does not start as"},
		"another class":          {javaStream + "sr\x00\x13java.util.ArrayList", ErrForeign, "not the HashMap"},
		"a map of strings":       {head + "\x00\x00\x00\x01t\x00\x01at\x00\x01bx", ErrForeign, "not of byte arrays"},
		"another program's map":  {fileOf("user", secret), ErrForeign, "no key names a connector"},
		"one key of another":     {fileOf(key, value, secret, value), ErrDamaged, "entry 2 of 2"},
		"a bad value":            {fileOf(key, secret), ErrDamaged, "entry 1 of 1"},
		"an empty value":         {fileOf(key, ""), ErrDamaged, "entry 1 of 1"},
		"a NUL in a name":        {fileOf(`["a\u0000",null]`, value), ErrDamaged, "entry 1 of 1"},
		"a key twice":            {fileOf(key, value, key, value), ErrDamaged, "repeats the key"},
		"two files":              {whole + whole, ErrDamaged, "the map ends after"},
		"a reference to a value": {strings.Replace(fileOf(key, value), laterArray, "q\x00\x7e\x00\x03", 1), ErrDamaged, "departs from the layout"},
		"a count that lies":      {head + "\xff\xff\xff\xffpp", ErrTruncated, "before its map does"},
		"a length that lies":     {head + "\x00\x00\x00\x01" + firstArray + "\xff\xff\xff\xff", ErrTruncated, "before its map does"},
	} {
		_, err := Parse([]byte(c.data))
		if !errors.Is(err, c.kind) || !strings.Contains(err.Error(), c.phrase) || strings.Contains(err.Error(), secret) {
			t.Errorf("%s: got %v; want %q with %q", name, err, c.kind, c.phrase)
		}
	}
}

func FuzzOnlyTheKnownLayoutIsRead(f *testing.F) {
	for name := range samples {
		f.Add(sample(f, name))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := Parse(data)
		if err != nil {
			if !errors.Is(err, ErrTruncated) && !errors.Is(err, ErrDamaged) && !errors.Is(err, ErrForeign) {
				t.Fatalf("an error of no kind: %v", err)
			}
			return
		}
		entries, _ := readMap(data)
		if !bytes.HasPrefix(data, []byte(mapClass)) || !bytes.Equal(data[len(head):], entriesOf(entries...)) {
			t.Fatal("it took a file that a worker would have written otherwise")
		}
		if len(file.Offsets)+file.Ignored != len(entries) {
			t.Fatalf("%d entries gave %+v", len(entries), file)
		}
		for _, offset := range file.Offsets {
			key, err := connectrecord.ParseOffset([]byte(offset.Key), nil)
			if err != nil || key.Enveloped || key.Connector != offset.Connector || !bytes.Contains(data, []byte(offset.Key)) {
				t.Fatalf("a key that the file does not hold, or that no worker would read: %q", offset.Key)
			}
		}
	})
}
