package access

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// WholeCluster stands in a list of topics for something that belongs to no topic. Only a grant
// on every topic matches it.
const WholeCluster = ""

// Patterns is a set of globs. The zero value matches every name.
type Patterns struct {
	globs  []string
	regexp *regexp.Regexp // nil when every name matches
	plain  bool           // each glob is a name or a prefix and '*', which is far quicker to test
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
	var alternatives []string
	everything := len(globs) == 0
	for _, glob := range globs {
		expression, err := translate(glob)
		if err != nil {
			return Patterns{}, err
		}
		alternatives = append(alternatives, expression)
		everything = everything || strings.Trim(glob, "*") == ""
	}
	if everything {
		return Patterns{globs: globs}, nil
	}
	plain := !slices.ContainsFunc(globs, func(glob string) bool { return strings.ContainsAny(strings.TrimSuffix(glob, "*"), "*?[") })
	return Patterns{globs: globs, plain: plain, regexp: regexp.MustCompile("^(?:" + strings.Join(alternatives, "|") + ")$")}, nil
}

// translate keeps to the syntax that Go's and PostgreSQL's regular expressions share.
func translate(glob string) (string, error) {
	if glob == "" {
		return "", fmt.Errorf(`a pattern is empty; write "*" for every name`)
	}
	var expression strings.Builder
	for rest := glob; rest != ""; {
		part := globPart.FindString(rest)
		switch part {
		case "":
			return "", fmt.Errorf("the pattern %q cannot match at %q; patterns are globs of letters, digits, '.', '_', '-', '*', '?' and [a-z]", glob, rest)
		case "*":
			expression.WriteString(".*")
		case "?":
			expression.WriteString(".")
		case ".":
			expression.WriteString(`\.`)
		case "-":
			expression.WriteString(part)
		default:
			expression.WriteString(rangeOrDash.ReplaceAllStringFunc(strings.Replace(part, "[!", "[^", 1), escapeDash))
		}
		rest = rest[len(part):]
	}
	if _, err := regexp.Compile(expression.String()); err != nil {
		return "", fmt.Errorf("the pattern %q has a range that runs backwards; write it like [a-z]", glob)
	}
	return expression.String(), nil
}

// Match reports whether any glob matches the whole name.
func (p Patterns) Match(name string) bool {
	if !p.plain {
		return p.regexp == nil || p.regexp.MatchString(name)
	}
	return slices.ContainsFunc(p.globs, func(glob string) bool {
		prefix, open := strings.CutSuffix(glob, "*")
		return name == prefix || open && strings.HasPrefix(name, prefix)
	})
}

// Globs returns the patterns as they were written.
func (p Patterns) Globs() []string {
	if len(p.globs) == 0 {
		return []string{"*"}
	}
	return p.globs
}

// Scope is a set of topics in one cluster. The zero value is empty.
type Scope struct {
	all [][]Patterns // a topic must match some pattern of each
}

// Empty reports whether no grant reaches the cluster.
func (s Scope) Empty() bool {
	return len(s.all) == 0 || slices.ContainsFunc(s.all, func(granted []Patterns) bool { return len(granted) == 0 })
}

// Everything reports whether the scope is the whole cluster.
func (s Scope) Everything() bool { return s.Has(WholeCluster) }

// Has reports whether the topic is in the scope.
func (s Scope) Has(topic string) bool {
	for _, granted := range s.all {
		if !slices.ContainsFunc(granted, func(p Patterns) bool { return p.Match(topic) }) {
			return false
		}
	}
	return len(s.all) > 0
}

// HasAll reports whether the scope reaches the cluster and holds every one of the topics.
func (s Scope) HasAll(topics []string) bool {
	return !s.Empty() && !slices.ContainsFunc(topics, func(topic string) bool { return !s.Has(topic) })
}

// Regexp matches what Has does, in PostgreSQL. It is meant for a scope that is not empty.
func (s Scope) Regexp() string {
	var required []string
	for _, granted := range s.all {
		alternatives := make([]string, len(granted))
		for i, p := range granted {
			if alternatives[i] = ".*"; p.regexp != nil {
				alternatives[i] = p.regexp.String()
			}
		}
		required = append(required, strings.Join(alternatives, "|"))
	}
	if len(required) == 1 {
		return required[0]
	}
	return "^(?=" + strings.Join(required, ")(?=") + ")"
}

// Prefixes returns starts of names, one of which every topic in the scope has. One is empty if a pattern begins with a wildcard.
func (s Scope) Prefixes() []string {
	var prefixes []string
	for _, granted := range s.all {
		prefixes = nil
		for _, p := range granted {
			for _, glob := range p.Globs() {
				prefixes = append(prefixes, glob[:strings.IndexAny(glob+"*", "*?[")])
			}
		}
		if !slices.Contains(prefixes, "") {
			break
		}
	}
	return prefixes
}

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
