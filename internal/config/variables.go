package config

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

var (
	shielded     = regexp.MustCompile(`\$\{[^{}\n"']*\}`)
	dollar       = regexp.MustCompile(`\$\$|\$\{[^}]*\}?`)
	reference    = regexp.MustCompile(`^\$\{([A-Za-z_][A-Za-z0-9_]*)(:-[^{}]*)?\}$`)
	missingBrace = regexp.MustCompile(`^\$(?:[A-Za-z_][A-Za-z0-9_]*|\([A-Za-z_][A-Za-z0-9_]*\))$`)

	// The stand-ins are Unicode's noncharacters, which are set aside for a program's own use.
	hidePunctuation    = strings.NewReplacer("{", "\ufdd0", "}", "\ufdd1", "[", "\ufdd2", "]", "\ufdd3", ",", "\ufdd4", "?", "\ufdd5")
	restorePunctuation = strings.NewReplacer("\ufdd0", "{", "\ufdd1", "}", "\ufdd2", "[", "\ufdd3", "]", "\ufdd4", ",", "\ufdd5", "?")
)

// shield hides the punctuation of ${VAR:-default} from the YAML parser, so that a variable
// needs no quotes inside [ ] and { }. Expand brings it back.
func shield(text string) string { return shielded.ReplaceAllStringFunc(text, hidePunctuation.Replace) }

// expand fills in the variables of one parsed value, and returns those that the environment gave.
// What a variable holds is never read as YAML or expanded again.
func expand(text string, lookupEnv func(string) (string, bool)) (expanded string, used []string, faults []error) {
	text = restorePunctuation.Replace(text)
	if missingBrace.MatchString(text) { // taken literally, it would make a token that anyone can guess
		return "", nil, []error{errors.New("a variable needs braces; write ${NAME}, or $$ for a literal $")}
	}
	expanded = dollar.ReplaceAllStringFunc(text, func(found string) string {
		if found == "$$" {
			return "$"
		}
		parts := reference.FindStringSubmatch(found)
		if parts == nil {
			faults = append(faults, errors.New("a variable is written ${NAME} or ${NAME:-default}; write $$ for a literal $"))
			return ""
		}
		name := parts[1]
		content, set := lookupEnv(name)
		if set && strings.TrimSpace(content) != "" {
			used = append(used, "${"+name+"}")
			return content
		}
		fallback, hasDefault := strings.CutPrefix(parts[2], ":-")
		if !hasDefault {
			state := "not set"
			if set {
				state = "empty"
			}
			faults = append(faults, fmt.Errorf("the variable %s is %s; set it, or give a default as ${%s:-value}", name, state, name))
		}
		return strings.ReplaceAll(fallback, "$$", "$")
	})
	return expanded, used, faults
}
