package access

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Patterns is a set of globs. The zero value matches every name.
type Patterns struct {
	globs  []string
	source string         // the regular expression, in the syntax that Go and PostgreSQL share
	regexp *regexp.Regexp // nil when every name matches
	plain  bool           // each glob is a name or a prefix and '*', which is far quicker to test
	// owned marks a team's patterns. They never match WholeCluster, and with no globs they match nothing.
	owned bool
}

var globPart = regexp.MustCompile(`^(?:[A-Za-z0-9._*?-]|\[[!^]?[A-Za-z0-9._-]+\])`)

var rangeOrDash = regexp.MustCompile(`[\w.]-[\w.]|-`)

// escapeDash marks a '-' in a set that is no range, which PostgreSQL would refuse.
func escapeDash(match string) string {
	if match == "-" {
		return `\-`
	}
	return match
}

// ParsePatterns compiles globs: '*' is any run of characters, '?' any one, and [a-z] or [!a-z] a set.
func ParsePatterns(globs ...string) (Patterns, error) {
	p, err := compile(globs, topicPart)
	everything := len(globs) == 0 || slices.ContainsFunc(globs, func(glob string) bool { return strings.Trim(glob, "*") == "" })
	if err == nil && everything {
		return Patterns{globs: globs}, nil
	}
	return p, err
}

// ParseOwnedTopics compiles the globs of a team's topics.
func ParseOwnedTopics(globs ...string) (Patterns, error) { return owned(compile(globs, topicPart)) }

// ParseOwnedNames compiles the globs of a team's groups, connectors or principals, whose names can hold any character.
func ParseOwnedNames(globs ...string) (Patterns, error) { return owned(compile(globs, namePart)) }

// NoNames matches nothing.
func NoNames() Patterns { return Patterns{plain: true, owned: true} }

const matchesNothing = "^a^"

func owned(p Patterns, err error) (Patterns, error) {
	if len(p.globs) == 0 {
		return NoNames(), err
	}
	p.owned = true
	return p, err
}

func compile(globs []string, nextPart func(string) string) (Patterns, error) {
	var alternatives []string
	for _, glob := range globs {
		expression, err := translate(glob, nextPart)
		if err != nil {
			return Patterns{}, err
		}
		alternatives = append(alternatives, expression)
	}
	source := "^(?:" + strings.Join(alternatives, "|") + ")$"
	return Patterns{
		globs:  globs,
		source: source,
		regexp: regexp.MustCompile("(?s)" + source), // in PostgreSQL, '.' matches a line break too
		plain:  !slices.ContainsFunc(globs, func(glob string) bool { return strings.ContainsAny(strings.TrimSuffix(glob, "*"), "*?[") }),
	}, nil
}

// topicPart returns the wildcard, set or character with which the glob begins, or "" if no topic could match there.
func topicPart(glob string) string { return globPart.FindString(glob) }

// namePart is topicPart for any visible character. A '[' only ever opens a set.
func namePart(glob string) string {
	first, size := utf8.DecodeRuneInString(glob)
	if part := topicPart(glob); part != "" || first == '[' || !unicode.IsPrint(first) {
		return part
	}
	return glob[:size]
}

// translate keeps to the syntax that Go's and PostgreSQL's regular expressions share.
func translate(glob string, nextPart func(string) string) (string, error) {
	if glob == "" {
		return "", fmt.Errorf(`a pattern is empty; write "*" for every name`)
	}
	var expression strings.Builder
	for rest := glob; rest != ""; {
		part := nextPart(rest)
		if part == "" {
			return "", fmt.Errorf("the pattern %q cannot match at %q; patterns are globs of letters, digits, '.', '_', '-', '*', '?' and [a-z]", glob, rest)
		}
		expression.WriteString(translatePart(part))
		rest = rest[len(part):]
	}
	if _, err := regexp.Compile(expression.String()); err != nil {
		return "", fmt.Errorf("the pattern %q has a range that runs backwards; write it like [a-z]", glob)
	}
	return expression.String(), nil
}

// translatePart lets only a '*' match a '*'. So a prefix such as "pay*", tested like a name, matches a glob
// only if every name that begins so does.
func translatePart(part string) string {
	switch part[0] {
	case '*':
		return ".*"
	case '?':
		return "[^*]"
	case '[':
		set := rangeOrDash.ReplaceAllStringFunc(strings.Replace(part, "[!", "[^", 1), escapeDash)
		return strings.Replace(set, "[^", "[^*", 1)
	}
	return regexp.QuoteMeta(part)
}

// Match reports whether any glob matches the whole name.
func (p Patterns) Match(name string) bool {
	switch {
	case p.owned && name == WholeCluster:
		return false
	case !p.plain:
		return p.regexp == nil || p.regexp.MatchString(name)
	}
	return slices.ContainsFunc(p.globs, func(glob string) bool {
		prefix, open := strings.CutSuffix(glob, "*")
		return name == prefix || open && strings.HasPrefix(name, prefix)
	})
}

// Globs returns the patterns as they were written.
func (p Patterns) Globs() []string {
	if len(p.globs) == 0 && !p.owned {
		return []string{"*"}
	}
	return p.globs
}

// after returns a regular expression for PostgreSQL that matches the prefix and then what Match does.
func (p Patterns) after(prefix string) string {
	switch {
	case p.owned && len(p.globs) == 0:
		return matchesNothing
	case p.regexp == nil:
		return "^" + prefix
	case p.owned:
		prefix += "(?=.)"
	}
	return "^" + prefix + strings.TrimPrefix(p.source, "^")
}

// prefixOf returns the text with which every name that matches the glob begins.
func prefixOf(glob string) string { return glob[:strings.IndexAny(glob+"*", "*?[")] }

// MarshalJSON stores the patterns as they were written.
func (p Patterns) MarshalJSON() ([]byte, error) { return json.Marshal(p.Globs()) }

// UnmarshalJSON compiles stored patterns.
func (p *Patterns) UnmarshalJSON(data []byte) (err error) {
	var globs []string
	if err = json.Unmarshal(data, &globs); err == nil {
		*p, err = ParsePatterns(globs...)
	}
	return err
}
