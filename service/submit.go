package service

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/inventory"
	"github.com/topicgate/topicgate/service/manifest"
	"github.com/topicgate/topicgate/service/plan"
)

// Request asks for a change. Every way of changing a cluster comes down to one.
type Request struct {
	Cluster    string
	Operations []change.Operation
	Faults     []problem.Fault  // found while reading the request; reported together with the plan's own
	Findings   []change.Finding // on the file that the operations came from; they block like the plan's own
	Manifest   *manifest.File   // if that file is one, it knows the line of every field
	Provision  *Provisioning    // gives Operations and Findings, unless the request is a repeat
	Reason     string
	DryRun     bool
	BreakGlass bool
	Source     string   // a later request from the same source takes the place of an earlier one
	Overrides  []string // code:topic
	// Exact removes what the manifest leaves out of its topics. FailOnDrift makes a dry run with a step a problem.
	Exact, FailOnDrift bool
	// Key makes the request idempotent, and Fingerprint tells a repeat from another request with that key.
	Key, Fingerprint string
	// Shown is set if the requester has read a plan, and asks for that one.
	Shown *Shown
}

// refusal reports the request's own faults with the planner's: for a manifest, at their places and in its order.
func (r Request) refusal(planners []problem.Fault) *problem.Problem {
	faults := slices.Clone(r.Faults)
	for _, fault := range planners {
		faults = append(faults, r.locate(fault))
	}
	slices.SortStableFunc(faults, func(a, b problem.Fault) int { return cmp.Compare(a.Line, b.Line) })
	return problem.Of(slices.Compact(faults)) // the operations from one KafkaUser share its faults
}

func (r Request) locate(fault problem.Fault) problem.Fault {
	if r.Manifest == nil {
		return fault
	}
	return r.Manifest.Locate(fault)
}

// Submit plans a request and, unless it is a dry run or changes nothing, files it.
func (s *Service) Submit(ctx context.Context, caller access.Caller, r Request) (change.Change, error) {
	inv, scope, err := s.cluster(caller, r.Cluster)
	if err != nil {
		return change.Change{}, err
	}
	if c, found, err := s.replay(ctx, caller, r); found || err != nil {
		return c, err
	}
	c, err := s.planAndFile(ctx, caller, inv, scope, r)
	if err == nil && c.ID != "" {
		return c, nil
	}
	// A twin with the same key may have been filed, and even applied, while this one was planned.
	if twin, found, twinErr := s.replay(ctx, caller, r); found {
		return twin, twinErr
	}
	return c, err
}

// planAndFile returns a change without an id if it has filed nothing.
func (s *Service) planAndFile(ctx context.Context, caller access.Caller, inv *inventory.Inventory, scope access.Scope, r Request) (c change.Change, err error) {
	if r.Provision != nil {
		if r.Findings, r.Operations, err = r.Provision.operations(ctx, inv, scope); err != nil {
			return c, err
		}
	}
	if c, err = s.plan(ctx, caller, inv, r); err != nil {
		return c, err
	}
	if err := r.Shown.check(c); err != nil {
		return c, err
	}
	if r.DryRun {
		return s.answerDryRun(ctx, caller, inv, r, c)
	}
	if c, err = s.file(ctx, caller, c, inv, r); err != nil || c.ID != "" {
		return c, err
	}
	return answerUnfiled(ctx, inv, r, c)
}

func (s *Service) answerDryRun(ctx context.Context, caller access.Caller, inv *inventory.Inventory, r Request, c change.Change) (change.Change, error) {
	if r.Shown != nil {
		if own, found, err := s.openWithPlan(ctx, caller, c); found || err != nil {
			return own, err
		}
	}
	double, err := noteDouble(ctx, s.store.Queries, caller, &c)
	if err != nil {
		return c, err
	}
	c, err = answerUnfiled(ctx, inv, r, c)
	return linkDouble(c, double), err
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
	if err := authoriseRequest(caller, inv.Config, r, operations); err != nil {
		return change.Change{}, err
	}
	if len(operations) == 0 && len(r.Faults)+len(faults) > 0 {
		return change.Change{}, r.refusal(faults)
	}
	operations, err := s.withoutFinishedDeletes(ctx, caller, inv, operations)
	if err != nil {
		return change.Change{}, err
	}
	visible := caller.Scope(access.Viewer, r.Cluster)
	exact := r.exactFile(caller, faults)
	result, err := assess(ctx, inv, exact, plan.Request{
		Cluster:    r.Cluster,
		Operations: operations,
		Overrides:  r.Overrides,
		Findings:   r.Findings,
		Visible:    visible.Has,
		Sees:       visible.HasResource,
	}, s.limitsOn(ctx, caller, inv, r))
	if err := authorisePlan(caller, r.Cluster, result); err != nil {
		return change.Change{}, err
	}
	if r.Manifest != nil {
		r.Manifest.AddLines(result.Findings)
	}
	if faults = append(faults, result.Faults...); len(r.Faults)+len(faults) > 0 {
		refusal := r.refusal(faults)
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
		Cluster:     r.Cluster,
		State:       change.Planned,
		Summary:     result.Summary,
		RequestedBy: caller.Subject,
		Via:         caller.Via,
		MintedBy:    caller.Minter(),
		Reason:      r.Reason,
		Source:      r.Source,
		BreakGlass:  r.BreakGlass,
		Overrides:   result.Overrides,
		Digest:      result.Digest,
		Risk:        result.Risk,
		Topics:      result.Topics,
		Resources:   result.Resources,
		Findings:    result.Findings,
		CreatedAt:   time.Now(),
		Plan:        result.Plan,
		Steps:       change.NewSteps(result.Plan),
	}
	if len(c.Steps) == 0 {
		c.State = change.Unchanged
	} else {
		c.ApprovalsRequired, c.Needs = approvalsNeeded(caller, c, result.Written, result.Consulted, inv.Config)
	}
	return s.withSources(ctx, caller, r, c, r.listing(operations, exact, result.Before), result.Before)
}

func blocked(result plan.Result) error {
	first := result.Blocks[0]
	detail := fmt.Sprintf("blocked by %s: %s %s", first.Code, first.Message, first.Remedy)
	if more := len(result.Blocks) - 1; more > 0 {
		detail += fmt.Sprintf(" (And %d more: see findings.)", more)
	}
	detail += " " + plan.WayOut(result.Blocks)
	return &problem.Problem{Kind: problem.Blocked, Detail: detail, Findings: result.Findings, Blocks: result.Blocks}
}
