package service

import (
	"context"
	"slices"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/text/words"
	"github.com/topicgate/topicgate/service/internal/resource"
	"github.com/topicgate/topicgate/service/internal/source"
	"github.com/topicgate/topicgate/service/inventory"
	"github.com/topicgate/topicgate/service/manifest"
	"github.com/topicgate/topicgate/service/plan"
)

// exactFile is a manifest that is applied with exact=true. Its methods also work on nil, which is any other request.
type exactFile struct {
	topics map[string]manifest.Exactness
	holds  func(cluster.Topic) bool // whether this file is the one that last applied the topic
}

// exactFile is nil for a file with faults too, since its operations are only a part of what its author wrote.
func (r Request) exactFile(caller access.Caller, faults []problem.Fault) *exactFile {
	if !r.Exact || r.Manifest == nil || len(r.Faults)+len(faults) > 0 {
		return nil
	}
	return &exactFile{
		topics: r.Manifest.Exactness(),
		holds:  func(topic cluster.Topic) bool { return r.isFileOf(caller, topic) },
	}
}

func (f *exactFile) of(topic string) cluster.Exact {
	if f == nil {
		return cluster.Exact{}
	}
	return f.topics[topic].Exact
}

// read reads the facts for a plan, and writes into its operations the removals that exact=true stands for.
// From there on they are removals like those asked for by hand, with the same steps and digest.
func (f *exactFile) read(ctx context.Context, inv *inventory.Inventory, request *plan.Request) (resource.Facts, error) {
	read, err := inv.Live.Read(ctx, plan.NeedsOf(request.Operations))
	if err != nil || f == nil {
		return read, err
	}
	request.Operations = slices.Clone(request.Operations)
	request.Findings = slices.Clone(request.Findings)
	var needsDefaults bool
	for i, op := range request.Operations {
		topic, exists := read.View.Topic(op.Topic)
		if !exists || !manifest.ListsTopic(op) {
			continue
		}
		exact := f.topics[op.Topic]
		if exact.Doubt > 0 {
			request.Findings = append(request.Findings, warnOfKept(op, topic, exact.Doubt)...)
			continue
		}
		configs, labels := leftOut(op, topic, exact.Exact)
		if exact.OwnLabels && f.holds(topic) {
			labels = labelsDropped(op, topic, exact.Exact)
		}
		request.Operations[i].RemoveConfigs = slices.Concat(op.RemoveConfigs, configs)
		request.Operations[i].RemoveLabels = slices.Concat(op.RemoveLabels, labels)
		needsDefaults = needsDefaults || len(configs) > 0
	}
	if !needsDefaults {
		return read, nil
	}
	return inv.Live.Read(ctx, plan.NeedsOf(request.Operations))
}

// leftOut returns the keys of the overrides and labels that the topic has and the operation does not name.
func leftOut(op change.Operation, topic cluster.Topic, exact cluster.Exact) (configs, labels []string) {
	wants := source.WantsOf(op, exact)
	removed := change.Fields{}
	for _, d := range source.Differences(wants, topic) {
		if _, named := wants.Fields[d.Field]; !named {
			removed[d.Field] = nil
		}
	}
	_, configs = removed.Under(change.ConfigPrefix)
	_, labels = removed.Under(change.LabelPrefix)
	return configs, labels
}

// labelsDropped is for another tool's file that has no labels now. Those that it gave the topic itself go, and others stay.
func labelsDropped(op change.Operation, topic cluster.Topic, exact cluster.Exact) []string {
	exact.Labels = true
	_, labels := leftOut(op, topic, exact)
	return slices.DeleteFunc(labels, func(key string) bool { return topic.File.Wants.Fields[change.LabelPrefix+key] == nil })
}

// warnOfKept says what a topic keeps because its part of the file is in doubt, if that is anything.
func warnOfKept(op change.Operation, topic cluster.Topic, doubt int) []change.Finding {
	kept, labels := leftOut(op, topic, cluster.Exact{Configs: true, Labels: true})
	for _, key := range labels {
		kept = append(kept, "the label "+problem.Quote(key))
	}
	if len(kept) == 0 {
		return nil
	}
	return []change.Finding{manifest.NotExact(topic.Name, doubt, words.ListSome(kept, namesShown))}
}
