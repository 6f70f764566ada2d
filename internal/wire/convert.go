package wire

import (
	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

// Each converts a list. The result is never nil, so it is never published as null.
func Each[A, B any](items []A, convert func(A) B) []B {
	out := make([]B, len(items))
	for i, item := range items {
		out[i] = convert(item)
	}
	return out
}

// Strings converts a list of named strings.
func Strings[T ~string](items []T) []string {
	return Each(items, func(item T) string { return string(item) })
}

// Array makes sure that a list is published as [] and not as null.
func Array[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}

// Optional publishes empty text as null.
func Optional(text string) *string { return change.Optional(text) }

var emptyObject = map[string]string{}

// Object makes sure that a map is published as {} and not as null. The result is not to be modified.
func Object(values map[string]string) map[string]string {
	if values == nil {
		return emptyObject
	}
	return values
}

// FromUnknown publishes what could not be read.
func FromUnknown(unknown []cluster.Unknown) []Unknown {
	return Each(unknown, func(u cluster.Unknown) Unknown { return Unknown(u) })
}

// FromCaller publishes a caller.
func FromCaller(c access.Caller) Me {
	return Me{
		Subject: c.Subject, Groups: Array(c.Groups), Grants: Each(c.Rights(), FromGrant),
		Via: change.Optional(c.Via), MintedBy: change.Optional(c.Minter()), Personal: c.IsPerson(), CanApprove: c.CanApprove(),
	}
}

// FromGrant publishes a grant.
func FromGrant(g access.Grant) Grant {
	return Grant{Role: string(g.Role), Clusters: g.Clusters.Globs(), Topics: g.Topics.Globs()}
}

// FromFindings publishes findings.
func FromFindings(findings []change.Finding) []Finding {
	return Each(findings, func(f change.Finding) Finding {
		out := Finding{Code: f.Code, Severity: string(f.Severity), Topic: change.Optional(f.Topic), Message: f.Message, Remedy: f.Remedy, Line: f.Line}
		if len(f.Fix) > 0 {
			out.Fix = Each(f.Fix, FromOperation)
		}
		return out
	})
}

// FromChangeSummary publishes a change for a list.
func FromChangeSummary(c change.Change, url string) ChangeSummary {
	out := ChangeSummary{
		Cluster: c.Cluster, State: string(c.State), Summary: c.Summary, RequestedBy: c.RequestedBy, Via: change.Optional(c.Via), MintedBy: change.Optional(c.MintedBy),
		Reason: c.Reason, Source: change.Optional(c.Source), Override: Array(c.Overrides), BreakGlass: c.BreakGlass,
		Digest: c.Digest, Risk: string(c.Risk), ApprovalsRequired: c.ApprovalsRequired,
		Approvals: Each(c.Approvals, func(a change.Approval) Approval { return Approval{By: a.By, At: a.At.UTC(), Comment: a.Comment} }),
		Findings:  FromFindings(c.Findings), Detail: change.Optional(c.Detail), CreatedAt: c.CreatedAt.UTC(),
	}
	if c.ID != "" {
		out.ID, out.URL, out.ExpiresAt = &c.ID, &url, new(c.ExpiresAt.UTC())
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

// FromChange publishes a whole change.
func FromChange(c change.Change, url string, undo []change.Operation) Change {
	return Change{
		ChangeSummary: FromChangeSummary(c, url), Operations: Each(c.Plan.Operations, FromOperation), Undo: Each(undo, FromOperation),
		Steps: Each(c.Steps, func(step change.Step) Step { return fromStep(step, c.Plan.Actions[step.Index]) }),
	}
}

func fromStep(step change.Step, action change.Action) Step {
	out := Step{
		Action: string(action.Kind), Topic: change.Optional(action.Topic), Reader: Reader{Group: action.Group}, State: string(step.State), Risk: string(action.Risk),
		Error: change.Optional(step.Error), Diff: fromDiff(action.Diff), Stake: (*Stake)(action.Stake),
	}
	if action.Kind == change.Reassign && step.Saved != nil {
		out.Progress = &Progress{Done: step.Saved.Moved, Total: len(action.Target)}
	}
	if action.Connector != nil {
		out.ConnectCluster, out.Connector = action.Connector.Cluster, action.Connector.Name
	}
	return out
}

func fromDiff(diff []change.Diff) []Diff {
	return Each(diff, func(d change.Diff) Diff { return Diff(d) })
}

// FromEvent publishes an event.
func FromEvent(e change.Event) Event {
	out := Event{
		Position: e.Position, At: e.At.UTC(), Type: string(e.Type), Actor: change.Optional(e.Actor), Via: change.Optional(e.Via), MintedBy: change.Optional(e.MintedBy), Cluster: change.Optional(e.Cluster),
		ChangeID: change.Optional(e.ChangeID), Origin: e.Origin, Summary: e.Summary, Detail: change.Optional(e.Detail), Diff: fromDiff(e.Diff), Hash: e.Hash,
	}
	if out.Group = e.Group; e.Connector != nil {
		out.ConnectCluster, out.Connector = e.Connector.Cluster, e.Connector.Name
	}
	if out.Topic = change.Optional(e.Topic); len(e.Topics) == 1 {
		out.Topic = change.Optional(e.Topics[0])
	}
	if e.Finding != nil {
		out.Finding = &FromFindings([]change.Finding{*e.Finding})[0]
	}
	if e.Window != nil {
		out.Window = &Window{To: e.Window.To.UTC()}
		if e.Window.From != nil {
			out.Window.From = new(e.Window.From.UTC())
		}
	}
	if e.ChangeID != "" {
		out.Cause = &Cause{
			RequestedBy: e.RequestedBy, ApprovedBy: Array(e.ApprovedBy), Reason: e.Reason, Override: Array(e.Overrides),
			BreakGlass: e.BreakGlass, Digest: e.Digest, Risk: string(e.Risk),
		}
	}
	return out
}

// FromPosition publishes where a group stands in a partition.
func FromPosition(p cluster.Position) GroupOffset {
	return GroupOffset{
		Topic: p.Topic, Partition: p.Partition, Committed: p.Committed.Ptr(), StartOffset: p.Log.Start.Ptr(), EndOffset: p.Log.End.Ptr(),
		Lag: p.Lag.Ptr(), Skipped: p.Skipped.Ptr(), Ahead: p.Ahead,
	}
}
