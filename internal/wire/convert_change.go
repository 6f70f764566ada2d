package wire

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
)

// fromRef is nil for a ref that names nothing.
func fromRef(ref change.Ref) *Resource {
	if ref == (change.Ref{}) {
		return nil
	}
	return &Resource{Type: string(ref.Type), Name: ref.Name, Parent: Optional(ref.Parent)}
}

func groupOrConnector(ref change.Ref) GroupOrConnector {
	switch ref.Type {
	case change.GroupResource:
		return GroupOrConnector{Group: ref.Name}
	case change.ConnectorResource:
		return GroupOrConnector{ConnectCluster: ref.Parent, Connector: ref.Name}
	default:
		return GroupOrConnector{}
	}
}

// FromFindings publishes findings.
func FromFindings(findings []change.Finding) []Finding { return Each(findings, FromFinding) }

// FromFinding publishes one.
func FromFinding(f change.Finding) Finding {
	out := Finding{
		Code:     f.Code,
		Severity: string(f.Severity),
		Topic:    Optional(f.Topic),
		Resource: fromRef(f.Ref()),
		Message:  f.Message,
		Remedy:   f.Remedy,
		Line:     f.Line,
	}
	if len(f.Fix) > 0 {
		out.Fix = Each(f.Fix, FromOperation)
	}
	return out
}

// FromChangeSummary publishes a change for a list.
func FromChangeSummary(c change.Change, url string) ChangeSummary {
	out := ChangeSummary{
		Cluster:           c.Cluster,
		State:             string(c.State),
		Summary:           c.Summary,
		RequestedBy:       c.RequestedBy,
		Via:               Optional(c.Via),
		MintedBy:          Optional(c.MintedBy),
		Reason:            c.Reason,
		Source:            Optional(c.Source),
		Override:          Array(c.Overrides),
		BreakGlass:        c.BreakGlass,
		Digest:            c.Digest,
		Risk:              string(c.Risk),
		ApprovalsRequired: c.ApprovalsRequired,
		Approvals:         Each(c.Approvals, fromApproval),
		Awaiting:          Each(c.Awaiting(), fromNeed),
		Allowed:           Strings(c.Allowed),
		Findings:          FromFindings(slices.Concat(c.Findings, c.Notes)),
		Detail:            Optional(c.Detail),
		CreatedAt:         c.CreatedAt.UTC(),
	}
	if c.ID != "" {
		out.ID = &c.ID
		out.URL = &url
		out.ExpiresAt = new(c.ExpiresAt.UTC())
	}
	if request := c.Cancellation; request != nil && c.State.Open() && c.Detail == "" {
		verb := "the move is being cancelled"
		if request.Abandon {
			verb = "it is being abandoned"
		}
		out.Detail = new(change.ByWhom(verb, request.By, request.Comment))
	}
	if c.NotBefore != nil {
		out.NotBefore = new(c.NotBefore.UTC())
	}
	return out
}

func fromNeed(n change.Need) Awaited {
	return Awaited{Team: Optional(n.Team), Count: n.Count, OrPlatform: n.OrPlatform}
}

// Needs is the reverse of publishing what a change awaits, for views that word it.
func Needs(awaiting []Awaited) []change.Need {
	return Each(awaiting, func(a Awaited) change.Need {
		return change.Need{Team: *cmp.Or(a.Team, new(change.Platform)), Count: a.Count, OrPlatform: a.OrPlatform}
	})
}

func fromApproving(a *change.Approving) *YourApproval {
	if a == nil {
		return nil
	}
	return &YourApproval{Refusal: Optional(a.Refusal), Applies: a.Applies, GraceSeconds: int64(math.Ceil(a.Grace.Seconds()))}
}

func fromApproval(a change.Approval) Approval {
	return Approval{By: a.By, At: a.At.UTC(), Comment: a.Comment}
}

// FromChange publishes a whole change. Its undo and the summaries of its steps come from the planner.
func FromChange(c change.Change, url string, undo []change.Operation, summary func(change.Action) string) Change {
	return Change{
		ChangeSummary: FromChangeSummary(c, url),
		Operations:    Each(c.Plan.Operations, FromOperation),
		Undo:          Each(undo, FromOperation),
		Forecast:      fromForecast(c.Plan.Forecast),
		Progress:      totalProgress(c),
		YourApproval:  fromApproving(c.Approving),
		Steps: Each(c.Steps, func(step change.Step) Step {
			action := c.Plan.Actions[step.Index]
			return fromStep(step, action, summary(action))
		}),
	}
}

func fromStep(step change.Step, action change.Action, summary string) Step {
	out := Step{
		Action:           string(action.Kind),
		Summary:          summary,
		Topic:            Optional(action.Topic),
		GroupOrConnector: groupOrConnector(action.Ref()),
		State:            string(step.State),
		Risk:             string(action.Risk),
		Progress:         progressOf(step, action),
		Error:            Optional(step.Error),
		Diff:             fromDiff(action.Diff),
		Stake:            fromStake(action.Stake),
	}
	for _, topic := range action.Topics {
		if topic != action.Topic && !strings.HasSuffix(topic, "*") {
			out.OtherTopics = append(out.OtherTopics, topic)
		}
	}
	if resource := fromRef(action.Ref()); resource != nil {
		out.Resource = *resource
	}
	return out
}

func fromDiff(diff []change.Diff) []Diff {
	return Each(diff, func(d change.Diff) Diff { return Diff(d) })
}

// FromEvent publishes an event.
func FromEvent(e change.Event) Event {
	out := Event{
		Position:         e.Position,
		At:               e.At.UTC(),
		Type:             string(e.Type),
		Actor:            Optional(e.Actor),
		Via:              Optional(e.Via),
		MintedBy:         Optional(e.MintedBy),
		Cluster:          Optional(e.Cluster),
		Topic:            Optional(e.Topic),
		Resource:         fromRef(e.Ref()),
		GroupOrConnector: groupOrConnector(e.Ref()),
		ChangeID:         Optional(e.ChangeID),
		Origin:           e.Origin,
		Summary:          e.Summary,
		Detail:           Optional(e.Detail),
		Diff:             fromDiff(e.Diff),
		Hash:             e.Hash,
	}
	if len(e.Topics) == 1 {
		out.Topic = Optional(e.Topics[0])
	}
	if e.Finding != nil {
		out.Finding = new(FromFinding(*e.Finding))
	}
	if e.Window != nil {
		out.Window = &Window{To: e.Window.To.UTC()}
		if e.Window.From != nil {
			out.Window.From = new(e.Window.From.UTC())
		}
	}
	if e.ChangeID != "" {
		out.Cause = &Cause{
			RequestedBy: e.RequestedBy,
			ApprovedBy:  Array(e.ApprovedBy),
			Reason:      e.Reason,
			Override:    Array(e.Overrides),
			BreakGlass:  e.BreakGlass,
			Digest:      e.Digest,
			Risk:        string(e.Risk),
			Awaiting:    Each(e.Awaiting, fromNeed),
		}
	}
	return out
}
