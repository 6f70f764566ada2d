package workerconfig

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"

	"github.com/topicgate/topicgate/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type entries = map[string]string

// propertyCases holds a file's bytes and what Java reads; nil means that it refuses the file.
var propertyCases = map[string]entries{
	"a=b": {"a": "b"}, "a:b": {"a": "b"}, "a b": {"a": "b"}, "  a  =  b": {"a": "b"}, "a\tb": {"a": "b"}, "a\fb": {"a": "b"},
	"a=b  ": {"a": "b  "}, "a": {"a": ""}, "=b": {"": "b"}, "a==b": {"a": "=b"}, "a:=b": {"a": "=b"}, "a b=c": {"a": "b=c"},
	"a=b # c": {"a": "b # c"}, `a="b"`: {"a": `"b"`}, "#x\\\na=b": {"a": "b"}, "!x\\\na=b": {"a": "b"},
	"a=b\\\n   c": {"a": "bc"}, "a=b\\\n# c": {"a": "b# c"}, "a=b\\\n\nc=d": {"a": "b", "c": "d"},
	"a=b\\\\\nc=d": {"a": `b\`, "c": "d"}, "a=b\\ \nc=d": {"a": "b ", "c": "d"}, `a=b\`: {"a": "b"},
	`a\ b\=c=d`: {"a b=c": "d"}, `a=\q\b\t\n`: {"a": "qb\t\n"}, `a=\u00e9`: {"a": "é"}, `a=\u00g9`: nil, `a=C:\users`: nil,
	"a=é": {"a": "Ã©"}, "\ufeffa=b": {"ï»¿a": "b"}, "\ufeff# c": {"ï»¿#": "c"},
	"a=1\ra=2\r\nb=3\na=4": {"a": "4", "b": "3"}, `a=\ud83d\ude00`: {"a": "😀"},
}

func load(file string) entries {
	list, err := readProperties(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(latin1(file)), 1)
	if err != nil {
		return nil
	}
	read := entries{}
	for _, entry := range list {
		read[entry.key] = entry.text
	}
	return read
}

func TestPropertiesSyntax(t *testing.T) {
	for file, want := range propertyCases {
		if diff := cmp.Diff(want, load(file)); diff != "" {
			t.Errorf("%q: %s", file, diff)
		}
	}
}

func generatedProperties(n int) []string {
	pieces := []string{"a", "b", "t", "n", "u", "=", ":", " ", " ", "\t", "\f", `\`, `\`, "\\\n", "\n", "\n", "\r", "\r\n", "#", "!", `\u0041`, "00e9", "é", "\xff", `"`}
	random, files := rand.New(rand.NewPCG(1, 2)), make([]string, n)
	for i := range files {
		for range random.IntN(24) {
			files[i] += pieces[random.IntN(len(pieces))]
		}
	}
	return files
}

func fromHex(t *testing.T, field string) string {
	data, err := hex.DecodeString(field[1:])
	if err != nil {
		t.Fatal(err)
	}
	var units []uint16
	for pair := range slices.Chunk(data, 2) {
		units = append(units, binary.BigEndian.Uint16(pair))
	}
	return string(utf16.Decode(units))
}

func TestAgreesWithJavaAndConnect(t *testing.T) {
	if testing.Short() {
		t.Skip("needs a JVM")
	}
	dir, files := t.TempDir(), generatedProperties(3000)
	for file := range propertyCases {
		files = append(files, file)
	}
	for i, file := range files {
		if err := os.WriteFile(filepath.Join(dir, strconv.Itoa(i)), []byte(file), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	said := map[string][][]string{}
	for line := range strings.Lines(testenv.RunJava(t, "testdata/Oracle.java", dir, "testdata/mm2.properties")) {
		if fields := strings.Fields(line); len(fields) > 1 {
			said[fields[0]] = append(said[fields[0]], fields[1:])
		}
	}

	t.Run("properties", func(t *testing.T) {
		if len(said["file"]) != len(files) {
			t.Fatalf("Java read %d of %d files", len(said["file"]), len(files))
		}
		for _, fields := range said["file"] {
			i, _ := strconv.Atoi(fields[0])
			var want entries
			if !slices.Contains(fields, "refused") {
				want = entries{}
				for pair := range slices.Chunk(fields[1:], 2) {
					want[fromHex(t, pair[0])] = fromHex(t, pair[1])
				}
			}
			if diff := cmp.Diff(want, load(files[i])); diff != "" {
				t.Errorf("%q (-Java +ours): %s", files[i], diff)
			}
		}
	})

	t.Run("MirrorMaker's workers", func(t *testing.T) {
		var got, want []string
		for _, fields := range said["flow"] {
			want = append(want, strings.Join(fields, " "))
		}
		for _, w := range parse(t, sample(t, "mm2.properties")).Workers {
			line := w.Names[0] + " " + w.GroupID
			for _, topic := range w.Topics {
				line += fmt.Sprintf(" %s:%dx%d", topic.Name, topic.Partitions, topic.ReplicationFactor)
			}
			got = append(got, line)
		}
		if slices.Sort(want); !slices.Equal(got, want) {
			t.Errorf("got %q, MirrorMaker has %q", got, want)
		}
	})

	t.Run("no real key is taken for a typo", func(t *testing.T) {
		r, types := reader{typos: map[string]string{}}, map[string]string{}
		for _, fields := range said["key"] {
			if types[fields[0]] = fields[1]; r.meant(fields[0]) != "" {
				t.Errorf("%s is taken for %s", fields[0], r.meant(fields[0]))
			}
		}
		for _, key := range numberKeys {
			if types[key] != "INT" && types[key] != "LONG" {
				t.Errorf("%s is %q in Connect, and a number here", key, types[key])
			}
		}
	})
}
