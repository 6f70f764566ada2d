package textfile

import (
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

const clean = "owner: José’s €\nnext: line\n"

func TestDecodeReadsEveryEncodingAndLineEnd(t *testing.T) {
	for name, saved := range map[string]encoding.Encoding{
		"UTF-8":            unicode.UTF8,
		"UTF-8, mark":      unicode.UTF8BOM,
		"UTF-16 LE, mark":  unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16 BE, mark":  unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
		"UTF-16 LE, plain": unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
		"UTF-16 BE, plain": unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
		"Windows-1252":     charmap.Windows1252,
	} {
		for _, end := range []string{"\n", "\r\n", "\r", "\r\r\n"} {
			data, err := saved.NewEncoder().Bytes([]byte(strings.ReplaceAll(clean, "\n", end)))
			if err != nil {
				t.Fatal(err)
			}
			if got, err := Decode(data); err != nil || got != clean {
				t.Errorf("%s with %q: got %q, %v", name, end, got, err)
			}
		}
	}
}

func TestDecodeOddFiles(t *testing.T) {
	for name, c := range map[string]struct {
		data, want string
		err        error
	}{
		"empty":            {},
		"joined files":     {data: "\ufeffa\n\ufeffb\n", want: "a\nb\n"},
		"two encodings":    {data: "é \xe9", want: "é é"},
		"DOS ending":       {data: "a\r\n\x1a", want: "a\n"},
		"a surrogate pair": {data: "\xff\xfe\x3d\xd8\x00\xde", want: "\U0001F600"},
		"half of one":      {data: "\xff\xfe\x3d\xd8a\x00", want: "\uFFFDa"},
		"cut UTF-16":       {data: "\xff\xfea\x00b", err: errCut},
		"UTF-32":           {data: "\xff\xfe\x00\x00a\x00\x00\x00", err: errBinary},
		"archive":          {data: "PK\x03\x04\x00\x00\x08\x01", err: errBinary},
	} {
		if got, err := Decode([]byte(c.data)); got != c.want || !errors.Is(err, c.err) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{clean, "\xff\xfea\x00\r\x00", "\x00a\x00b", "\xe9\r\n"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		text, err := Decode(data)
		if err == nil && (!utf8.ValidString(text) || strings.ContainsAny(text, "\r\x00") || strings.HasPrefix(text, "\ufeff")) {
			t.Errorf("%q is not clean text", text)
		}
	})
}
