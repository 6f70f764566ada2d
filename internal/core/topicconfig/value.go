package topicconfig

import (
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/topicgate/topicgate/internal/text/units"
)

// decimal bounds the digits and the exponent, so that exact arithmetic stays cheap.
var decimal = regexp.MustCompile(`^[+-]?(?:[0-9]{1,400}(?:\.[0-9]{0,400})?|\.[0-9]{1,400})(?:[eE][+-]?[0-9]{1,3})?$`)

// Int reads a whole number, also in the forms that YAML and JSON tools print (6.048e+08, 3.0).
// It never rounds.
func Int(value string) (int64, bool) {
	value = strings.TrimSpace(value)
	if number, err := strconv.ParseInt(value, 10, 64); err == nil {
		return number, true
	}
	number, ok := exact(value)
	if !ok || !number.IsInt() || !number.Num().IsInt64() {
		return 0, false
	}
	return number.Num().Int64(), true
}

func exact(value string) (*big.Rat, bool) {
	if !decimal.MatchString(value) {
		return nil, false
	}
	return new(big.Rat).SetString(value)
}

func float(value string) (float64, bool) {
	number, err := strconv.ParseFloat(value, 64)
	return number, err == nil && decimal.MatchString(value)
}

func isBoolean(value string) bool {
	lower := strings.ToLower(value)
	return lower == "true" || lower == "false"
}

// List returns the members of a comma-separated list as a sorted set.
func List(value string) []string {
	members := slices.DeleteFunc(split(value), func(member string) bool { return member == "" })
	slices.Sort(members)
	return slices.Compact(members)
}

func split(value string) []string {
	members := strings.Split(value, ",")
	for i, member := range members {
		members[i] = strings.TrimSpace(member)
	}
	return members
}

// Equal reports whether two values of a key mean the same to Kafka, which prints values its own way.
func Equal(key, a, b string) bool {
	a, b = strings.TrimSpace(a), strings.TrimSpace(b)
	if a == b {
		return true
	}
	s, known := catalogue[key]
	switch {
	case !known:
		return equalUntyped(a, b)
	case s.kind == kindPolicies || s.kind == kindReplicas:
		return slices.Equal(List(a), List(b))
	}
	normalA, errA := s.normalize(a)
	normalB, errB := s.normalize(b)
	if errA != nil || errB != nil { // a vendor's broker may have a wider range
		return equalUntyped(a, b)
	}
	return normalA == normalB
}

// equalUntyped allows for all that a broker does when it prints a value again.
// The order of a list is kept, as it may matter to a vendor's key.
func equalUntyped(a, b string) bool {
	if isBoolean(a) && isBoolean(b) {
		return strings.EqualFold(a, b)
	}
	numberA, okA := exact(a)
	numberB, okB := exact(b)
	if okA && okB {
		return numberA.Cmp(numberB) == 0
	}
	return slices.Equal(split(a), split(b))
}

// Display returns a value for people to read: 7d, 1GiB, unlimited. It never rounds.
func Display(key, value string) string {
	number, ok := Int(value)
	switch kind := catalogue[key].kind; {
	case !ok:
		return value
	case isUnlimited(key, number):
		return "unlimited"
	case number <= 0 || number == maxLong:
		return value
	case kind == kindMillis:
		return units.FormatMillis(number)
	case kind == kindBytes:
		return units.FormatExactBytes(number)
	default:
		return value
	}
}

func isUnlimited(key string, number int64) bool {
	switch key {
	case "retention.bytes":
		return number < 0 || number == maxLong
	case "retention.ms", "local.retention.ms", "local.retention.bytes":
		return number == -1 || number == maxLong
	default:
		return false
	}
}
