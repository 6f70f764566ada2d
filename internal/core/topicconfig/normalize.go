package topicconfig

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/topicgate/topicgate/internal/text/suggest"
	"github.com/topicgate/topicgate/internal/text/units"
)

// longestValue is the limit of Kafka's protocol, in bytes of UTF-8.
const longestValue = math.MaxInt16

var throttledReplica = regexp.MustCompile(`^(?:[0-9]+:[0-9]+|\*)$`)

// Normalize returns a value as it is sent to Kafka, or says why no broker would take it.
// The value of an unknown key is only trimmed.
func Normalize(key, value string) (string, error) {
	value = strings.TrimSpace(value)
	if len(value) > longestValue {
		return "", fmt.Errorf("the value of %s is too long; Kafka takes up to %d bytes", key, longestValue)
	}
	if !utf8.ValidString(value) {
		return "", fmt.Errorf("the value of %s is not UTF-8; send it as UTF-8 text", key)
	}
	normal, err := catalogue[key].normalize(value)
	if err != nil {
		return "", fmt.Errorf("%s cannot be %s: %w", key, quote(value), err)
	}
	return normal, nil
}

func (s spec) normalize(value string) (string, error) {
	switch s.kind {
	case kindBoolean:
		if !isBoolean(value) {
			return "", errors.New("use true or false")
		}
		return strings.ToLower(value), nil
	case kindChoice:
		return value, s.checkChoice(value)
	case kindCount, kindMillis, kindBytes:
		return s.normalizeInteger(value)
	case kindRatio:
		ratio, ok := float(value)
		if !ok || ratio < 0 || ratio > 1 {
			return "", errors.New("use a number from 0 to 1, such as 0.5")
		}
		return strconv.FormatFloat(math.Abs(ratio), 'f', -1, 64), nil // Abs drops the sign of -0
	case kindPolicies, kindReplicas:
		return s.normalizeList(value)
	default:
		return value, nil
	}
}

func (s spec) checkChoice(value string) error {
	if slices.Contains(s.choices, value) {
		return nil
	}
	valid := "use one of " + strings.Join(s.choices, ", ")
	if s.kind == kindPolicies {
		valid = "use compact, delete or compact,delete"
	}
	if nearest, ok := suggest.Nearest(value, s.choices); ok {
		return fmt.Errorf("%s (did you mean %q?)", valid, nearest)
	}
	return errors.New(valid)
}

func (s spec) normalizeList(value string) (string, error) {
	members := List(value)
	if len(members) == 0 && value != "" {
		members = []string{value} // nothing but commas must not pass for the empty list
	}
	for _, member := range members {
		if s.kind == kindPolicies {
			if err := s.checkChoice(member); err != nil {
				return "", err
			}
		} else if !throttledReplica.MatchString(member) {
			return "", errors.New("use partition:broker pairs, such as 0:1,1:2, or * for all")
		}
	}
	return strings.Join(members, ","), nil
}

func (s spec) normalizeInteger(value string) (string, error) {
	number, ok := Int(value)
	// Only a unit can go wrong in a way that the range does not explain.
	if !ok && s.kind != kindCount && hasUnit.MatchString(value) {
		parse := units.ParseMillis
		if s.kind == kindBytes {
			parse = units.ParseBytes
		}
		var err error
		if number, err = parse(value); err != nil {
			return "", err
		}
		ok = true
	}
	if !ok || number < s.min || number > s.max || slices.Contains(s.except, number) {
		return "", errors.New(s.validIntegers())
	}
	return strconv.FormatInt(number, 10), nil
}

var hasUnit = regexp.MustCompile(`^\+?[0-9.].*\pL$`)

func (s spec) validIntegers() string {
	var what string
	switch s.kind {
	case kindMillis:
		what = "a duration such as 12h or 7d, or whole milliseconds"
	case kindBytes:
		what = "a size such as 1MiB, or whole bytes"
	default:
		what = "a whole number"
	}
	valid := fmt.Sprintf("use %s from %d to %d", what, s.min, s.max)
	if s.min == math.MinInt64 {
		valid = fmt.Sprintf("use %s up to %d", what, s.max)
	}
	if s.note != "" {
		valid += " (" + s.note + ")"
	}
	return valid
}

// quote keeps a message short whatever was sent.
func quote(text string) string {
	const longest = 64
	if utf8.RuneCountInString(text) > longest {
		return fmt.Sprintf("%.*q...", longest, text)
	}
	return strconv.Quote(text)
}
