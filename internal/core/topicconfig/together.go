package topicconfig

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// followsTotal is the local retention that stands for the topic's whole retention.
const followsTotal = -2

// CheckTogether applies Kafka's rules across keys to a topic's effective values.
// A rule is left to the broker when a value that it needs is not known.
func CheckTogether(value func(key string) (string, bool)) []error {
	topic := effective(value)
	var faults []error
	least, okLeast := topic.number("min.compaction.lag.ms")
	most, okMost := topic.number("max.compaction.lag.ms")
	if okLeast && okMost && least > most {
		faults = append(faults, exceeds("min.compaction.lag.ms", least, "max.compaction.lag.ms", most))
	}
	if !topic.enabled("remote.storage.enable") {
		return faults
	}
	if policy, ok := value("cleanup.policy"); ok && slices.Contains(List(policy), "compact") {
		faults = append(faults, errors.New("remote.storage.enable=true does not work on a compacted topic; leave remote storage off, or use cleanup.policy=delete"))
	}
	return slices.Concat(faults, topic.checkTiers("ms"), topic.checkTiers("bytes"))
}

type effective func(key string) (string, bool)

func (e effective) number(key string) (int64, bool) {
	value, known := e(key)
	number, ok := Int(value)
	return number, known && ok
}

func (e effective) enabled(key string) bool {
	value, known := e(key)
	return known && strings.EqualFold(strings.TrimSpace(value), "true")
}

// checkTiers compares the limits of tiered storage in one unit, "ms" or "bytes".
func (e effective) checkTiers(unit string) []error {
	totalKey := "retention." + unit
	localKey := "local.retention." + unit
	lagKey := "remote.copy.lag." + unit
	total, okTotal := e.number(totalKey)
	local, okLocal := e.number(localKey)
	if !okTotal || !okLocal {
		return nil
	}
	var faults []error
	switch {
	case local == followsTotal:
		local, localKey = total, totalKey
	case total >= 0 && (local == -1 || local > total):
		faults = append(faults, exceeds(localKey, local, totalKey, total))
	case local != total && e.enabled("remote.log.copy.disable"):
		faults = append(faults, fmt.Errorf("with remote.log.copy.disable=true, %s must equal %s; set it to -2", shown(localKey, local), shown(totalKey, total)))
	}
	if lag, ok := e.number(lagKey); ok && local >= 0 && lag > local {
		faults = append(faults, exceeds(lagKey, lag, localKey, local))
	}
	return faults
}

func exceeds(key string, value int64, limitKey string, limit int64) error {
	return fmt.Errorf("%s may not exceed %s; lower the first or raise the second", shown(key, value), shown(limitKey, limit))
}

func shown(key string, value int64) string {
	return fmt.Sprintf("%s (%s)", key, Display(key, strconv.FormatInt(value, 10)))
}
