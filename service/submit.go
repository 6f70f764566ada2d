package service

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/topicgate/topicgate/internal/access"
	"github.com/topicgate/topicgate/internal/change"
	"github.com/topicgate/topicgate/internal/config"
	"github.com/topicgate/topicgate/internal/problem"
	"github.com/topicgate/topicgate/service/inventory"
	"github.com/topicgate/topicgate/service/plan"
)

// Request asks for a change. Every way of changing a cluster comes down to one.
type Request struct {
	Cluster    string
	Operations []change.Operation
	Faults     []problem.Fault  // found while reading the request; reported together with the plan's own
	Findings   []change.Finding // on the file that the operations came from; they block like the plan's own
	Reason     string
	DryRun     bool
	BreakGlass bool
	Source     string   // a later request from the same source takes the place of an earlier one
	Overrides  []string // code:topic
	// Key makes the request idempotent, and Fingerprint tells a repeat from another request with that key.
	Key, Fingerprint string
}

// Submit plans a request and, unless it is a dry run or changes nothing, files it.
func (s *Service) Submit(ctx context.Context, caller access.Caller, r Request) (change.Change, error) {
	inv, _, err := s.cluster(caller, r.Cluster)
	if err != nil {
		return change.Change{}, err
	}
	if c, found, err := s.replay(ctx, caller, r); found || err != nil {
		return c, err
	}
	c, err := s.plan(ctx, caller, inv, r)
	if err == nil && !r.DryRun {
		if c, err = s.file(ctx, caller, c, inv.Config, r); err == nil && c.ID != "" {
			return c, nil
		}
	}
	// A twin with the same key may have been filed, and even applied, while this one was planned.
	if twin, found, twinErr := s.replay(ctx, caller, r); found {
		return twin, twinErr
	}
	return c, err
}

// replay answers a request whose idempotency key has been used.
func (s *Service) replay(ctx context.Context, caller access.Caller, r Request) (c change.Change, found bool, err error) {
	if r.Key == "" {
		return c, false, nil
	}
	use, found, err := s.store.KeyUse(ctx, caller.Subject, r.Key)
	if err != nil || !found {
		return c, false, err
	}
	if use.Fingerprint != r.Fingerprint {
		return c, true, problem.KeyReused.New("the Idempotency-Key was first used for a different request, which made %s; repeat that request exactly, or use a new key", use.ChangeID)
	}
	c, err = s.Change(ctx, caller, use.ChangeID)
	return c, true, err
}

// plan is all that a dry run and a real request share.
func (s *Service) plan(ctx context.Context, caller access.Caller, inv *inventory.Inventory, r Request) (change.Change, error) {
	operations, faults := plan.Prepare(r.Operations)
	faults = append(slices.Clone(r.Faults), faults...)
	if err := authoriseRequest(caller, inv.Config, operations); err != nil {
		return change.Change{}, err
	}
	if len(operations) == 0 && len(faults) > 0 {
		return change.Change{}, problem.Of(faults)
	}
	result, err := assess(ctx, inv, plan.Request{Cluster: r.Cluster, Operations: operations, Overrides: r.Overrides, Findings: r.Findings, Visible: caller.Scope(access.Viewer, r.Cluster).Has})
	// Only the facts say which topics a group has.
	if !caller.Scope(access.Requester, r.Cluster).HasAll(result.Topics) {
		return change.Change{}, problem.Forbidden.New("%s lacks the requester role for some topics of that group; ask an admin for a grant", caller.Subject)
	}
	if faults = append(faults, result.Faults...); len(faults) > 0 {
		refusal := problem.Of(faults)
		refusal.Findings = result.Findings
		return change.Change{}, refusal
	}
	if err != nil {
		return change.Change{}, err
	}
	if r.BreakGlass {
		if err := authoriseBreakGlass(caller, r.Cluster, result); err != nil {
			return change.Change{}, err
		}
	}
	if len(result.Blocks) > 0 {
		return change.Change{}, blocked(result)
	}
	c := change.Change{
		Cluster: r.Cluster, State: change.Planned, Summary: result.Summary, RequestedBy: caller.Subject, Via: caller.Via, MintedBy: caller.Minter(), Reason: r.Reason, Source: r.Source, BreakGlass: r.BreakGlass,
		Overrides: result.Overrides, Digest: result.Digest, Risk: result.Risk, ApprovalsRequired: approvalsFor(result.Risk, inv.Config.Approvals),
		Topics: result.Topics, Findings: result.Findings, CreatedAt: time.Now(), Plan: result.Plan, Steps: change.NewSteps(result.Plan),
	}
	if c.BreakGlass {
		c.ApprovalsRequired = 0
	}
	if len(c.Steps) == 0 {
		c.State, c.ApprovalsRequired = change.Unchanged, 0
	}
	return c, nil
}

// assess builds the plan, and has the brokers validate what the planner found no fault with.
func assess(ctx context.Context, inv *inventory.Inventory, request plan.Request) (plan.Result, error) {
	facts, err := inv.Facts(ctx, plan.NeedsOf(request.Operations))
	if err != nil {
		return plan.Result{}, err
	}
	result := plan.Build(request, facts)
	if len(result.Plan.Actions) == 0 {
		return result, nil
	}
	// Only now is it known which topics the guards must look at.
	if facts, err = inv.Scrutinise(ctx, facts, result.Plan.Actions); err != nil {
		return plan.Result{Faults: result.Faults}, err
	}
	facts.Stakes = inv.Estimate(ctx, facts, result.Plan.Actions)
	result = plan.Build(request, facts)
	if slices.ContainsFunc(result.Blocks, func(f change.Finding) bool { return f.Final }) {
		return result, nil // whatever the broker says, the block is the answer
	}
	refusals, err := inv.Validate(ctx, result.Plan.Actions)
	byTopic := map[string]change.Operation{}
	for _, op := range request.Operations {
		if op.OnTopic() {
			byTopic[op.Topic] = op
		}
	}
	for _, i := range slices.Sorted(maps.Keys(refusals)) {
		action := result.Plan.Actions[i]
		fault := plan.Refused(byTopic[action.Topic], action, refusals[i])
		if !slices.ContainsFunc(result.Faults, func(f problem.Fault) bool { return f.Pointer == fault.Pointer && f.Line == fault.Line }) {
			result.Faults = append(result.Faults, fault)
		}
	}
	return result, err
}

// authoriseRequest runs before Kafka is read, so its answer cannot depend on what exists outside the caller's scope.
func authoriseRequest(caller access.Caller, settings config.Cluster, operations []change.Operation) error {
	visible, allowed := caller.Scope(access.Viewer, settings.Name), caller.Scope(access.Requester, settings.Name)
	var faults []problem.Fault
	for _, op := range operations {
		fault := problem.Fault{Kind: problem.Forbidden, Pointer: op.Origin.Pointer, Line: op.Origin.Line}
		switch {
		case op.Op == change.OpResetConnector && !allowed.Everything():
			fault.Detail = fmt.Sprintf("a connector takes the requester role on every topic of cluster %s, which %s lacks; ask an admin", settings.Name, caller.Subject)
		case op.Topic == "" || allowed.Has(op.Topic):
			continue
		case visible.Has(op.Topic) || op.Op == change.OpCreate || op.Op == change.OpEnsure:
			fault.Detail = fmt.Sprintf("%s lacks the requester role for %s on cluster %s; ask an admin for a grant", caller.Subject, op.Topic, settings.Name)
		default:
			fault.Kind, fault.Detail = problem.TopicNotFound, plan.NoSuchTopic(settings.Name, op.Topic)
		}
		faults = append(faults, fault)
	}
	switch {
	case len(faults) > 0:
		refusal := problem.Of(faults)
		if refusal.Kind != problem.TopicNotFound {
			refusal.Kind = problem.Forbidden
		}
		return refusal
	case allowed.Empty():
		return problem.Forbidden.New("%s lacks the requester role on cluster %s; ask an admin for a grant", caller.Subject, settings.Name)
	case settings.ReadOnly:
		return problem.ReadOnly.New("the cluster %s is read-only here; to change it, take read_only out of its config", settings.Name)
	}
	return nil
}

func authoriseBreakGlass(caller access.Caller, clusterName string, result plan.Result) error {
	switch {
	case !caller.IsPerson() || !caller.Scope(access.BreakGlass, clusterName).HasAll(result.Topics):
		return problem.Forbidden.New("break_glass takes a person with the break-glass role for these topics, which %s is not; ask without it, and have the change approved", caller.Subject)
	case len(result.Overrides) > 0 && !caller.Scope(access.Admin, clusterName).HasAll(result.Topics):
		return problem.Forbidden.New("break_glass with an override takes the admin role too; ask without break_glass, and have an admin approve")
	}
	return nil
}

func blocked(result plan.Result) error {
	first := result.Blocks[0]
	detail := fmt.Sprintf("blocked by %s: %s %s", first.Code, first.Message, first.Remedy)
	if more := len(result.Blocks) - 1; more > 0 {
		detail += fmt.Sprintf(" (And %d more: see findings.)", more)
	}
	detail += " " + plan.WayOut(result.Blocks)
	return &problem.Problem{Kind: problem.Blocked, Detail: detail, Findings: result.Findings}
}

func approvalsFor(risk change.Risk, required config.Approvals) int {
	switch risk {
	case change.Low:
		return required.Low
	case change.Medium:
		return required.Medium
	}
	return cmp.Or(required.High, 1)
}
