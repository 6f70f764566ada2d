package rules

import (
	"strconv"

	"github.com/topicgate/topicgate/internal/text/words"
)

// mostListed keeps a message short on a topic with many partitions or readers.
const mostListed = 5

// named lists things after their noun: "partition 3", "partitions 0, 1, 2, 3, 4 and 7 more".
func named(noun string, items []string) string {
	return words.Plural(len(items), noun) + " " + words.ListSome(items, mostListed)
}

func numbered(noun string, ids []int32) string {
	items := make([]string, len(ids))
	for i, id := range ids {
		items[i] = strconv.Itoa(int(id))
	}
	return named(noun, items)
}
