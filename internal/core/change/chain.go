package change

import (
	"errors"
	"regexp"
	"strings"
)

// Link is a place in the history's chain. The zero value is the start, before the first event.
type Link struct {
	Position int64
	Hash     string
}

// Verification is what a walk along the chain found.
type Verification struct {
	Link         // the last event that is sound: the newest, unless there is a fault
	Fault *Break // the first one
}

// Break is where the history is not as it was written.
type Break struct {
	Position int64
	Reason   string
}

var wellFormedHash = regexp.MustCompile(`^sha256:[0-9a-f]{64}$`)

// ParseLink reads a position and hash that somebody kept; with neither it is the start.
// A slip in copying them is an error, so that it is not taken for tampering.
func ParseLink(position *int64, hash string) (Link, error) {
	switch hash = strings.ToLower(strings.TrimSpace(hash)); {
	case hash == "" && (position == nil || *position == 0):
		return Link{}, nil
	case hash == "" || position == nil:
		return Link{}, errors.New("position and hash go together; give both, from an earlier verification or event")
	case *position < 1:
		return Link{}, errors.New("no event has that position; they count from 1")
	case !wellFormedHash.MatchString(hash):
		return Link{}, errors.New("a hash is sha256: and 64 hex digits; copy all of it")
	}
	return Link{*position, hash}, nil
}
