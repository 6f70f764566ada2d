package connectors

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/topicgate/topicgate/internal/core/cluster"
)

// Users returns, by topic, the connectors that read or write it, or keep their offsets, history or dead letters in it.
// Debezium also uses the topics that its config names or implies. With an error they are those that were found,
// and there may be others. A connector with bootstrap servers of its own counts too: those may be
// other addresses of the same brokers.
func (d *Directory) Users(ctx context.Context, topics []string) (map[string][]cluster.Connector, error) {
	users := map[string][]cluster.Connector{}
	if len(topics) == 0 {
		return users, nil
	}
	known := d.Clusters()
	strays, guessed := d.strays(known)
	clusters := slices.Concat(known, strays)
	rosters, errs := make([]roster, len(clusters)), make([]error, len(clusters))
	var reads sync.WaitGroup
	for i, c := range clusters {
		reads.Go(func() { rosters[i], errs[i] = d.fromEither(ctx, c, needsTracking) })
	}
	reads.Wait()

	var gaps []string
	seen := map[[2]string]bool{} // topic and connector, of the known clusters whose status topic may be among the strays
	for i, c := range clusters {
		if err := cmp.Or(errs[i], rosters[i].gap(c)); err != nil && c.Name != "" {
			gaps = append(gaps, fmt.Sprintf("the Connect cluster %s: %v", c.Name, err))
		} else if err != nil && !guessed[c.StatusTopic] {
			gaps = append(gaps, "a Connect cluster that is not in the config: "+err.Error())
		}
		for _, e := range rosters[i].entries {
			connector := e.connector(c, topics)
			for _, topic := range topics {
				key := [2]string{topic, e.name}
				if !e.uses(connector, topic) || c.Name == "" && seen[key] {
					continue
				}
				seen[key] = seen[key] || c.StatusTopic == ""
				users[topic] = append(users[topic], connector)
			}
		}
	}
	for _, list := range users {
		slices.SortStableFunc(list, func(a, b cluster.Connector) int {
			return cmp.Or(cmp.Compare(a.ConnectCluster, b.ConnectCluster), cmp.Compare(a.Name, b.Name))
		})
	}
	if len(gaps) > 0 {
		return users, errors.New(strings.Join(gaps, "; "))
	}
	return users, nil
}

func (e entry) uses(connector cluster.Connector, topic string) bool {
	_, listed := slices.BinarySearch(connector.Topics, topic)
	return listed || topic == e.offsets.topic || topic == e.history.topic || topic == e.deadLetters || e.debezium.has(topic)
}

// gap says why a roster may not show every topic that its connectors use.
func (r roster) gap(c cluster.ConnectCluster) error {
	if r.noSettings != nil && c.ConfigTopic != "" && !errors.Is(r.noSettings, errNoTopic) {
		return r.noSettings
	}
	for _, e := range r.entries {
		if needsTracking(e) && r.noTracking != nil {
			return fmt.Errorf("cannot tell which topics its connectors use: %w", r.noTracking)
		}
	}
	return nil
}

// strays stands in a nameless Connect cluster for each status topic that belongs to no known one.
// guessed holds those topics that may be something else.
func (d *Directory) strays(known []cluster.ConnectCluster) (strays []cluster.ConnectCluster, guessed map[string]bool) {
	if !d.settings.Sampling {
		return nil, nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	guessed = map[string]bool{}
	for _, topic := range d.statusTopics {
		if !slices.ContainsFunc(known, func(c cluster.ConnectCluster) bool { return c.StatusTopic == topic.Name }) {
			strays, guessed[topic.Name] = append(strays, cluster.ConnectCluster{StatusTopic: topic.Name}), topic.Class.Tentative
		}
	}
	return strays, guessed
}
