package plan

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/table"
)

// Request is what to plan.
type Request struct {
	Cluster    string
	Operations []change.Operation // as Prepare returned them
	Overrides  []string           // code:topic
	Findings   []change.Finding   // on the file that the operations came from
	// Visible says which topics the caller may see, and so which a message may name.
	Visible func(topic string) bool
	// Sees says whether they may see a group or a connector that has these topics. If it is nil, the topics decide.
	Sees func(ref change.Ref, topics ...string) bool
}

func (r Request) sees(ref change.Ref, topics ...string) bool {
	return r.Sees != nil && r.Sees(ref, topics...) || !slices.ContainsFunc(topics, func(topic string) bool { return !r.Visible(topic) })
}

// Result is a plan with its assessment. It may be filed only if it has no faults and no blocks.
type Result struct {
	Plan      change.Plan
	Risk      change.Risk
	Digest    string
	Summary   string
	Topics    []string         // those on which it takes rights to ask for, approve or see it
	Resources []string         // what a team must own instead, if it writes a group, a connector or ACLs
	Written   []change.Ref     // what it changes, whose owners have a say in it
	Consulted []change.Ref     // those of them whose teams must approve it themselves
	Findings  []change.Finding // all that the plan introduces or worsens
	Blocks    []change.Finding // those that stop it
	Overrides []string         // those that lift a block; one that lifts none is dropped
	Faults    []problem.Fault
	Before    cluster.View // the topics as they were read for it
}

// Build plans the operations against the facts.
func Build(request Request, facts resource.Facts) Result { return build(table.All, request, facts) }

func build(resources *resource.Table, request Request, facts resource.Facts) Result {
	b := newBuilder(resources, request, facts)
	for _, op := range b.inTurn() {
		b.lower(op)
	}
	b.sortActions()
	b.review()
	result := Result{
		Plan: change.Plan{
			Version:    lowestVersion(resources, b.actions),
			ClusterID:  facts.View.ClusterID,
			Operations: request.Operations,
			Actions:    b.actions,
			Forecast:   b.Forecast,
		},
		Risk:     change.Low,
		Summary:  summaryOf(resources, request.Operations, b.actions),
		Findings: slices.Concat(judge(facts, b.State, b.actions), b.Findings, request.Findings),
		Faults:   b.Faults,
		Before:   facts.View,
	}
	slices.SortStableFunc(result.Findings, change.CompareFindings)
	result.Topics = rights(resources, result.Plan, result.Findings)
	result.Resources = ownedRights(resources, result.Plan, result.Findings)
	result.Written = written(resources, result.Plan, b.bearsOn)
	result.Consulted = b.consulted
	result.Blocks, result.Overrides = blocks(result.Findings, request.Overrides)
	for _, action := range b.actions {
		result.Risk = result.Risk.Max(action.Risk)
	}
	if len(result.Overrides) > 0 {
		result.Risk = change.High
	}
	result.Digest = digest(request.Cluster, result.Plan, result.Overrides)
	return result
}

func lowestVersion(resources *resource.Table, actions []change.Action) int {
	version := 1
	for _, action := range actions {
		version = max(version, resources.Step(action.Kind).Since)
		if action.Resource != nil || action.Phase != 0 { // version 1 has neither field
			version = max(version, 2)
		}
	}
	return version
}

// Locks lists what no other change may touch from the start of these actions to their end.
// The resource of a Rolling step is not among them: it is locked only while that step runs.
func Locks(actions []change.Action) []string {
	var locks []string
	for _, action := range actions {
		step := table.All.Step(action.Kind)
		if own := OwnLock(action); own != "" && !step.Write.Rolling {
			locks = append(locks, own)
		}
		if step.SharedLock != "" {
			locks = append(locks, step.SharedLock)
		}
		if step.Locks != nil {
			locks = append(locks, step.Locks(action)...)
		}
	}
	return resource.Distinct(locks)
}

// OwnLock names the lock of the action's resource. It is empty for an action that Build would refuse.
func OwnLock(action change.Action) string {
	owner, err := table.All.TypeOf(action)
	if err != nil {
		return ""
	}
	return owner.Lock(action.Ref())
}

// Kinds lists every kind of action, in the order in which a plan runs them.
func Kinds() []change.ActionKind { return table.All.Kinds() }

// digest covers what will be done, where, and on which facts; not how the request was worded.
func digest(clusterName string, p change.Plan, overrides []string) string {
	actions := slices.Clone(p.Actions)
	for i := range actions {
		actions[i].Stake = nil
		actions[i].Written = nil
		if table.All.Step(actions[i].Kind).DiffMoves {
			actions[i].Diff = nil
		}
	}
	hash := sha256.New()
	// Strings, numbers and maps of them always encode.
	_ = json.NewEncoder(hash).Encode([]any{p.Version, clusterName, p.ClusterID, actions, overrides})
	return "sha256:" + hex.EncodeToString(hash.Sum(nil))
}
