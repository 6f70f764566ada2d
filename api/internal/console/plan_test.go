package console

import (
	"encoding/json"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/wire"
	"github.com/topicgate/topicgate/service/plan"
)

// sent takes a page in place of a browser.
type sent struct {
	Call
	html string
}

func (s *sent) Send(_ int, _ string, body []byte) error {
	s.html = string(body)
	return nil
}

func goldenChange(t *testing.T, file string, state change.State) wire.Change {
	t.Helper()
	var golden struct {
		Plan change.Plan
		Risk change.Risk
	}
	data, err := os.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(data, &golden)
	}
	if err != nil {
		t.Fatal(err)
	}
	for i, action := range golden.Plan.Actions {
		if action.Kind == change.SetConfigs { // a cut in retention. Golden plans are made without measuring one
			golden.Plan.Actions[i].Stake = &change.Stake{}
		}
	}
	c := change.Change{ID: "chg_1", Cluster: "main", State: state, Risk: golden.Risk, Plan: golden.Plan, Steps: change.NewSteps(golden.Plan)}
	out := wire.FromChange(c, "", plan.Undo(c), plan.StepSummary)
	for i, action := range c.Plan.Actions {
		out.Steps[i].LosesData = plan.LosesData(action)
	}
	return out
}

// Every kind of step has a golden plan, so a new one comes here by itself.
func TestEveryKindOfStepIsShownWithItsRisk(t *testing.T) {
	files, err := filepath.Glob("../../../service/internal/resource/table/testdata/*.json")
	if err != nil || len(files) == 0 {
		t.Fatalf("found %d golden plans: %v", len(files), err)
	}
	console := New(nil, "")
	var losing []string
	for _, file := range files {
		for _, state := range change.StoredStates {
			c, page := goldenChange(t, file, state), &sent{}
			v := &visit{Console: console, call: page, r: httptest.NewRequestWithContext(t.Context(), "GET", "/ui/changes/chg_1", nil)}
			if err := v.answerWithChange(v.changePage(c), 0); err != nil {
				t.Fatalf("%s, %s: %v", file, state, err)
			}
			if c.Risk == string(change.High) && (strings.Contains(page.html, "Not measured") || !strings.Contains(page.html, `class="stakes"`)) {
				t.Errorf("%s has neither a figure nor words for its risk", file)
			}
			for _, step := range c.Steps {
				if step.LosesData {
					losing = append(losing, step.Action)
				}
			}
		}
	}
	want := []string{"abort_transaction", "delete", "delete_records", "empty_statuses", "rebuild_offsets", "set_configs"}
	if diff := cmp.Diff(want, distinct(losing)); diff != "" {
		t.Errorf("steps that lose data (-want +got):\n%s", diff)
	}
}

func TestAnUnknownFigureNeverPassesForZero(t *testing.T) {
	deletion := func(stake wire.Stake) wire.Step { return wire.Step{Action: "delete", LosesData: true, Stake: &stake} }
	known := deletion(wire.Stake{Records: new(int64(1200)), Bytes: new(int64(2048)), FreedBytes: new(int64(6144))})
	for want, steps := range map[string][]wire.Step{
		"up to 2,400 records (4.0\u00a0KiB) when planned; 12.0 KiB": {known, known},
		"an unknown amount; an unknown amount":                      {deletion(wire.Stake{})},
		"up to 1,200 records when planned, and an unknown amount in 1 more step; 6.0 KiB, and an unknown amount in 1 more step": {
			known, deletion(wire.Stake{}),
		},
	} {
		if got := strings.Join(wire.Each(stakeLines(steps), func(line stakeLine) string { return line.Text }), "; "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestConfigsAreShownInHumanUnits(t *testing.T) {
	for _, c := range [][3]string{
		{"retention.ms", "604800000", "7 days"},
		{"retention.ms", "129600000", "36 hours"},
		{"retention.ms", "86400001", "86,400,001 milliseconds"},
		{"retention.ms", "-1", "unlimited"},
		{"retention.ms", "0", "0"},
		{"retention.bytes", "1073741824", "1 GiB"},
		{"retention.bytes", "50000000", "50 MB"},
		{"max.message.bytes", "1048588", "about 1.0 MiB"},
		{"local.retention.ms", "-2", "as retention.ms"},
		{"max.compaction.lag.ms", "9223372036854775807", "unlimited"},
		{"cleanup.policy", "compact", "compact"},
	} {
		if got := configValue(c[0], c[1]); got.Text != c[2] || !slices.Contains([]string{got.Text, got.Raw}, c[1]) {
			t.Errorf("%s=%s: got %+v, want %q beside the exact value", c[0], c[1], got, c[2])
		}
	}
}
