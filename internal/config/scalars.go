package config

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/topicgate/topicgate/internal/text/units"
)

// errUnwanted is a parser's refusal when the scalar's "want" says all there is to say.
var errUnwanted = errors.New("not a valid value")

func accept[T any](parsed T, valid bool) (T, error) {
	if !valid {
		return parsed, errUnwanted
	}
	return parsed, nil
}

func matching(pattern, want string) scalar[string] {
	valid := regexp.MustCompile(pattern)
	return scalar[string]{want, func(text string) (string, error) { return accept(text, valid.MatchString(text)) }}
}

var boolean = scalar[bool]{"true or false", func(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	default:
		return false, errUnwanted
	}
}}

func integer(least, most int) scalar[int] {
	return scalar[int]{fmt.Sprintf("a whole number from %d to %d", least, most), func(text string) (int, error) {
		number, err := strconv.Atoi(text)
		return accept(number, err == nil && number >= least && number <= most)
	}}
}

func duration(least time.Duration) scalar[time.Duration] {
	want := "a duration of at least " + units.FormatDuration(least) + ", such as 30s or 7d"
	return scalar[time.Duration]{want, func(text string) (time.Duration, error) {
		length, err := units.ParseDuration(text)
		if err != nil {
			return 0, err
		}
		return accept(length, length >= least)
	}}
}
