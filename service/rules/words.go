package rules

import (
	"fmt"
	"strconv"
	"strings"
)

// mostListed keeps a message short on a topic with many partitions or readers.
const mostListed = 5

func count[T int | int32 | int64](n T, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// named lists things after their noun: "partition 3", "partitions 0, 1, 2, 3, 4 and 7 more".
func named(noun string, items []string) string {
	if len(items) != 1 {
		noun += "s"
	}
	if rest := len(items) - mostListed; rest > 0 {
		return fmt.Sprintf("%s %s and %d more", noun, strings.Join(items[:mostListed], ", "), rest)
	}
	return noun + " " + strings.Join(items, ", ")
}

func numbered(noun string, ids []int32) string {
	items := make([]string, len(ids))
	for i, id := range ids {
		items[i] = strconv.Itoa(int(id))
	}
	return named(noun, items)
}
