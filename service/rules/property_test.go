package rules

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"

	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
)

var edits = []string{
	keyPolicy, "cleanup.policy=", "cleanup.policy=compact", "cleanup.policy=delete", "cleanup.policy=compact,delete",
	keyRetentionMs, "retention.ms=-1", "retention.ms=1000", "retention.ms=157680000000", keyRetentionBytes, "retention.bytes=-1", "retention.bytes=4096",
	keyMinISR, "min.insync.replicas=2", "min.insync.replicas=3", "min.insync.replicas=4", keyUnclean, keyUnclean + "=true",
	"segment.bytes=14", "max.message.bytes=100", keyCompactionLag, keyCompactionLag + "=5000",
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func randomEdits(r *rand.Rand, s Subject) Subject {
	for range r.IntN(4) {
		s = s.with(pick(r, edits...))
	}
	return s
}

// eachRandomTopic draws the same topics on every run.
func eachRandomTopic(visit func(*rand.Rand, Subject, Env)) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		s := healthy(pick(r, cluster.Kinds...)).shaped(1+r.IntN(3), 1+r.IntN(3)).inSync(pick(r, 0, 1, 2, 3, 3, 3))
		s.Class.Tentative, s.SplitKeys.Value = r.IntN(10) == 0, pick[int64](r, 0, 0, 2)
		s = randomEdits(r, pick(r, s, s, s.trimmed(), s.inheriting(keyPolicy, "compact"), s.inheriting(keyRetentionBytes, "9999"), s.inheriting(keyRetentionMs, "-1")))
		visit(r, s, Env{Brokers: pick(r, int(s.ReplicationFactor()), 3, 5)})
	}
}

func blocking(findings []change.Finding) (codes []string) {
	for _, f := range findings {
		if f.Severity.Blocks() {
			codes = append(codes, f.Code)
		}
	}
	return codes
}

var gap = regexp.MustCompile(`%!|  | [.,]( |$)|^$|[^.]$`)

func checkWording(t *testing.T, findings []change.Finding) {
	t.Helper()
	for _, f := range findings {
		listed := all[slices.IndexFunc(all, func(r rule) bool { return r.Code == f.Code })]
		if gap.MatchString(f.Message) || gap.MatchString(f.Remedy) || f.Severity.Rank() > listed.Severity.Rank() {
			t.Fatalf("malformed: %+v", f)
		}
	}
}

func TestPassingPlansIntroduceNoError(t *testing.T) {
	eachRandomTopic(func(r *rand.Rand, before Subject, env Env) {
		if r.IntN(10) == 0 {
			before.Configs = cluster.Configs{Unknown: "denied"}
		}
		after := randomEdits(r, before)
		after = pick(r, after, after, after.shaped(len(before.Partitions)+r.IntN(2), 1+r.IntN(3)))
		plan := Transition{Before: pick(r, &before, &before, &before, nil), After: &after}
		var had []change.Finding
		if plan.Before != nil {
			had, _ = Audit(before, env)
		}
		judged := Judge(plan, env)
		checkWording(t, slices.Concat(had, judged, Judge(Transition{Before: &before}, env)))
		if slices.ContainsFunc(judged, func(f change.Finding) bool { return f.Fix != nil }) {
			t.Fatalf("a judged finding has a fix: %+v", judged)
		}
		has, _ := Audit(after, env)
		for _, code := range blocking(has) {
			if blocking(judged) == nil && !slices.Contains(blocking(had), code) {
				t.Fatalf("%s got through:\n%+v\n%+v", code, plan.Before, after)
			}
		}
	})
}

func TestFixesPassAndRepair(t *testing.T) {
	eachRandomTopic(func(_ *rand.Rand, before Subject, env Env) {
		findings, _ := Audit(before, env)
		for _, f := range findings {
			if f.Fix == nil || f.Fix[0].Op != change.OpUpdate { // the repairs of Connect's storage are proven on real workers
				continue
			}
			after := before
			after.Configs = before.Configs.With(f.Fix[0].Configs, f.Fix[0].RemoveConfigs, defaults)
			if replicas := f.Fix[0].ReplicationFactor; replicas != nil {
				after = after.shaped(len(after.Partitions), int(*replicas))
			}
			judged := Judge(Transition{Before: &before, After: &after}, env)
			left, _ := Audit(after, env)
			if blocking(judged) != nil || slices.ContainsFunc(left, func(l change.Finding) bool { return l.Code == f.Code }) {
				t.Fatalf("the fix of %s is judged %q and leaves %q:\n%+v", f.Code, brief(judged), brief(left), before)
			}
		}
	})
}
