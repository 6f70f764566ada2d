// Package textfile reads text as editors and shells save it. It does no I/O.
package textfile

import (
	"bytes"
	"errors"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

var (
	errBinary = errors.New("this is not a text file, or it is in an unusual encoding; save it as plain text in UTF-8")
	errCut    = errors.New("this UTF-16 text is damaged or cut short; save it again as UTF-8")
)

var lineEnds = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n")

// Decode returns a file's text in UTF-8, with no byte order mark and \n at the ends of lines.
// It reads UTF-8, UTF-16 with or without a mark, and Windows-1252.
func Decode(data []byte) (string, error) {
	text, err := toUTF8(data)
	if err != nil {
		return "", err
	}
	if strings.ContainsRune(text, 0) {
		return "", errBinary
	}
	text = strings.TrimRight(text, "\x1a") // the end-of-file mark of DOS tools
	lines := strings.Split(lineEnds.Replace(text), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimLeft(line, "\ufeff") // joined files keep their marks
	}
	return strings.Join(lines, "\n"), nil
}

// IsUTF16 reports whether Decode reads the data as UTF-16.
func IsUTF16(data []byte) bool { return utf16Of(data) != nil }

func toUTF8(data []byte) (string, error) {
	utf16 := utf16Of(data)
	switch {
	case utf16 == nil:
		return decodeBytes(data), nil
	case len(data)%2 != 0:
		return "", errCut
	}
	return utf16.NewDecoder().String(string(data))
}

var (
	littleEndian = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	bigEndian    = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
)

// utf16Of returns nil for text that is not UTF-16. With no mark, the zero halves of
// ASCII characters give the order away.
func utf16Of(data []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}):
		return littleEndian
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}):
		return bigEndian
	}
	var zeros [2]int
	for i, b := range data {
		if b == 0 {
			zeros[i%2]++
		}
	}
	switch even, odd := zeros[0], zeros[1]; {
	case odd > len(data)/8 && odd > 4*even:
		return littleEndian
	case even > len(data)/8 && even > 4*odd:
		return bigEndian
	}
	return nil
}

// decodeBytes takes each byte that is not UTF-8 for Windows-1252, so that a file
// which two editors wrote to keeps both parts. x/text has no decoder for such a mix.
func decodeBytes(data []byte) string {
	if utf8.Valid(data) {
		return string(data)
	}
	var text strings.Builder
	for len(data) > 0 {
		r, size := utf8.DecodeRune(data)
		if r == utf8.RuneError && size == 1 {
			r = charmap.Windows1252.DecodeByte(data[0])
		}
		text.WriteRune(r)
		data = data[size:]
	}
	return text.String()
}
