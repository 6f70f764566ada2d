package service

import (
	"context"
	"maps"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/service/internal/facts"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/inventory"
	"github.com/topicgate/topicgate/service/plan"
)

// assess builds the plan, and has the brokers validate what the planner found no fault with.
func assess(ctx context.Context, inv *inventory.Inventory, exact *exactFile, request plan.Request,
	limits func(change.Plan) ([]change.Finding, error),
) (plan.Result, error) {
	read, err := exact.read(ctx, inv, &request)
	if err != nil {
		return plan.Result{}, err
	}
	result := plan.Build(request, read)
	if len(result.Plan.Actions) == 0 {
		return result, nil
	}
	// Only now is it known which topics the guards must look at.
	guards := facts.GuardsOf(result.Plan.Actions)
	read, err = inv.Live.ForGuards(ctx, read, guards)
	if err != nil {
		return plan.Result{Faults: result.Faults}, err
	}
	read.Stakes = inv.Live.Estimate(ctx, read, result.Plan.Actions)
	overLimits, err := limits(result.Plan)
	if err != nil {
		return plan.Result{Faults: result.Faults}, err
	}
	request.Findings = slices.Concat(request.Findings, overLimits)
	if len(guards.Topics)+len(read.Stakes)+len(overLimits) > 0 { // otherwise the facts are the same, and a large rebalance is not planned twice
		result = plan.Build(request, read)
	}
	// A policy can make a step high only now. Its topic is then sampled afresh, as each recheck will do.
	if again := facts.GuardsOf(result.Plan.Actions); again.Resample && !guards.Resample {
		if read, err = inv.Live.ForGuards(ctx, read, again); err != nil {
			return plan.Result{Faults: result.Faults}, err
		}
		result = plan.Build(request, read)
	}
	if slices.ContainsFunc(result.Blocks, func(f change.Finding) bool { return f.Final }) {
		return result, nil // whatever the broker says, the block is the answer
	}
	refusals, err := inv.Live.Validate(ctx, result.Plan.Actions)
	addRefusals(&result, request, refusals)
	return result, err
}

// addRefusals turns the brokers' refusals into faults, except at places where the planner has found one already.
func addRefusals(result *plan.Result, request plan.Request, refusals map[int]*cluster.Refusal) {
	if len(refusals) == 0 {
		return
	}
	bySubject := map[resource.Subject]change.Operation{}
	for _, op := range request.Operations {
		bySubject[plan.SubjectOf(op)] = op
	}
	type place struct {
		pointer string
		line    int
	}
	faulty := map[place]bool{}
	for _, fault := range result.Faults {
		faulty[place{fault.Pointer, fault.Line}] = true
	}
	for _, i := range slices.Sorted(maps.Keys(refusals)) {
		action := result.Plan.Actions[i]
		fault := request.Refused(bySubject[resource.SubjectOf(action)], action, refusals[i])
		if at := (place{fault.Pointer, fault.Line}); !faulty[at] {
			faulty[at] = true
			result.Faults = append(result.Faults, fault)
		}
	}
}
