package table_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/plan"
)

var update = flag.Bool("update", false, "write the golden plans that are missing")

// golden is all that is stored of a change, or follows from what is stored.
type golden struct {
	Digest  string             `json:"digest"`
	Summary string             `json:"summary"`
	Risk    change.Risk        `json:"risk"`
	Rights  []string           `json:"rights"`
	Locks   []string           `json:"locks"`
	Plan    change.Plan        `json:"plan"`
	Saved   *change.Saved      `json:"saved"`
	Undo    []change.Operation `json:"undo"`
}

// applied returns the change as it is once every step has run.
func applied(c change.Change, saved *change.Saved) change.Change {
	c.Steps = change.NewSteps(c.Plan)
	for i := range c.Steps {
		c.Steps[i].State = change.StepApplied
	}
	c.Steps[len(c.Steps)-1].Saved = saved
	return c
}

func encode(t *testing.T, value any) string {
	t.Helper()
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	return string(text) + "\n"
}

// Plans outlive releases in the database, and a pipeline that repeats its request must get the same digest.
// So a golden file is never rewritten: -update only adds those of new samples.
func TestEverySampleGivesItsGoldenPlan(t *testing.T) {
	for name, s := range samples {
		t.Run(name, func(t *testing.T) {
			result := mustPlan(t, s)
			c := filed(result)
			got := encode(t, golden{
				Digest:  result.Digest,
				Summary: result.Summary,
				Risk:    result.Risk,
				Rights:  result.Topics,
				Locks:   plan.Locks(c.Plan.Actions),
				Plan:    c.Plan,
				Saved:   s.saved,
				Undo:    plan.Undo(applied(c, s.saved)),
			})
			want := readGolden(t, fmt.Sprintf("testdata/plan-v%d-%s.json", c.Plan.Version, name), got)
			if diff := cmp.Diff(want, got); diff != "" {
				t.Fatalf("the stored format has changed (-want +got):\n%s", diff)
			}

			var stored golden
			if err := json.Unmarshal([]byte(want), &stored); err != nil {
				t.Fatal(err)
			}
			c.Plan = stored.Plan
			if reason, err := recheck(c, world()); reason != "" || err != nil {
				t.Errorf("the stored plan no longer holds: %q, %v", reason, err)
			}
			stored.Locks = plan.Locks(c.Plan.Actions)
			stored.Undo = plan.Undo(applied(c, stored.Saved))
			if diff := cmp.Diff(want, encode(t, stored)); diff != "" {
				t.Errorf("the stored plan does not read back whole (-want +got):\n%s", diff)
			}
		})
	}
}

func readGolden(t *testing.T, path, ifMissing string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if os.IsNotExist(err) && *update {
		text = []byte(ifMissing)
		err = os.WriteFile(path, text, 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
