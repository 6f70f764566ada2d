package sandbox

import (
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
)

// e2e's TestRunbooks has what takes servers.

func TestAWrongCommandIsRefusedBeforeItTouchesAServer(t *testing.T) {
	for line, want := range map[string]string{
		"reboot":                "sandbox stage RUNBOOK",
		"stage":                 "no such command",
		"stop broker 4 5":       "no such command",
		"stage disk-full":       "disk-is-full",
		"check disk-full":       "disk-is-full",
		"stop broker four":      "is a number",
		"stop broker 1":         "only controller",
		"set workers group.id":  "not KEY=VALUE",
		"stop standalone":       "stage move-off-standalone first",
		"stop consumer reports": "no staged consumer",
		"write nobody orders":   "shop and billing",
	} {
		if _, err := new(Sandbox).Do(t.Context(), line); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", line, err, want)
		}
	}
}

func TestReplicasGoBackToTheFirstBrokers(t *testing.T) {
	for _, c := range []struct{ before, after []int32 }{
		{[]int32{2, 3, 1}, []int32{2, 3, 1}},
		{[]int32{2, 4, 3}, []int32{2, 1, 3}},
		{[]int32{5}, []int32{1}},
		{[]int32{4, 5, 1}, []int32{2, 3, 1}},
		{[]int32{4, 1, 2, 3}, []int32{1, 2, 3}},
	} {
		if got := onFirstBrokers(kadm.PartitionDetail{Replicas: c.before}); !slices.Equal(got, c.after) {
			t.Errorf("%v: got %v, want %v", c.before, got, c.after)
		}
	}
}
