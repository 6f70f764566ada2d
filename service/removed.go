package service

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/topicgate/topicgate/internal/core/access"
	"github.com/topicgate/topicgate/internal/core/change"
	"github.com/topicgate/topicgate/service/inventory"
)

// A change keeps the cluster's name that it was filed under, because its digest and its events hold that name.
// This file is about changes whose name has left the config.

// renames holds, for each name that has left the config, the configured names of the same Kafka cluster.
type renames map[string][]string

func (s *Service) isConfigured(name string) bool {
	return slices.ContainsFunc(s.clusters, func(inv *inventory.Inventory) bool { return inv.Config.Name == name })
}

// renamesOf looks up those of the names that have left the config. If none has, it asks the database nothing.
func (s *Service) renamesOf(ctx context.Context, names ...string) (renames, error) {
	removed := slices.DeleteFunc(slices.Clone(names), s.isConfigured)
	if len(removed) == 0 {
		return renames{}, nil
	}
	ids, err := s.store.ClusterIDs(ctx)
	if err != nil {
		return nil, err
	}
	found := renames{}
	for _, name := range removed {
		if found[name], err = s.presentNames(ctx, name, ids); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// presentNames lists the configured names of the Kafka cluster that a former name stood for. ids is from the store.
func (s *Service) presentNames(ctx context.Context, former string, ids map[string]string) ([]string, error) {
	var names []string
	for _, inv := range s.clusters {
		if id := cmp.Or(inv.Latest().ClusterID, ids[inv.Config.Name]); id != "" && id == ids[former] {
			names = append(names, inv.Config.Name)
		}
	}
	if len(names) == 0 {
		return nil, nil
	}
	// Clusters that were set up from one template can share an id, and rights on one must not reach the other.
	unrelated, err := s.store.WithOtherTopics(ctx, former, names)
	return slices.DeleteFunc(names, func(name string) bool { return slices.Contains(unrelated, name) }), err
}

// widen lets rights on a cluster's present name count for changes under its former one, which no grant may name.
// Such changes can only be read and ended, so the rights cannot be used to start a write.
func (r renames) widen(caller access.Caller) access.Caller {
	for former, names := range r {
		for _, current := range names {
			caller = caller.WithFormerName(former, current)
		}
	}
	return caller
}

// explain has an open change under a name that has left the config say so in its detail, with the way out.
// A present name is given only to a caller who may see that cluster.
func (r renames) explain(caller access.Caller, c change.Change) change.Change {
	names, removed := r[c.Cluster]
	if !removed || !c.State.Open() {
		return c
	}
	cause, current := fmt.Sprintf("the cluster %s is no longer in the config", c.Cluster), "another name"
	if i := slices.IndexFunc(names, func(name string) bool { return !caller.Scope(access.Viewer, name).Empty() }); i >= 0 {
		current = names[i]
	}
	var text string
	switch {
	case c.State.Waiting() && len(names) > 0:
		text = fmt.Sprintf("%s, so only a replica that still has that name can approve or begin this change; cancel it, and ask again under %s", cause, current)
	case c.State.Waiting():
		text = cause + ", so only a replica that still has that name can approve or begin this change; cancel it, or put the cluster back"
	case len(names) > 0:
		text = fmt.Sprintf("%s. Its Kafka cluster is configured under %s: if that can write, the step under way is finished there, and no later step is begun", cause, current)
	default:
		text = cause + ", so the step under way stays as it is, with any throttle of a move; put the cluster back, or have an admin abandon the change, whose steps then say what is left"
	}
	if c.State == change.Applying && len(names) > 0 && c.Detail != "" {
		c.Detail += ". Also, " + text // the replica that has taken it over has its own reason to wait
	} else {
		c.Detail = change.WaitingDetail + text
	}
	return c
}
