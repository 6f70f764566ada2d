package plan

import (
	"slices"
	"strings"
	"testing"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/resource/topic"
)

// planQuota plans one operation of a type that the real table lacks. Lowering it emits these actions.
func planQuota(rights func(change.Action) []string, actions ...change.Action) Result {
	step := resource.Step{Since: 7, Order: resource.OrderCreate, Rights: rights, Apply: resource.AlwaysHigh}
	quota := resource.Type{
		Name:  "quota",
		Steps: map[change.ActionKind]resource.Step{"set_quota": step},
		Ops: map[change.Op]resource.Op{"limit": {Lower: func(p *resource.Planner, _ change.Operation) {
			for _, action := range actions {
				p.Emit(action)
			}
		}}},
		Field: func(_ *resource.State, action change.Action, name string) (*string, error) {
			if name != "rate" {
				return nil, resource.UnknownField(action, name)
			}
			return nil, nil
		},
	}
	request := Request{Operations: []change.Operation{{Op: "limit"}}}
	return build(resource.NewTable(topic.Type, quota), request, readerFacts())
}

var (
	setQuota = change.Action{Kind: "set_quota", Resource: &change.Ref{Type: "quota", Name: "shop"}, Target: change.Fields{"rate": new("1")}}
	setOwner = change.Action{Kind: change.SetMetadata, Topic: "a", Target: change.Fields{change.FieldOwner: new("shop")}}
)

func everyTopic(change.Action) []string { return []string{access.WholeCluster} }

func TestAnActionThatBreaksTheContractIsRefused(t *testing.T) {
	misspelt := setQuota
	misspelt.Target = change.Fields{"rtae": new("1")}
	blind, astray := setQuota, setOwner
	blind.Target = nil
	astray.Resource = new(change.TopicRef("b"))
	for want, result := range map[string]Result{
		"names no rights":   planQuota(func(change.Action) []string { return nil }, setQuota),
		"so anybody could":  planQuota(nil, setQuota),
		"names no quota":    planQuota(everyTopic, change.Action{Kind: "set_quota", Topic: "a"}),
		"relies on no fact": planQuota(everyTopic, blind),
		"names no topic":    planQuota(everyTopic, astray),
		"knows no step":     planQuota(everyTopic, change.Action{Kind: "other", Topic: "a"}),
		`the field "rtae"`:  planQuota(everyTopic, misspelt),
	} {
		if len(result.Plan.Actions) > 0 || len(result.Faults) != 1 || !strings.Contains(result.Faults[0].Detail, want) {
			t.Errorf("want only a fault with %q, got %+v and %+v", want, result.Plan.Actions, result.Faults)
		}
	}
}

func TestAStepBundledWithAnEditBringsItsOwnRightsAndVersion(t *testing.T) {
	alone, bundled := planQuota(everyTopic, setOwner), planQuota(everyTopic, setOwner, setQuota)
	if !slices.Equal(alone.Topics, []string{"a"}) || alone.Plan.Version != 1 {
		t.Errorf("the edit alone: rights %q, version %d", alone.Topics, alone.Plan.Version)
	}
	if !slices.Equal(bundled.Topics, []string{access.WholeCluster, "a"}) || bundled.Plan.Version != 7 {
		t.Errorf("bundled: rights %q, version %d", bundled.Topics, bundled.Plan.Version)
	}
}

func TestAPhaseOutranksTheOrderOfKinds(t *testing.T) {
	late := setQuota
	late.Phase = 1
	if first := planQuota(everyTopic, setOwner, setQuota).Plan.Actions[0].Kind; first != setQuota.Kind {
		t.Errorf("without phases, %s is first", first)
	}
	if first := planQuota(everyTopic, late, setOwner).Plan.Actions[0].Kind; first != setOwner.Kind {
		t.Errorf("with phases, %s is first", first)
	}
	edit := setOwner
	edit.Phase = 1
	if version := planQuota(everyTopic, edit).Plan.Version; version != 2 {
		t.Errorf("a phase is stored in a plan of version %d, whose readers would ignore it", version)
	}
}

func TestAnOverrideLiftsTheBlockOnOneResource(t *testing.T) {
	on := func(name string) change.Finding {
		return change.Finding{Code: "too-low", Severity: change.Error, Resource: &change.Ref{Type: "quota", Name: name}}
	}
	standing, _ := blocks([]change.Finding{on("shop"), on("billing")}, []string{on("shop").Key()})
	if len(standing) != 1 || standing[0].Ref().Name != "billing" {
		t.Errorf("got %+v", standing)
	}
}
