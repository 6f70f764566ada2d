// Package units reads and prints durations and sizes as people write them. It does no I/O,
// and no value that it reads passes through a float.
package units

import (
	"fmt"
	"math/big"
	"regexp"
	"strings"
)

// longestInput bounds the arithmetic and the text that an error repeats.
const longestInput = 64

var termPattern = regexp.MustCompile(`^([0-9]+(?:\.[0-9]*)?|\.[0-9]+) *(\pL*) *`)

// term is an amount with its unit, which may be empty.
type term struct {
	digits string
	unit   string
}

func (t term) times(factor int64) *big.Rat {
	amount, _ := new(big.Rat).SetString(t.digits) // termPattern admits only decimals
	return amount.Mul(amount, big.NewRat(factor, 1))
}

// terms splits "1d 12h" into its amounts. What and examples word the error.
func terms(text, what, examples string) ([]term, error) {
	rest := strings.TrimSpace(text)
	switch {
	case rest == "":
		return nil, fmt.Errorf("the %s is empty; write it like %s", what, examples)
	case len(text) > longestInput:
		return nil, fmt.Errorf("a text of %d characters is not a %s; write it like %s", len(text), what, examples)
	case rest[0] == '-':
		return nil, fmt.Errorf("%q is negative; write a %s like %s", text, what, examples)
	}
	var found []term
	for rest = strings.TrimPrefix(rest, "+"); rest != "" || found == nil; {
		match := termPattern.FindStringSubmatch(rest)
		if match == nil {
			return nil, fmt.Errorf("%q is not a %s; write it like %s", text, what, examples)
		}
		found = append(found, term{digits: match[1], unit: match[2]})
		rest = rest[len(match[0]):]
	}
	return found, nil
}

// whole returns the amount as a count of the smallest unit, which is named in the plural.
func whole(text string, amount *big.Rat, smallest string) (int64, error) {
	if !amount.IsInt() {
		return 0, fmt.Errorf("%q is not a whole number of %s; round it", text, smallest)
	}
	if !amount.Num().IsInt64() {
		return 0, fmt.Errorf("%q is too large; the most is 9223372036854775807 %s", text, smallest)
	}
	return amount.Num().Int64(), nil
}
