package text

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/text/shell"
	"github.com/topicgate/topicgate/internal/wire"
)

// Changes shows a list of changes.
func Changes(changes wire.Page[wire.ChangeSummary]) string {
	var p page
	p.row("ID", "CLUSTER", "STATE", "RISK", "APPROVALS", "REQUESTED", "BY", "SUMMARY")
	for _, c := range changes.Items {
		p.row(or(c.ID, none), c.Cluster, c.State, c.Risk, approvalsCell(c), stamp(c.CreatedAt), c.RequestedBy, c.Summary)
	}
	p.more(changes.NextCursor)
	return p.String()
}

// approvalsInAll counts those that are given and those that are awaited, which teams can make more than the least number.
func approvalsInAll(c wire.ChangeSummary) int {
	return max(len(c.Approvals)+change.Missing(wire.Needs(c.Awaiting)), c.ApprovalsRequired)
}

func approvalsCell(c wire.ChangeSummary) string {
	cell := fmt.Sprintf("%d/%d", len(c.Approvals), approvalsInAll(c))
	if !slices.ContainsFunc(c.Awaiting, func(a wire.Awaited) bool { return a.Team != nil }) {
		return cell
	}
	names := wire.Each(c.Awaiting, func(a wire.Awaited) string { return or(a.Team, "(platform)") })
	return cell + " " + strings.Join(slices.Compact(names), ",")
}

// Change shows a change with its diff. That of a pending one ends with the command that approves it.
func Change(c wire.Change) string {
	var p page
	p.change(c)
	return p.String()
}

// Approved answers an approval that did not wait. While the change is open, it ends with the command that waits for it.
func Approved(c wire.Change) string {
	var p page
	p.line("Approval recorded, %d of %d.", len(c.Approvals), approvalsInAll(c.ChangeSummary))
	p.gap()
	p.change(c)
	if change.State(c.State).Open() {
		p.gap()
		p.line("To wait until it is applied:")
		p.line("%s", shell.Curl("$TOPICGATE_TOKEN", *c.URL+"/wait?format=text"))
	}
	return p.String()
}

func (p *page) change(c wire.Change) {
	p.field("Change", or(c.ID, "(not filed)")+" on "+c.Cluster)
	p.field("Link", or(c.Link, ""))
	p.field("Summary", c.Summary)
	p.field("State", c.State)
	p.field("Detail", or(c.Detail, ""))
	if c.State == string(change.Unchanged) {
		p.findings(c.Findings, "")
		return
	}
	p.field("Risk", c.Risk)
	requester := c.RequestedBy
	if c.Via != nil {
		requester += " via " + *c.Via
	}
	if c.MintedBy != nil {
		requester += " with a token minted by " + *c.MintedBy
	}
	p.field("Requested", "by "+requester+" at "+stamp(c.CreatedAt))
	p.field("Reason", c.Reason)
	p.field("Source", or(c.Source, ""))
	p.field("Overrides", strings.Join(c.Override, ", "))
	if c.BreakGlass {
		p.field("Approvals", "BREAK-GLASS: skipped")
	} else {
		p.field("Approvals", fmt.Sprintf("%d of %d", len(c.Approvals), approvalsInAll(c.ChangeSummary)))
	}
	for _, approval := range c.Approvals {
		p.row("", strings.TrimSuffix(approval.By+" at "+stamp(approval.At)+": "+approval.Comment, ": "))
	}
	p.field("Awaiting", change.JoinNeeds(wire.Needs(c.Awaiting)))
	if waiting := change.State(c.State).Waiting(); waiting && c.NotBefore != nil {
		p.field("Not before", stamp(*c.NotBefore))
	} else if waiting && c.ExpiresAt != nil {
		p.field("Expires", stamp(*c.ExpiresAt))
	}
	p.field("You may", strings.Join(c.Allowed, ", "))
	if c.Progress != nil {
		p.field("Progress", progress(*c.Progress))
	}
	if c.Forecast != nil {
		p.forecast(*c.Forecast)
	}
	for _, step := range c.Steps {
		p.step(step)
	}
	p.findings(c.Findings, "")
	if c.NextCursor != nil {
		p.gap()
		p.more(c.NextCursor)
		return // the approve command comes after the last step
	}
	heldUp := strings.HasPrefix(or(c.Detail, ""), change.WaitingDetail)
	if c.State == string(change.Pending) && heldUp { // its cluster has left the config
		p.gap()
		p.line("To cancel it:")
		p.line("%s -X POST", shell.Curl("$TOPICGATE_TOKEN", *c.URL+"/cancel?format=text"))
	} else if c.State == string(change.Pending) && c.URL != nil {
		p.gap()
		p.line("To approve, as someone other than %s:", c.RequestedBy)
		p.line("%s -d %s", shell.Curl("${TOPICGATE_APPROVER_TOKEN:-$TOPICGATE_TOKEN}", *c.URL+"/approve?format=text"),
			shell.Quote(`{"digest":"`+c.Digest+`"}`))
	}
	if c.State == string(change.Applying) && heldUp {
		p.gap()
		p.line("It goes on by itself once that is mended. If it never will be, an admin can end it:")
		p.line("%s -X POST", shell.Curl("$TOPICGATE_TOKEN", *c.URL+"/abandon?format=text"))
	}
}

func (p *page) step(step wire.Step) {
	p.gap()
	state := step.State
	if step.Progress != nil {
		state += ", " + progress(*step.Progress)
	}
	p.line("%s [%s]", step.Summary, state)
	for _, diff := range step.Diff {
		before, after := diffValue(diff.Field, diff.Before), diffValue(diff.Field, diff.After)
		switch {
		case diff.Inherited != nil && diff.After == nil:
			p.row("  ~ "+diff.Field, before+" -> "+diffValue(diff.Field, diff.Inherited)+", inherited")
		case diff.Inherited != nil:
			p.row("  ~ "+diff.Field, before+", inherited -> "+after)
		case diff.Before == nil:
			p.row("  + "+diff.Field, after)
		case diff.After == nil:
			p.row("  - "+diff.Field, before)
		default:
			p.row("  ~ "+diff.Field, before+" -> "+after)
		}
	}
	if step.Stake != nil {
		p.stake(step.Action, *step.Stake)
	}
	if step.Error != nil {
		p.line("  Error: %s", *step.Error)
	}
}

func diffValue(field string, value *string) string {
	if key, ok := strings.CutPrefix(field, change.ConfigPrefix); ok {
		return configValue(key, value, "unset")
	}
	if value != nil && change.IsMetadata(field) {
		return strconv.Quote(*value)
	}
	return or(value, "unset")
}

// History shows a list of events.
func History(events wire.Page[wire.Event]) string {
	var p page
	p.row("POSITION", "AT", "TYPE", "ACTOR", "CLUSTER", "CHANGE", "WHAT")
	for _, e := range events.Items {
		what := e.Summary
		if e.Detail != nil {
			what += " (" + *e.Detail + ")"
		} else if e.Cause != nil && e.Reason != "" && e.Type == string(change.ChangeRequested) {
			what += " (" + e.Reason + ")"
		}
		if e.Cause != nil && e.BreakGlass {
			what = "BREAK-GLASS " + what
		}
		p.row(e.Position, stamp(e.At), e.Type, or(e.Actor, "(outside)"), or(e.Cluster, none), or(e.ChangeID, none), what)
	}
	p.more(events.NextCursor)
	return p.String()
}
