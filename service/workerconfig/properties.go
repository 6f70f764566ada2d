package workerconfig

import (
	"strconv"
	"strings"
	"unicode/utf16"
)

// property is an entry of a properties file.
type property struct {
	key, text      string
	line, lastLine int
}

const blanks = " \t\f"

// readProperties is java.util.Properties.load for a text whose lines end in \n. It is written out because
// Go's libraries give no line numbers, and a finding needs them. A test holds it to the JVM.
func readProperties(text string, firstLine int) ([]property, error) {
	var entries []property
	var logical strings.Builder
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	start := 0
	for i, line := range lines {
		line = strings.TrimLeft(line, blanks)
		if logical.Len() == 0 {
			if start = firstLine + i; line == "" || line[0] == '#' || line[0] == '!' {
				continue
			}
		}
		continued := continues(line)
		if continued {
			line = line[:len(line)-1]
		}
		if logical.WriteString(line); continued && i < len(lines)-1 {
			continue
		}
		entry, ok := splitProperty(logical.String(), start)
		if !ok {
			return nil, unreadable(start, `a \u is not followed by four hex digits, so Java refuses the whole file; write a path with / or \\`)
		}
		entry.lastLine = firstLine + i
		entries = append(entries, entry)
		logical.Reset()
	}
	return entries, nil
}

func continues(line string) bool { return (len(line)-len(strings.TrimRight(line, `\`)))%2 == 1 }

func splitProperty(line string, number int) (property, bool) {
	end := 0
	for ; end < len(line) && !strings.ContainsRune("=:"+blanks, rune(line[end])); end++ {
		if line[end] == '\\' {
			end++
		}
	}
	end = min(end, len(line))
	rest := strings.TrimLeft(line[end:], blanks)
	if rest != "" && (rest[0] == '=' || rest[0] == ':') {
		rest = strings.TrimLeft(rest[1:], blanks)
	}
	key, keyOK := unescape(line[:end])
	text, textOK := unescape(rest)
	return property{key: key, text: text, line: number}, keyOK && textOK
}

var controlEscapes = map[rune]rune{'t': '\t', 'n': '\n', 'r': '\r', 'f': '\f'}

func unescape(text string) (string, bool) {
	if !strings.Contains(text, `\`) {
		return text, true
	}
	var units []uint16
	runes := []rune(text)
	for i := 0; i < len(runes); i++ {
		r := runes[i]
		if r == '\\' && i+1 < len(runes) {
			i++
			if r = runes[i]; r == 'u' {
				digits := runes[i+1 : min(i+5, len(runes))]
				code, err := strconv.ParseUint(string(digits), 16, 16)
				if err != nil || len(digits) < 4 {
					return "", false
				}
				units, i = append(units, uint16(code)), i+4
				continue
			}
			if control, ok := controlEscapes[r]; ok {
				r = control
			}
		}
		units = utf16.AppendRune(units, r)
	}
	return string(utf16.Decode(units)), true
}

// latin1 is what Java sees of a file's bytes.
func latin1(data string) string {
	runes := make([]rune, len(data))
	for i := range runes {
		runes[i] = rune(data[i])
	}
	return string(runes)
}
