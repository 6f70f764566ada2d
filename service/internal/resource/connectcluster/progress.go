package connectcluster

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/text/words"
	"github.com/topicgate/topicgate/service/internal/resource"
)

// progress is the State in a restore's Saved. It holds names and counts, and no config or offset.
// The connectors are taken in the order of their names.
type progress struct {
	// Current is the connector at work, or the last that was. While Saved has a ConnectorState, it must be put back in that.
	Current string `json:"current,omitempty"`
	// Writing is what Current lacked when its first write was sent.
	Writing *change.Diff `json:"writing,omitempty"`
	// HadTasks says that Current had some when it was stopped.
	HadTasks bool `json:"had_tasks,omitempty"`
	// Copied holds what each source lacked whose own topic was refilled before its turn.
	Copied map[string]change.Diff `json:"copied,omitempty"`
	// Finished says that Current needs nothing more than its state.
	Finished bool          `json:"finished,omitempty"`
	Written  []change.Diff `json:"written,omitempty"`
	Failures []string      `json:"failures,omitempty"`
}

func progressOf(step change.Step) (p progress) {
	if step.Saved != nil {
		_ = json.Unmarshal(step.Saved.State, &p) // it is empty, or what saveIn wrote
	}
	return p
}

func (p progress) saveIn(step *change.Step) {
	step.Saved.State, _ = json.Marshal(p) // texts always encode
}

// hasPassed reports whether the connector's turn is over.
func (p progress) hasPassed(name string) bool {
	return name < p.Current || name == p.Current && p.Finished
}

// diffOf words what is written back of a connector.
func diffOf(gap resource.Gap) change.Diff {
	var parts []string
	if gap.Config {
		parts = append(parts, "its config")
	} else if gap.Tasks && !gap.Unchecked {
		parts = append(parts, "its tasks' configs")
	}
	if gap.State {
		parts = append(parts, "its state, "+stateOf(gap.Connector))
	}
	if n := len(gap.Offsets); n > 0 {
		parts = append(parts, words.Count(n, "offset"))
	}
	if n := len(gap.Copies); n > 0 {
		parts = append(parts, words.Count(n, "offset")+" from the copies in the Connect cluster's topic")
	}
	if mustBeLeftAlone(gap) {
		parts = []string{"nothing"}
	} else if gap.Tasks && gap.Unchecked {
		parts = append(parts, "not its tasks' configs, which take a stop that you must judge")
	}
	if gap.OffsetsUnknown {
		parts = append(parts, "any offsets that turn out to be gone, which the workers do not tell now")
	}
	if gap.Forgotten() {
		parts = append(parts, "offsets are gone for good, so set them before it is resumed")
	} else if gap.Unreadable {
		parts = append(parts, "offsets are gone that cannot be read")
	}
	return change.Diff{Field: change.ConnectorPrefix + gap.Connector.Name, After: new(strings.Join(parts, "; "))}
}

func abandoned(step *change.Step, _ change.Action) string {
	p := progressOf(*step)
	left := words.Count(len(p.Written), "connector") + " had been restored"
	if state := step.Saved.ConnectorState; state != "" {
		left += fmt.Sprintf(", and %s may be left stopped; it was %s, so put it back in that state first", problem.Quote(p.Current), state)
	}
	return left
}

func afterwards(c change.Change, _ change.Action, step change.Step) string {
	if step.State == change.StepApplied || c.State != change.Applying {
		return ""
	}
	return "Restart no worker while a records-gone finding names a connector. Once the cause is mended, the same request does the rest"
}
