package service

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/problem"
	"github.com/topicgate/topicgate/internal/text/words"
	"github.com/topicgate/topicgate/service/internal/source"
	"github.com/topicgate/topicgate/service/inventory"
	"github.com/topicgate/topicgate/service/manifest"
	"github.com/topicgate/topicgate/store"
)

// This file keeps track of which file each topic belongs to. Only a manifest with a source is a file:
// other requests name a few topics, and say nothing of the rest.

func (r Request) isFile() bool { return r.Manifest != nil && r.Source != "" }

// isFileOf reports whether the request is the file that last applied the topic.
func (r Request) isFileOf(caller access.Caller, topic cluster.Topic) bool {
	return r.isFile() && topic.File != nil && topic.File.Source == r.Source && topic.File.Subject == caller.Subject
}

// listing returns what the request's file says of its topics, or nil if it is no file.
// operations are the file's own, without the removals of exact=true.
func (r Request) listing(operations []change.Operation, exact *exactFile, view cluster.View) *change.Listing {
	if !r.isFile() {
		return nil
	}
	listing := &change.Listing{Topics: make([]change.Listed, 0, len(operations))}
	for _, op := range operations {
		if !manifest.ListsTopic(op) {
			continue
		}
		topic, _ := view.Topic(op.Topic)
		listing.Topics = append(listing.Topics, change.Listed{Name: op.Topic, ID: topic.ID, Wants: source.WantsOf(op, exact.of(op.Topic))})
	}
	return listing
}

// withSources adds to a planned change its listing, and the findings about files.
func (s *Service) withSources(ctx context.Context, caller access.Caller, r Request, c change.Change, listing *change.Listing, before cluster.View) (_ change.Change, err error) {
	c.Listing = listing
	c.Findings = slices.Concat(c.Findings, r.warnOfFiles(caller, c.Plan.Actions, before))
	slices.SortStableFunc(c.Findings, change.CompareFindings)
	c.Notes, err = s.sourceNotes(ctx, caller, r, c, before)
	if r.Manifest != nil {
		c.Notes = append(c.Notes, r.Manifest.Notes...)
	}
	return c, err
}

// answerUnfiled finishes a dry run, or a request that changes nothing.
func answerUnfiled(ctx context.Context, inv *inventory.Inventory, r Request, c change.Change) (change.Change, error) {
	if r.FailOnDrift {
		if err := checkDrift(r.Manifest, c); err != nil {
			return change.Change{}, err
		}
	}
	if !r.DryRun && c.Listing != nil {
		_, _ = inv.Current(ctx) // so that the observer sees the new sources without waiting for a refresh
	}
	return c, nil
}

// checkDrift passes only if the whole file was compared with the cluster, and nothing differs.
func checkDrift(file *manifest.File, c change.Change) error {
	if len(c.Steps) > 0 {
		return problem.DriftPresent.New("the cluster differs from the file by %s (%s); apply the file, or edit it to match",
			words.Count(len(c.Steps), "step"), c.Summary).About(c)
	}
	if file == nil {
		return nil
	}
	if line := file.Uncompared(c.Findings); line > 0 {
		return problem.DriftPresent.New("line %d of the file could not be compared with the cluster, so there may be drift; "+
			"correct it as its warning says, or take it out", line).About(c)
	}
	return nil
}

func fileOf(c change.Change) store.File {
	return store.File{Cluster: store.Cluster{Name: c.Cluster, ID: c.Plan.ClusterID}, Subject: c.RequestedBy, Source: c.Source}
}

// keepListing records the listing of a request that changes nothing. Any other waits with the change that
// answers the request, which may be a twin: the same plan can come from a file with other topics.
func keepListing(ctx context.Context, tx *store.Tx, caller access.Caller, c change.Change, changeID string) error {
	if c.Listing == nil {
		return nil
	}
	file := fileOf(c)
	waiting, err := tx.WaitingListings(ctx, file)
	if err != nil {
		return err
	}
	held, err := tx.TopicsHeld(ctx, file)
	if err != nil {
		return err
	}
	// A change that is being applied will add its topics to those that the file holds.
	for _, other := range waiting {
		if other.ChangeID != changeID {
			held = slices.AppendSeq(held, maps.Keys(other.Listing.Names()))
		}
	}
	listing := *c.Listing
	listing.Leaving = leaving(caller, c, held)
	if changeID == "" {
		return tx.RecordListing(ctx, file, listing, waiting)
	}
	return tx.SaveListing(ctx, changeID, listing)
}

// leaving returns those of the held topics that the change's file drops. A subject's credentials
// can differ in their rights, and one that could not have listed a topic does not drop it.
func leaving(caller access.Caller, c change.Change, held []string) []string {
	listed, allowed := c.Listing.Names(), caller.Scope(access.Requester, c.Cluster)
	dropped := slices.DeleteFunc(held, func(name string) bool { return listed[name] || !allowed.Has(name) })
	slices.Sort(dropped)
	return slices.Compact(dropped)
}

// ReleaseTopic makes a topic belong to no file. Nothing changes in Kafka, so it takes no approval, as listing the topic took none.
func (s *Service) ReleaseTopic(ctx context.Context, caller access.Caller, clusterName, name string) (*inventory.Detail, error) {
	inv, _, err := s.cluster(caller, clusterName)
	if err != nil {
		return nil, err
	}
	if err := authoriseRequest(caller, inv.Config, Request{}, []change.Operation{{Op: change.OpUpdate, Topic: name}}); err != nil {
		return nil, err
	}
	topic, err := s.Topic(ctx, caller, clusterName, name, false)
	if err != nil || topic.File == nil {
		return topic, err
	}
	err = s.store.Transact(ctx, func(tx *store.Tx) error {
		was, err := tx.ReleaseTopic(ctx, store.Cluster{Name: clusterName, ID: topic.ClusterID}, topic.ID)
		if was != "" {
			tx.Record(change.Event{
				Type:     change.TopicUpdated,
				Actor:    caller.Subject,
				Via:      caller.Via,
				MintedBy: caller.Minter(),
				Cluster:  clusterName,
				Topics:   []string{name},
				Origin:   change.OriginChange,
				Summary:  fmt.Sprintf("%s: released from the file %s", name, problem.Quote(was)),
				Diff:     []change.Diff{{Field: "source", Before: &was}},
			})
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	_, _ = inv.Current(ctx) // so that the observer sees it without waiting for a refresh
	return s.Topic(ctx, caller, clusterName, name, false)
}

// namesShown is how many topics or keys a finding about a file lists.
const namesShown = 5
