package suggest

import (
	"strings"
	"testing"
)

func TestNearest(t *testing.T) {
	names := []string{"q", "dry_run", "partitions", "replication_factor", "cat", "bat"}
	for typed, want := range map[string]string{
		"dryRun": "dry_run", "DRY-RUN": "dry_run", "partitons": "partitions", "replication": "replication_factor",
		"hat": "bat", "x": "", "": "", "colour": "", strings.Repeat("partitions", 100): "",
	} {
		if got, ok := Nearest(typed, names); got != want || ok != (want != "") {
			t.Errorf("%q: got %q, %t; want %q", typed, got, ok, want)
		}
	}
}

func TestHintAlwaysGivesAWayOut(t *testing.T) {
	for want, got := range map[string]string{
		`did you mean "json"?`:   Hint("jsn", []string{"json", "text"}),
		"use one of: json, text": Hint("markdown", []string{"json", "text"}),
		"leave it out":           Hint("x", nil),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
